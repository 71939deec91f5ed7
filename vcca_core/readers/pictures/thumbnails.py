"""Pictures of any size and format, brought to one small shape."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from PIL import Image, ImageOps

from vcca_core.arrays import Array
from vcca_core.readers.digit.image_file import FORMATS, MAX_MEGAPIXELS, open_image
from vcca_core.readers.pictures.listing import File
from vcca_core.readers.sources import MAX_MEGABYTES

MIN_SIDE, MAX_SIDE = 8, 64
MAX_GIGAPIXELS = 2  # to decode. A JPEG counts a sixteenth, as it is decoded at a smaller size.
_GREY = 8  # levels by which the channels of a grey JPEG may differ


def thumbnails(files: Sequence[File]) -> list[Image.Image | str]:
    """For each file a small picture, or why there is none."""
    pixels = 0.0
    with warnings.catch_warnings(action="ignore"):  # of size and metadata; what matters is raised
        for file in files:
            pixels += _pixels_to_decode(file)
            if pixels > MAX_GIGAPIXELS * 1e9:
                raise ValueError(
                    f"Together the pictures have over {MAX_GIGAPIXELS} gigapixels, which is the "
                    "limit. Make them smaller, or use fewer."
                )
        # Threads pay only for large pictures, whose decoders let go of Python's lock.
        with ThreadPoolExecutor(2 if pixels > 1e5 * len(files) else 1) as pool:
            return list(pool.map(_thumbnail, files))


def stacked(pictures: Sequence[Image.Image]) -> Array:
    """(n, channels, height, width) bytes. Each is cut to the shape that is usual among them."""
    usual = np.median([picture.size for picture in pictures], 0)
    width, height = (usual * min(1, MAX_SIDE / usual.max())).round().clip(MIN_SIDE).astype(int)
    pixels = np.stack([np.asarray(ImageOps.fit(picture, (width, height))) for picture in pictures])
    is_grey = np.ptp(pixels, axis=-1).max() <= _GREY
    return np.ascontiguousarray(np.moveaxis(pixels[..., 1:2] if is_grey else pixels, -1, 1))


def _pixels_to_decode(file: File) -> float:
    """From the header alone. A file that will be skipped has none."""
    if file.size <= MAX_MEGABYTES << 20:
        with suppress(Exception), file.open() as stream, Image.open(stream, "r", FORMATS) as image:
            if (pixels := image.width * image.height) <= MAX_MEGAPIXELS * 1e6:
                return pixels / 16 if image.format in ("JPEG", "MPO") else pixels
    return 0


def _thumbnail(file: File) -> Image.Image | str:
    if file.size > MAX_MEGABYTES << 20:
        return f"over {MAX_MEGABYTES} MB"
    try:
        with file.open() as stream:
            picture = open_image(stream, enough=2 * MAX_SIDE)
    except Exception as error:  # zipfile has its own ways to fail
        return f"over {MAX_MEGAPIXELS} megapixels" if "megapixels" in str(error) else "broken"
    short = min(picture.size)
    width, height = (min(side, 2 * short) * min(short, MAX_SIDE) // short for side in picture.size)
    return ImageOps.fit(picture, (width, height))
