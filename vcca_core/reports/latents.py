"""The latents that a run stores of every row, as a table."""

import numpy as np

from vcca_core.arrays import Array
from vcca_core.runs.folder import LATENTS, Run


def stored_latents(run: Run) -> dict[str, Array]:
    """In the order that the rows had before they were split."""
    latents = run.arrays(LATENTS)
    rows = np.argsort(latents["positions"])
    found = {name: latents[name][rows] for name in ("z", "h_x", "h_y") if name in latents}
    return run.dataset.describe_rows(rows) | found
