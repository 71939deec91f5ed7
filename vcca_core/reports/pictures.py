"""The rows of an image view, laid out as a picture."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFont, ImageOps

from vcca_core.arrays import Array
from vcca_core.datasets.views import Images
from vcca_core.reports.colours import PRIVATE_COLOUR, SHARED_COLOUR, colour_ramp

GAP = 2


def sheet(view: Images, values: Array, colours: Sequence[str] = ("black", "white")) -> Image.Image:
    """(rows, columns, pixels) as tiles, with clear gaps that suit any background.

    A grey image is drawn in `colours`.
    """
    tiles = view.show(values.reshape(-1, *np.atleast_2d(values).shape[-2:]))
    if view.channels > 1:
        opaque = np.concatenate([tiles, np.ones_like(tiles[..., :1])], -1)
        return Image.fromarray(_tiled(255.49 * opaque, GAP)[:-GAP, :-GAP])
    picture = Image.fromarray(_tiled(1.5 + 254 * tiles, GAP)[:-GAP, :-GAP, 0])  # level 0 is clear
    picture.putpalette(bytes(3) + colour_ramp(colours, 255).tobytes())
    picture.info["transparency"] = 0
    return picture


def _tiled(tiles: Array, gap: int) -> Array:
    rows, columns, height, width, channels = tiles.shape
    canvas = np.zeros((rows, height + gap, columns, width + gap, channels), np.uint8)
    canvas[:, :height, :, :width] = tiles.transpose(0, 2, 1, 3, 4)
    return canvas.reshape(rows * (height + gap), -1, channels)


def wrapped(view: Images, values: Array, per_row: int) -> Image.Image:
    """Any number of images, in rows; the last row may be short."""
    rows = [sheet(view, values[at : at + per_row]) for at in range(0, len(values), per_row)]
    return stacked(rows, GAP, per_row * (view.width + GAP) - GAP)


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


def inputs_and_grid(view: Images, inputs: Array, grid: Image.Image) -> Image.Image:
    """The layout of Figure 9. The inputs lie on the colour of z, which is all they pass on."""
    return beside([sheet(view, inputs[:, None], (SHARED_COLOUR, "white")), grid])


def swap_picture(view: Images, inputs: Array, grid: Array) -> Image.Image:
    """Each tile of `grid` between the input that gave its z, at the left, and its h, above."""
    left, top = (
        ImageOps.expand(sheet(view, tiles).convert("RGBA"), GAP, colour)
        for tiles, colour in ((inputs[:, None], SHARED_COLOUR), (inputs, PRIVATE_COLOUR))
    )
    picture = Image.new("RGBA", (left.width + top.width, left.height + top.height))
    picture.paste(left, (0, top.height))
    picture.paste(top, (left.width, 0))
    picture.paste(sheet(view, grid).convert("RGBA"), (left.width + GAP, top.height + GAP))
    return picture


def font(size: int) -> ImageFont.FreeTypeFont:
    """Pillow's own has no accents, nor Greek or Cyrillic."""
    from matplotlib import get_data_path

    return ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", size)


def png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def atlas(view: Images, values: Array, per_row: int) -> bytes:
    """Images edge to edge, to cut sprites from. Grey ones are white on clear, in 16 levels."""
    tiles = view.show(np.pad(values, ((0, -len(values) % per_row), (0, 0))))
    tiles = tiles.reshape(-1, per_row, *tiles.shape[1:])
    if view.channels > 1:
        return png(Image.fromarray(_tiled(255.49 * tiles, 0)))
    picture, buffer = Image.fromarray(_tiled(15.49 * tiles, 0)[..., 0]), io.BytesIO()
    picture.putpalette(b"\xff" * 48)
    picture.save(buffer, "PNG", bits=4, transparency=bytes(range(0, 256, 17)), compress_level=3)
    return buffer.getvalue()


def data_url(picture: Image.Image) -> str:
    """Kept with the picture, so that one that many visitors see is packed once."""
    if "url" not in picture.info:
        picture.info["url"] = "data:image/png;base64," + base64.b64encode(png(picture)).decode()
    return str(picture.info["url"])
