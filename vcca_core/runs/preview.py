"""A glimpse of a model while it trains: a flat projection of z, and Figure 9's grid."""

from functools import partial
from pathlib import Path

import numpy as np

from vcca_core.analysis.maps import principal_plane
from vcca_core.analysis.traversals import grid, prior_samples
from vcca_core.data.noisy_mnist import DigitPairs, one_of_each
from vcca_core.data.pairs import Array
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import decoded_means, shared_means
from vcca_core.runs import files
from vcca_core.runs.folder import PREVIEW

POINTS = 1000


def write_preview(path: Path, model: TwoViewModel, tuning: DigitPairs) -> None:
    view, labels = model.shared_views[0], tuning.labels[:POINTS]
    z = shared_means(model, view, getattr(tuning, view)[:POINTS])
    rows = one_of_each(labels, 0)
    variants = grid(
        partial(decoded_means, model, "x"), z[rows], prior_samples(10, model.sizes["h_x"], 0)
    )
    preview: dict[str, Array] = {
        "points": principal_plane(z, labels).astype(np.float16),
        "labels": labels.astype(np.uint8),
        "inputs": (255 * tuning.x[rows]).astype(np.uint8),
        "grid": (255 * variants).astype(np.uint8),
    }
    files.write_arrays(path / PREVIEW, preview)
