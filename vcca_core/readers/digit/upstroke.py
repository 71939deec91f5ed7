"""The 1 of continental Europe, which starts with a long upstroke.

MNIST was written in America and has almost none, so a model that allows for tilt takes it for a 7.
"""

import numpy as np
from scipy import ndimage

from vcca_core.arrays import Array

MIN_CLIMB = 30  # degrees; the bar of an upright 7 is flatter
MIN_STEM = 50
MAX_BEND = 0.085  # spread across a stroke, beyond its width, as a share of its length


def without_upstroke(ink: Array) -> Array:
    """Only the stem, if the ink is just two nearly straight strokes that meet in a peak."""
    mask = ink > 0.5
    height = len(mask)
    for fork in range(1, height // 2):
        arms, count = ndimage.label(mask[fork:], np.ones((3, 3)))
        sizes = np.bincount(arms.ravel())[1:]
        if count == 2 and sizes.min() > 0.08 * sizes.sum():
            break
    else:
        return ink
    left, right = sorted((np.argwhere(arms == arm) for arm in (1, 2)), key=lambda a: a[:, 1].mean())
    (climb, left_bend, _), (slope, right_bend, width) = _line(left), _line(right)
    peak = np.ptp(np.nonzero(mask[:fork])[1]) if mask[:fork].any() else height
    if not (
        MIN_CLIMB < climb < 90
        and MIN_STEM < slope < 180 - MIN_STEM
        and max(left_bend, right_bend) < MAX_BEND
        and peak < 2.2 * width + 1.2 * fork
        and fork + right[:, 0].max() > 0.85 * height
    ):
        return ink

    # Keep what lies no further left than the stem, carried on up to the peak.
    rows, columns = np.indices(mask.shape)
    top = right[right[:, 0] <= np.median(right[:, 0])]
    stem = np.polyval(np.polyfit(top[:, 0] + fork, top[:, 1], 1), rows)
    kept = np.asarray((rows < fork) & (columns > stem - 0.7 * width))
    kept[fork:] = ndimage.binary_dilation(arms == arms[tuple(right[0])], iterations=2)
    (box,) = ndimage.find_objects((kept & mask).astype(np.uint8))
    stem_only: Array = (ink * kept)[box]
    return stem_only


def _line(points: Array) -> tuple[float, float, float]:
    """A stroke's angle above the horizontal in degrees, its bend, and its width."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    length = np.sqrt(12 * variances[1]) + 1
    width = len(points) / length
    bend = np.sqrt(max(variances[0] - width**2 / 12, 0)) / length
    down, right = axes[:, 1]
    return float(np.degrees(np.arctan2(-down, right)) % 180), float(bend), float(width)
