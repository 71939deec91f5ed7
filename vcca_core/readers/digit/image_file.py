"""Opening an image file as upright, opaque, 8-bit RGB."""

import io
import warnings
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

MAX_MEGABYTES = 50
MAX_MEGAPIXELS = 64

ImageSource = str | PathLike[str] | bytes | IO[bytes]

# Pillow knows others, but some of those it hands to outside programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "HEIF")
_TOO_LARGE = f"The image is too large: the limit is {MAX_MEGAPIXELS} megapixels."

register_heif_opener()


def open_image(source: ImageSource) -> Image.Image:
    content = _read(source)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of size and metadata; what matters is raised
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            return _opaque_rgb(image)
    except Image.DecompressionBombError:
        raise ValueError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise ValueError(
            "This is not an image that can be read. Use PNG, JPEG, WebP, BMP, TIFF, GIF or HEIC."
        ) from None
    except Exception as error:  # each decoder fails in its own way
        raise ValueError("The image is damaged or cut short. Save or send it again.") from error


def _read(source: ImageSource) -> bytes:
    if isinstance(source, str | PathLike):
        try:
            with Path(source).open("rb") as file:
                return _read(file)
        except OSError as error:
            raise ValueError(f"{source} cannot be opened: {error.strerror}.") from None
    limit = MAX_MEGABYTES << 20
    content = source if isinstance(source, bytes) else source.read(limit + 1)
    if len(content) > limit:
        raise ValueError(f"The file is too large: the limit is {MAX_MEGABYTES} MB.")
    if not content:
        raise ValueError("The file is empty.")
    return content


def _opaque_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # converting would clip these at 255, not scale them
        values = np.nan_to_num(np.asarray(image, np.float32), copy=False).clip(0)
        values *= 255 / max(float(values.max()), 1e-9)
        image = Image.fromarray(values.astype(np.uint8))
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")

    image = image.convert("RGBA")
    sample = np.asarray(image.reduce(max(1, max(image.size) // 256))).reshape(-1, 4)
    visible = sample[sample[:, 3] > sample[:, 3].max() // 2, :3]
    colour = np.median(visible, axis=0) if len(visible) else np.zeros(3)
    if len(visible) < len(sample) / 2:  # what shows is the ink, so put its opposite behind it
        colour = np.full(3, 0 if colour.mean() > 127 else 255)
    paper = Image.new("RGB", image.size, tuple(int(channel) for channel in colour))
    paper.paste(image, mask=image)
    return paper
