"""A cloud of points as a small picture, for pages that show many at once."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw

from vcca_core.arrays import Array

_SIDE, _FINER = 360, 2


def scatter(
    points: Array,
    shades: Array,
    palette: Sequence[str],
    *,
    reach: float | None = None,
    radius: float | None = None,
    directions: Mapping[str, Array] | None = None,
) -> Image.Image:
    """The frame spans `reach` around 0 or else fits the points. `directions` go by colour."""
    points, side = points.astype(float), _SIDE * _FINER
    ends = np.array([-reach, reach] if reach else [points.min(0), points.max(0)])
    shares: Array = (points - ends[0]) / np.maximum(ends[1] - ends[0], 1e-9)
    spots = side * (0.03 + 0.94 * shares)
    picture = Image.new("RGBA", (side, side), (128, 128, 128, 20))
    pen, radius = ImageDraw.Draw(picture), radius or 150 / np.sqrt(len(points))
    for (x, y), shade in zip(spots.tolist(), shades.tolist(), strict=True):
        pen.circle((x, side - y), radius, palette[shade])
    for colour, direction in (directions or {}).items():
        x, y = 0.45 * side * direction / np.linalg.norm(direction)
        pen.line((side / 2 - x, side / 2 + y, side / 2 + x, side / 2 - y), colour, 9)
    return picture.reduce(_FINER).quantize(128)
