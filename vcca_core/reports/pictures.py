"""Digits laid out as a picture."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor

from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import SIDE

SHARED_COLOUR = "#2f7de1"
PRIVATE_COLOUR = "#d9700a"
GAP = 2


def sheet(digits: Array, colours: Sequence[str] = ("black", "white")) -> Image.Image:
    """(rows, columns, 784) values in [0, 1] as tiles, with clear gaps that suit any background."""
    digits = digits.reshape(-1, digits.shape[-2] if digits.ndim > 1 else 1, SIDE, SIDE)
    rows, columns = digits.shape[:2]
    levels = np.zeros((rows, SIDE + GAP, columns, SIDE + GAP), np.uint8)  # level 0 is clear
    levels[:, :SIDE, :, :SIDE] = (1.5 + 254 * digits.clip(0, 1)).transpose(0, 2, 1, 3)
    picture = Image.fromarray(levels.reshape(rows * (SIDE + GAP), -1)[:-GAP, :-GAP])
    picture.putpalette(bytes(3) + colour_ramp(colours, 255).tobytes())
    picture.info["transparency"] = 0
    return picture


def wrapped(digits: Array, per_row: int) -> Image.Image:
    """Any number of digits, in rows; the last row may be short."""
    return stacked(
        [sheet(digits[at : at + per_row]) for at in range(0, len(digits), per_row)],
        GAP,
        per_row * (SIDE + GAP) - GAP,
    )


def colour_ramp(colours: Sequence[str], steps: int) -> Array:  # (steps, 3) bytes
    stops = np.array([ImageColor.getrgb(colour) for colour in colours])
    places = np.linspace(0, len(stops) - 1, steps)
    channels = [np.interp(places, range(len(stops)), channel) for channel in stops.T]
    return np.stack(channels, 1).round().astype(np.uint8)


def stacked(pictures: Sequence[Image.Image], gap: int = 4, width: int = 0) -> Image.Image:
    """Top to bottom, aligned at the left."""
    width = max(width, *(picture.width for picture in pictures))
    joined = Image.new("RGBA", (width, sum(p.height + gap for p in pictures) - gap))
    top = 0
    for picture in pictures:
        joined.paste(picture.convert("RGBA"), (0, top))
        top += picture.height + gap
    return joined


def beside(pictures: Sequence[Image.Image], gap: int = 8) -> Image.Image:
    """Left to right, aligned at the top."""
    flip = Image.Transpose.TRANSPOSE
    return stacked([picture.transpose(flip) for picture in pictures], gap).transpose(flip)


def inputs_and_grid(inputs: Array, grid: Array) -> Image.Image:
    """The layout of Figure 9. The inputs lie on the colour of z, which is all they pass on."""
    return beside([sheet(inputs[:, None], (SHARED_COLOUR, "white")), sheet(grid)])


def png(picture: Image.Image, scale: int = 1) -> bytes:
    if scale > 1:
        size = picture.width * scale, picture.height * scale
        picture = picture.resize(size, Image.Resampling.NEAREST)
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def atlas(digits: Array, per_row: int) -> bytes:
    """White digits on a clear ground, edge to edge, in 16 levels: a PNG to cut sprites from."""
    tiles = (15.49 * digits).astype(np.uint8).reshape(-1, per_row, SIDE, SIDE)
    picture = Image.fromarray(tiles.transpose(0, 2, 1, 3).reshape(-1, per_row * SIDE))
    picture.putpalette(b"\xff" * 48)
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", bits=4, transparency=bytes(range(0, 256, 17)), compress_level=3)
    return buffer.getvalue()


def data_url(picture: Image.Image) -> str:
    """Kept with the picture, so that one that many visitors see is packed once."""
    if "url" not in picture.info:
        picture.info["url"] = "data:image/png;base64," + base64.b64encode(png(picture)).decode()
    return str(picture.info["url"])
