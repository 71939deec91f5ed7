"""One image's z, redrawn in other styles."""

from functools import partial
from typing import TYPE_CHECKING

from PIL import Image

from vcca_core.analysis.traversals import grid, prior_samples
from vcca_core.arrays import Array, View
from vcca_core.datasets.views import Images
from vcca_core.reports.pictures import inputs_and_grid, sheet
from vcca_core.runs.folder import RunError

if TYPE_CHECKING:
    from vcca_core.runs.loaded import LoadedModel

CAPTION = "The image at the left, redrawn from its shared z with 30 random private h_x"


def variants(model: LoadedModel, view: Images, row: Array, seed: int) -> Image.Image:
    return inputs_and_grid(view, row, in_styles(model, view, model.shared(row), seed))


def in_styles(
    model: LoadedModel, kind: Images, z: Array, seed: int, view: View = "x"
) -> Image.Image:
    if not (size := model.sizes[f"h_{view}"]):
        raise RunError(f"The run {model.run.name} has no private variables to vary.")
    drawn = grid(partial(model.decode, view=view), z, prior_samples(30, size, seed))
    return sheet(kind, drawn.reshape(5, 6, -1))
