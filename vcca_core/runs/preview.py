"""A glimpse of a model while it trains: a flat projection of z, and Figure 9's grid."""

from functools import partial

import numpy as np

from vcca_core.analysis.maps import principal_plane
from vcca_core.analysis.traversals import grid, prior_samples
from vcca_core.datasets.factors import one_of_each
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.views import Images
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import decoded_means, shared_means
from vcca_core.runs import files
from vcca_core.runs.folder import PREVIEW, Run
from vcca_core.runs.following import follow

POINTS = 1000


def write_preview(run: Run, model: TwoViewModel, tuning: Pairs) -> dict[str, float]:
    """Gives any scores that were measured on the way."""
    if run.dataset.shared_factors is not None:
        preview, scores = follow(run.dataset, model, tuning)
        files.write_arrays(run.path / PREVIEW, preview)
        return scores
    if not model.sizes["z"]:
        return {}
    view, shown = model.shared_views[0], tuning[:POINTS]
    z, factor = shared_means(model, view, getattr(shown, view)), run.dataset.first_factor("class")
    classes = shown.factors[factor.name] if factor else np.arange(len(z))
    preview = {
        "points": principal_plane(z, classes + 1).astype(np.float16),
        "labels": (classes if factor else 0 * classes).astype(np.int16),
    }
    if isinstance(run.dataset.views[0], Images) and "x" in model.decoded_views:
        rows, styles = one_of_each(classes, 0), prior_samples(10, model.sizes["h_x"], 0)
        variants = grid(partial(decoded_means, model, "x"), z[rows], styles)
        for name, pixels in (("inputs", tuning.x[rows]), ("grid", variants)):
            preview[name] = (255 * pixels.clip(0, 1)).astype(np.uint8)
    files.write_arrays(run.path / PREVIEW, preview)
    return {}
