"""Opening an image file as upright, opaque, 8-bit RGB."""

import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from vcca_core.readers.sources import Source, read_bytes

MAX_MEGAPIXELS = 64
# Pillow knows others, but some of those it hands to outside programs.
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "HEIF")
# These cannot be decoded at a smaller size. At these sizes each takes about 200 MB.
LEAN_MEGAPIXELS = {"PNG": 40, "HEIF": 25, "progressive JPEG": 25, "TIFF": 17, "WEBP": 17}

_STRIP = 2_000_000  # pixels that are converted at a time
_KEPT = 4_000_000  # pixels; a picture of four times as many is shrunk, however narrow it is
# Warning filters belong to the process: two threads changing them could leave all warnings off.
_quiet = threading.Lock()

register_heif_opener()


def open_image(source: Source, enough: int = 1000) -> Image.Image:
    """A large picture is shrunk as it is read, to a shorter side of `enough` pixels or more."""
    image = _header(source)
    with _plain_errors():
        image.draft(None, (enough, enough))  # a JPEG can be decoded at down to an eighth
        image.load()
        with _without_warnings():
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        area = image.width * image.height
        small = _shrunk(image, max(1, min(image.size) // enough, math.isqrt(area // _KEPT)))
        small.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(small, in_place=True)
        return _opaque_rgb(small)


def require_lean(source: Source) -> None:
    """For a server that many share: refuse a picture that takes much memory to decode."""
    image = _header(source)
    kind = "progressive JPEG" if image.info.get("progressive") else str(image.format)
    if image.width * image.height > (limit := LEAN_MEGAPIXELS.get(kind, MAX_MEGAPIXELS)) * 1e6:
        name = {"HEIF": "HEIC", "WEBP": "WebP"}.get(kind, kind)
        raise ValueError(
            f"The image is too large: the limit for a {name} file is {limit} megapixels. "
            "Crop it, or send a screenshot of it."
        )


def _header(source: Source) -> Image.Image:
    """The image, with none of its pixels decoded yet."""
    content = read_bytes(source)
    with _plain_errors(), _without_warnings():
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MAX_MEGAPIXELS * 1e6:
            raise Image.DecompressionBombError
    return image


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Pillow warns of size and of metadata. What matters is raised."""
    with _quiet, warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise ValueError(
            f"The image is too large: the limit is {MAX_MEGAPIXELS} megapixels."
        ) from None
    except UnidentifiedImageError:
        raise ValueError(
            "This is not an image that can be read. Use PNG, JPEG, WebP, BMP, TIFF, GIF or HEIC."
        ) from None
    except Exception as error:  # each decoder fails in its own way
        raise ValueError("The image is damaged or cut short. Save or send it again.") from error


def _shrunk(image: Image.Image, factor: int) -> Image.Image:
    """As floats, RGBA or RGB. A strip at a time, since converting makes a copy."""
    is_deep = image.mode.startswith(("I", "F"))  # RGB would clip these at 255, not scale them
    mode = "F" if is_deep else "RGBA" if image.has_transparency_data else "RGB"
    small = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    rows = factor * math.ceil(_STRIP / factor / image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        small.paste(strip.convert(mode).reduce(factor), (0, top // factor))
    return small


def _opaque_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        values = np.nan_to_num(np.asarray(image)).clip(0)
        values *= 255 / max(float(values.max()), 1e-9)
        image = Image.fromarray(values.astype(np.uint8))
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")

    sample = np.asarray(image.reduce(max(1, max(image.size) // 256))).reshape(-1, 4)
    visible = sample[sample[:, 3] > sample[:, 3].max() // 2, :3]
    colour = np.median(visible, axis=0) if len(visible) else np.zeros(3)
    if len(visible) < len(sample) / 2:  # what shows is the ink, so put its opposite behind it
        colour = np.full(3, 0 if colour.mean() > 127 else 255)
    paper = Image.new("RGB", image.size, tuple(int(channel) for channel in colour))
    paper.paste(image, mask=image)
    return paper
