"""A confusion matrix whose cells show the digits in them."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import SIDE

_CELL, _MARGIN = 2 * SIDE + 8, 34
_GREY = (128, 132, 140)
_RIGHT, _WRONG, _EMPTY = (11, 122, 110), (189, 31, 1), (28, 30, 36)


def confusion_counts(labels: Array, predictions: Array) -> Array:
    """Rows are true digits, columns the digits that they were read as."""
    return np.bincount(10 * labels + predictions, minlength=100).reshape(10, 10)


def worst_confusion(counts: Array) -> tuple[int, int]:
    return divmod(int((counts - np.diag(counts.diagonal())).argmax()), 10)


def confusion_picture(images: Array, labels: Array, predictions: Array) -> Image.Image:
    counts = confusion_counts(labels, predictions)
    worst = max(counts[worst_confusion(counts)], 1)
    picture = Image.new("RGBA", (_MARGIN + 10 * _CELL,) * 2)
    pen = ImageDraw.Draw(picture)
    large, small = ImageFont.load_default(24), ImageFont.load_default(17)
    for digit in range(10):
        middle = _MARGIN + (digit + 0.5) * _CELL
        pen.text((middle, _MARGIN / 2), str(digit), _GREY, large, "mm")
        pen.text((_MARGIN / 2, middle), str(digit), _GREY, large, "mm")

    cells, first_rows = np.unique(10 * labels + predictions, return_index=True)
    for cell, row in zip(cells, first_rows, strict=True):
        true, read = divmod(int(cell), 10)
        left, top, count = _MARGIN + read * _CELL, _MARGIN + true * _CELL, counts[true, read]
        heat = np.sqrt(count / worst)
        colour = _RIGHT if true == read else heat * np.array(_WRONG) + (1 - heat) * np.array(_EMPTY)
        pen.rectangle((left, top, left + _CELL - 3, top + _CELL - 3), tuple(map(int, colour)))
        ink = Image.fromarray((255 * images[row]).astype(np.uint8).reshape(SIDE, SIDE))
        picture.paste("white", (left + 10, top + 2), ink.resize((42, 42)))
        pen.text((left + _CELL / 2 - 1, top + _CELL - 12), str(count), "white", small, "mm")
    return picture
