"""Made-up folders of pictures."""

import io
import zipfile

import numpy as np
from PIL import Image, ImageDraw

COLOURS = {"red": (220, 40, 40), "green": (40, 190, 60), "blue": (50, 80, 230)}


def blob(colour, seed, size=(40, 30), kind="PNG", mode="RGB"):
    """A disc somewhere on a dark ground."""
    picture, (x, y) = (
        Image.new("RGB", size, "#111"),
        np.random.default_rng(seed).uniform(0.3, 0.7, 2),
    )
    ImageDraw.Draw(picture).circle((x * size[0], y * size[1]), min(size) / 4, COLOURS[colour])
    picture.convert(mode).save(content := io.BytesIO(), kind)
    return content.getvalue()


def by_class(count=6, **options):
    return {
        f"{colour}/{n}.png": blob(colour, (n, place), **options)
        for place, colour in enumerate(COLOURS)
        for n in range(count)
    }


def by_name(count=20, related=True):
    """The discs of a pair lie in the same place, if they are `related`."""
    return {
        f"{folder}/{n}.png": blob(colour, n if related else (n, place))
        for place, (folder, colour) in enumerate((("after", "red"), ("before", "blue")))
        for n in range(count)
    }


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return content.getvalue()


def unpacked(files, folder):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
