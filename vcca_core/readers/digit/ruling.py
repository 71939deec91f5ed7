"""Taking the lines of ruled or squared paper out of an ink map."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from vcca_core.arrays import Array

_SAMPLES = 16  # along each candidate line
_MAX_SLOPE = 0.4  # about 22 degrees


def without_ruling(ink: Array) -> Array:
    """Ruling is straight and crosses the whole frame. So may a stroke, but not three of them."""
    peak = float(ink.max())
    if not peak:
        return ink
    (across, rows), (down, columns) = _lines(ink, peak), _lines(ink.T, peak)
    lines = np.maximum(across, down.T)
    if not lines.any() or (max(rows, columns) < 3 and lines.max() > 0.7 * peak):
        return ink
    rest = (ink - 1.15 * lines).clip(0)
    # Mend the strokes that the lines cut: put ink back where it lies on both sides of a line.
    gap = 2 * int(ndimage.distance_transform_cdt(lines > 0.4 * lines.max()).max()) + 5
    mended: Array = np.minimum(ink, ndimage.grey_closing(rest, gap))
    return mended


def _lines(ink: Array, peak: float) -> tuple[Array, int]:
    """The strength of the near-horizontal lines at each pixel, and how many lines there are."""
    height, width = ink.shape
    tolerance = max(3, width // 200 | 1)
    thick = np.pad(ndimage.maximum_filter1d(ink, tolerance, axis=0), ((width, width), (0, 0)))
    columns = np.linspace(0, width - 1, _SAMPLES).astype(int)
    slopes = np.linspace(-_MAX_SLOPE, _MAX_SLOPE, 2 * int(_MAX_SLOPE * width / tolerance) + 1)
    offsets = width + np.rint(slopes[:, None] * (columns - width / 2)).astype(int)
    # windows[sample, offset] is that sample's column of ink, shifted by the offset.
    windows = np.lib.stride_tricks.sliding_window_view(thick[:, columns].T.copy(), height, axis=1)
    along = windows[np.arange(_SAMPLES), offsets]  # (slopes, samples, rows)
    inked = (along > 0.1 * peak).sum(1) >= _SAMPLES - 1
    slope_index, row_index = np.nonzero(inked)
    strengths = np.median(along[slope_index, :, row_index], axis=1) if inked.any() else np.empty(0)
    if inked.any(0).mean() > 0.6:  # grain, not lines
        return np.zeros_like(ink), 0

    canvas = Image.new("F", (width, height))
    pen = ImageDraw.Draw(canvas)
    for line in np.argsort(strengths):
        row, rise = row_index[line], slopes[slope_index[line]] * width / 2
        pen.line([(0, row - rise), (width, row + rise)], float(strengths[line]), 3)
    return np.asarray(canvas), int(ndimage.label(inked.any(0))[1])
