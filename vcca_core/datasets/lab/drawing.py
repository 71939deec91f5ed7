"""Giving pictures a tilt, a size, a stroke weight and a hue. No torch, so a page need not wait.

Pictures are (n, channels, height, width).
"""

from collections.abc import Mapping

import numpy as np

from vcca_core.arrays import Array

RANGES = {"tilt": (-45.0, 45.0), "size": (0.65, 1.2), "weight": (0.0, 1.0), "hue": (0.0, 360.0)}
THINNEST, BOLDEST = -0.5, 1.0  # pixels that are added to each edge of a stroke
USUAL_HALF_WIDTH = 1.3  # of a stroke in MNIST
SATURATION = 0.75  # pure blue is hard to see on black


def draw(
    pictures: Array, values: Mapping[str, Array], handwriting: bool = False, scale: float = 1.0
) -> Array:
    """From bytes to [0, 1]. A factor with no `values` is left as it is.

    `handwriting` first loses its writer's own slant and stroke width. They would be a private tilt
    and weight in an experiment that calls those shared.
    """
    count = len(pictures)
    if "hue" in values and pictures.shape[1] > 1:
        pictures = pictures.mean(1, keepdims=True).astype(np.uint8)
    drawn = pictures.astype(np.float32)
    slant = _slant(drawn) if handwriting and "tilt" in values else np.zeros(count)
    if "weight" in values:
        gain = THINNEST + (BOLDEST - THINNEST) * values["weight"]
        if handwriting:
            gain = gain + USUAL_HALF_WIDTH - _half_width(drawn)
        drawn = _thickened(pictures, gain)
    if values.keys() & {"tilt", "size"}:
        tilt, size = values.get("tilt", np.zeros(count)), values.get("size", np.ones(count))
        drawn = _posed(drawn, np.radians(tilt), scale * size, slant)
    drawn = (drawn / np.float32(255)).clip(0, 1)
    return drawn * ink(values["hue"])[:, :, None, None] if "hue" in values else drawn


def ink(hues: Array) -> Array:
    """(n, 3): red, green and blue at full brightness, for hues in degrees."""
    sectors = (hues[:, None] / 60 + (5, 3, 1)) % 6
    colours: Array = 1 - SATURATION * np.minimum(sectors, 4 - sectors).clip(0, 1)
    return colours.astype(np.float32)


def _slant(pictures: Array) -> Array:
    """How far the ink moves to the right for each pixel down."""
    mass = pictures[:, 0]
    down, across = (np.arange(size, dtype=np.float32) for size in mass.shape[1:])
    rows = mass.sum(2)
    offsets = down - (rows @ down / rows.sum(1))[:, None]
    slant: Array = (mass @ across * offsets).sum(1) / (rows * offsets**2).sum(1)
    return slant


def _half_width(pictures: Array) -> Array:
    """A stroke's area over the length of its outline, which steps overstate by 4 / pi."""
    steps = sum(np.abs(np.diff(pictures, axis=axis)).sum((1, 2, 3)) for axis in (2, 3))
    half: Array = pictures.sum((1, 2, 3)) / (steps * np.pi / 4)
    return half


def _thickened(pictures: Array, gain: Array) -> Array:
    """What is light grows by `gain` pixels, from -1 to 2. Part of a pixel is a blend."""
    bolder = _spread(pictures, np.maximum)
    levels = np.stack(
        [_spread(pictures, np.minimum), pictures, bolder, _spread(bolder, np.maximum)]
    )
    part, whole = np.modf((gain + 1).clip(0, 2.999).astype(np.float32))
    low, high = (levels[whole.astype(int) + step, np.arange(len(gain))] for step in (0, 1))
    blend: Array = low + (high - low) * part[:, None, None, None]
    return blend


def _spread(pictures: Array, choose: np.ufunc) -> Array:
    """The `choose` of each pixel and its four neighbours."""
    spread = pictures.copy()
    for source, target in ((pictures, spread), (pictures.swapaxes(2, 3), spread.swapaxes(2, 3))):
        choose(target[:, :, 1:], source[:, :, :-1], out=target[:, :, 1:])
        choose(target[:, :, :-1], source[:, :, 1:], out=target[:, :, :-1])
    return spread


def _posed(pictures: Array, turn: Array, size: Array, slant: Array) -> Array:
    """Made upright, turned anticlockwise and scaled. Beyond its edge a picture has its ground."""
    count, channels, height, width = pictures.shape
    padded = np.empty((channels, count, height + 3, width + 3), np.float32)
    corners = pictures[..., :: height - 1, :: width - 1]
    padded[:] = np.median(corners, (2, 3)).T[..., None, None]
    padded[..., 1:-2, 1:-2] = pictures.swapaxes(0, 1)

    cos, sin = np.cos(turn) / size, np.sin(turn) / size
    y, x = (np.indices((height, width)).T - ((height - 1) / 2, (width - 1) / 2)).T.reshape(2, -1)
    places = np.stack([x, y, np.ones_like(x)]).astype(np.float32)

    def source(right: Array, down: Array, side: int) -> tuple[Array, Array]:
        weights = np.stack([right, down, np.full(count, (side + 1) / 2)], 1).astype(np.float32)
        exact = (weights @ places).clip(0, side + 1)
        whole = np.floor(exact)
        return whole, exact - whole

    column, rightwards = source(cos + slant * sin, slant * cos - sin, width)
    row, downwards = source(sin, cos, height)
    stride, flat = width + 3, padded.reshape(channels, -1)
    at = (row * stride + column).astype(np.intp) + np.arange(count)[:, None] * (height + 3) * stride
    a, b, c, d = (flat[:, step:].take(at, axis=1) for step in (0, 1, stride, stride + 1))
    a += (b - a) * rightwards
    c += (d - c) * rightwards
    posed: Array = a + (c - a) * downwards
    return posed.swapaxes(0, 1).reshape(pictures.shape)
