"""A glimpse of a model while it trains: a flat projection of z, and Figure 9's grid."""

from functools import partial
from pathlib import Path

import numpy as np

from vcca_core.analysis.maps import principal_plane
from vcca_core.analysis.traversals import grid, prior_samples
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import DigitPairs, one_of_each
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import decoded_means, shared_means
from vcca_core.runs import files
from vcca_core.runs.folder import PREVIEW

POINTS = 1000


def write_preview(path: Path, model: TwoViewModel, tuning: Pairs) -> None:
    view, shown = model.shared_views[0], tuning[:POINTS]
    z = shared_means(model, view, getattr(shown, view))
    labels = next(iter(shown.factors.values()), np.zeros(len(z), int))
    anchors = labels if shown.factors else np.arange(len(z))
    preview: dict[str, Array] = {
        "points": principal_plane(z, anchors).astype(np.float16),
        "labels": labels.astype(np.uint8),
    }
    if isinstance(tuning, DigitPairs) and "x" in model.decoded_views:
        rows, styles = one_of_each(labels, 0), prior_samples(10, model.sizes["h_x"], 0)
        variants = grid(partial(decoded_means, model, "x"), z[rows], styles)
        for name, pixels in (("inputs", tuning.x[rows]), ("grid", variants)):
            preview[name] = (255 * pixels.clip(0, 1)).astype(np.uint8)
    files.write_arrays(path / PREVIEW, preview)
