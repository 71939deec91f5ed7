"""Giving ink the size, weight and position of an MNIST digit.

MNIST fits each digit into 20 by 20 pixels and puts its centre of mass in the middle of 28 by 28.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import SIDE

BOX = 20
CENTRE = 14  # where MNIST's centres of mass lie, counting pixels from 0
THINNEST, THICKEST = 2.3, 4.0  # pixels; most of MNIST's strokes lie between
_FINE = 6  # strokes are reshaped at this many times the final resolution


def already_mnist(image: Image.Image) -> Array | None:
    """The image itself, if it is 28 by 28 and a digit already sits in it as in MNIST."""
    if image.size != (SIDE, SIDE):
        return None
    grey = np.asarray(image.convert("L"), np.float32) / 255
    digit = 1 - grey if np.median(grey) > 0.5 else grey
    if digit.max() < 0.9 or np.median(digit) > 0.02:
        return None
    extent = max(np.ptp(indices) + 1 for indices in np.nonzero(digit > 0.1))
    centred = np.abs(np.subtract(ndimage.center_of_mass(digit), CENTRE)).max() < 1
    return digit if centred and BOX - 4 <= extent <= BOX + 1 else None


def to_mnist_form(ink: Array) -> Array:
    fine = _fitted(ink, BOX * _FINE)
    width = _stroke_width(fine > 0.5) / _FINE
    change = (np.clip(width, THINNEST, THICKEST) - width) / 2 * _FINE  # on each side of a stroke
    if change:
        fine = np.pad(fine, 2 * _FINE) > min(0.5, fine.max() / 2)
        outside = ndimage.distance_transform_edt(~fine) - ndimage.distance_transform_edt(fine)
        fine = (change + 1 - outside).clip(0, 1) if change > 0 else (change - outside).clip(0, 1)
        (box,) = ndimage.find_objects((fine > 0).astype(np.uint8))
        fine = fine[box]

    small = _fitted(fine, BOX)
    frame = np.pad(small / small.max(), SIDE)
    top, left = (round(centre) - CENTRE for centre in ndimage.center_of_mass(frame))
    return frame[top : top + SIDE, left : left + SIDE].astype(np.float32)


def _fitted(ink: Array, longer: int) -> Array:
    height, width = (max(1, round(side * longer / max(ink.shape))) for side in ink.shape)
    picture = Image.fromarray(ink.astype(np.float32))
    return np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC)).clip(0, 1)


def _stroke_width(mask: Array) -> float:
    """Across an even stroke, the mean distance to the edge is a quarter of the width."""
    depths = ndimage.distance_transform_edt(np.pad(mask, 1))
    return float(4 * depths.sum() / max(1, mask.sum()) - 2)
