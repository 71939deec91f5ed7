"""A confusion matrix whose cells show the images in them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from vcca_core.arrays import Array
from vcca_core.datasets.views import Images
from vcca_core.reports.pictures import font

_CELL, _MARGIN, _IMAGE = 64, 34, 42
_RIGHT, _WRONG, _EMPTY = (11, 122, 110), (189, 31, 1), (28, 30, 36)


def confusion_counts(labels: Array, predictions: Array, size: int) -> Array:
    """Rows are the true classes, columns the classes that they were read as."""
    return np.bincount(size * labels + predictions, minlength=size**2).reshape(size, size)


def worst_confusion(counts: Array) -> tuple[int, int]:
    return divmod(int((counts - np.diag(counts.diagonal())).argmax()), len(counts))


def confusion_picture(
    view: Images, images: Array, labels: Array, predictions: Array, classes: Sequence[str]
) -> Image.Image:
    size = len(classes)
    counts = confusion_counts(labels, predictions, size)
    worst = max(counts[worst_confusion(counts)], 1)
    picture = Image.new("RGB", (_MARGIN + size * _CELL,) * 2, (14, 15, 19))
    pen, small = ImageDraw.Draw(picture), font(16)
    large = font(min(22, max(100 // max(map(len, classes)), 9)))
    for place, name in enumerate(classes):
        heading = Image.new("L", (_CELL, _MARGIN))
        ImageDraw.Draw(heading).text((_CELL / 2, _MARGIN / 2), name, 255, large, "mm")
        picture.paste("white", (_MARGIN + place * _CELL, 0), heading)
        if len(name) > 2:
            picture.paste("white", (0, _MARGIN + place * _CELL), heading.rotate(90, expand=True))
        else:
            pen.text((_MARGIN / 2, _MARGIN + (place + 0.5) * _CELL), name, "white", large, "mm")

    cells, first_rows = np.unique(size * labels + predictions, return_index=True)
    for cell, row in zip(cells, first_rows, strict=True):
        true, read = divmod(int(cell), size)
        left, top, count = _MARGIN + read * _CELL, _MARGIN + true * _CELL, counts[true, read]
        heat = np.sqrt(count / worst)
        colour = _RIGHT if true == read else heat * np.array(_WRONG) + (1 - heat) * np.array(_EMPTY)
        pen.rectangle((left, top, left + _CELL - 3, top + _CELL - 3), tuple(map(int, colour)))
        pixels = (255 * view.show(images[row])).astype(np.uint8).squeeze()
        image = Image.fromarray(pixels).resize((_IMAGE, _IMAGE))
        ink = ("white", image) if view.channels == 1 else (image, None)
        picture.paste(ink[0], (left + 10, top + 2), ink[1])
        pen.text((left + _CELL / 2 - 1, top + _CELL - 12), str(count), "white", small, "mm")
    return picture.quantize(256, Image.Quantize.FASTOCTREE)  # a quarter of the memory
