"""Finding the one digit in a picture.

The network sees only a small window. So it first looks over the picture at three scales, and then
closes in on each mark that it noticed, until the mark fills the window and can be judged.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import batched, product

import numpy as np
import torch
from PIL import Image
from scipy import ndimage

from vcca_core.arrays import Array
from vcca_core.readers.digit.network import NOTHING, SEVERAL, WINDOW, trained

NO_INK = "No ink was found that looks like a digit. Write one digit, clearly, on plain paper."
TOO_MANY = "This image seems to hold several digits, or other writing. Crop it to one digit."

SCALES = (0.7, 2.5, 9)  # windows across the longer side; the first leaves room round a tight crop
MIN_SIZE = 7  # pixels of the original
MAX_MARKS = 5  # judged closely at each scale, the most prominent first
MIN_RIVAL = 0.5  # a second digit counts if it is at least this share of the first one's size
_CLOSE_UP = 1.5  # a window's side over its mark's size, as in training


@dataclass(frozen=True)
class Square:
    """A part of the picture, in its pixels. It may reach beyond the picture."""

    x: float  # of the centre
    y: float
    side: float

    def around(self, mask: Array) -> Square:
        """The close-up of a mask over this square."""
        (box,) = ndimage.find_objects(mask.astype(np.uint8))
        pixel = self.side / WINDOW
        y, x = (((part.start + part.stop) - WINDOW) / 2 * pixel for part in box)
        size = max(part.stop - part.start for part in box) * pixel
        return Square(self.x + x, self.y + y, _CLOSE_UP * size)

    def offset(self, other: Square) -> float:
        """How far the other's centre is from this one's, in sides of this square."""
        return max(abs(self.x - other.x), abs(self.y - other.y)) / self.side


@dataclass(frozen=True)
class Look:
    """What the network makes of a square, as probabilities."""

    square: Square
    ink: Array  # (64, 64)
    plain_ink: Array  # without flourishes
    nothing: float
    several: float


class Picture:
    def __init__(self, image: Image.Image) -> None:
        self.size = image.size
        self.halvings = [image]  # so that no window is cut from more pixels than it needs
        while max(self.halvings[-1].size) > 4 * WINDOW:
            self.halvings.append(self.halvings[-1].reduce(2))

    def looks(self, squares: Iterable[Square]) -> Iterator[Look]:
        for batch in batched(squares, 16, strict=False):
            windows = np.stack([self._window(square) for square in batch])
            maps, contents = trained()(torch.from_numpy(windows))
            verdicts = contents.softmax(1)[:, [NOTHING, SEVERAL]].tolist()
            for square, (ink, plain_ink), (nothing, several) in zip(
                batch, maps.sigmoid().numpy(), verdicts, strict=True
            ):
                yield Look(square, ink, plain_ink, nothing, several)

    def _window(self, square: Square) -> Array:
        pixel = square.side / WINDOW
        corner = np.array([square.x, square.y]) - square.side / 2
        start, stop = np.rint(([(0, 0), self.size] - corner) / pixel).astype(int).clip(0, WINDOW)
        window = Image.new("RGBA", (WINDOW, WINDOW))
        if (stop > start).all():
            level = int(np.clip(np.log2(pixel) - 1, 0, len(self.halvings) - 1))
            box = (corner + pixel * np.array([start, stop])).clip(0, self.size) / 2**level
            part = self.halvings[level].resize(
                (stop - start).tolist(), Image.Resampling.HAMMING, tuple(box.ravel().tolist())
            )
            window.paste(part, tuple(start.tolist()))
        return np.array(window)


def find_ink(image: Image.Image) -> Array:
    """The digit's box, as ink from 0 to 1."""
    writing = _writing(Picture(image))
    if not writing:
        raise ValueError(NO_INK)
    digit = max(writing, key=lambda look: look.square.side)
    has_rival = any(
        look.square.side > MIN_RIVAL * digit.square.side and digit.square.offset(look.square) > 0.5
        for look in writing
    )
    if has_rival or digit.several > 0.5:
        raise ValueError(TOO_MANY)
    strokes = _strokes(digit.plain_ink)
    (box,) = ndimage.find_objects(strokes.astype(np.uint8))
    ink: Array = (digit.plain_ink * ndimage.binary_dilation(strokes))[box]
    return ink


def _writing(picture: Picture) -> list[Look]:
    """A close look at each mark that proves to be writing."""
    writing: list[Look] = []
    for scale in SCALES:
        side = max(picture.size) / scale
        for square in _marks(picture, side)[:MAX_MARKS]:
            if all(known.square.offset(square) > 0.4 for known in writing):
                look = _close_look(picture, square)
                if look and _is_writing(look, picture):
                    writing.append(look)
        # A finer scale would show only enlarged pixels, or marks too small to be rivals.
        if side < 1.5 * WINDOW or any(look.square.side > side / 2 for look in writing):
            break
    return writing


def _is_writing(look: Look, picture: Picture) -> bool:
    """A small mark must be surer than a large one: any photo has some small streak like a 1."""
    along_strokes = ndimage.maximum_filter(look.ink, 3)[look.ink > 0.2].mean()
    share = look.square.side / _CLOSE_UP / max(picture.size)
    if share < 0.25:  # from further off, a letter or a twig shows as part of something else
        (wider,) = picture.looks([replace(look.square, side=1.5 * look.square.side)])
        if wider.nothing > 0.5:
            return False
    return bool(along_strokes * (1 - look.nothing) > np.interp(share, [0.1, 0.5], [0.9, 0.7]))


def _marks(picture: Picture, side: float) -> list[Square]:
    """A close-up of each piece of ink that shows in windows of this side, the inkiest first."""
    centres = [_overlapping(length, side) for length in picture.size]
    marks = []
    for look in picture.looks(Square(x, y, side) for x, y in product(*centres)):
        pieces, count = ndimage.label(ndimage.maximum_filter(look.ink > 0.3, 3))
        for mask in (pieces == piece for piece in range(1, count + 1)):
            marks.append((float((look.ink[mask] ** 2).sum()), look.square.around(mask)))
    return [square for _, square in sorted(marks, key=lambda mark: -mark[0])]


def _overlapping(length: int, side: float) -> Array:
    """The centres of windows that cover a length, each sharing a fifth or more with the next."""
    spare = max(0, length - side)
    return (length - spare) / 2 + np.linspace(0, spare, 1 + math.ceil(spare / (0.8 * side)))


def _close_look(picture: Picture, square: Square) -> Look | None:
    """Move and zoom until the ink is framed. None if it proves to be no ink, or a speck."""
    for _ in range(5):
        (look,) = picture.looks([square])
        if look.plain_ink.max() <= 0.5 or look.ink.max() <= 0.5:
            return None
        framed = square.around(_strokes(look.ink))
        if framed.side < _CLOSE_UP * MIN_SIZE:
            return None
        if abs(framed.side / square.side - 1) < 0.08 and square.offset(framed) < 0.04:
            break
        square = framed
    return look


def _strokes(ink: Array) -> Array:
    """The pieces of ink that the network is sure of, without the crumbs."""
    pieces, _ = ndimage.label(ink > 0.35, np.ones((3, 3)))
    sureness = np.bincount(pieces.ravel(), (ink - 0.5).clip(0).ravel())
    mask: Array = (sureness > 0.04 * sureness.max())[pieces]
    return mask
