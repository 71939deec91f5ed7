"""Pictures that are understood away from their page: on white, with labels and a legend."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import batched

from PIL import Image, ImageDraw

from vcca_core.reports.pictures import beside, font, stacked

Labelled = tuple[str, Image.Image]

_SIZE, _MARGIN = 18, 16


def poster(
    parts: Sequence[Labelled],
    columns: int = 1,
    scale: int = 1,
    title: str = "",
    legend: Mapping[str, str] | None = None,
) -> Image.Image:
    """Each picture under its label. `legend` gives the colour of each name."""
    cells = []
    for label, picture in parts:
        size = picture.width * scale, picture.height * scale
        large = picture.resize(size, Image.Resampling.NEAREST)
        cells.append(stacked([_text(label, max(large.width, 200)), large]))
    rows = [beside(row, _MARGIN) for row in batched(cells, columns, strict=False)]
    if legend:
        rows.insert(0, beside([_entry(*entry) for entry in legend.items()], _MARGIN))
    if title:
        rows.insert(0, _text(title, max(row.width for row in rows)))
    content = stacked(rows, _MARGIN)
    page = Image.new("RGB", (content.width + 2 * _MARGIN, content.height + 2 * _MARGIN), "white")
    page.paste(content, (_MARGIN, _MARGIN), content)
    return page


def _text(text: str, width: int) -> Image.Image:
    face, lines = font(_SIZE), textwrap.wrap(text, int(1.8 * width / _SIZE))
    length = max((face.getlength(line) for line in lines), default=0)
    picture = Image.new("RGBA", (int(length) + 1, (_SIZE + 5) * len(lines) + 1), "white")
    ImageDraw.Draw(picture).multiline_text((0, 0), "\n".join(lines), "black", face, spacing=5)
    return picture


def _entry(name: str, colour: str) -> Image.Image:
    return beside([Image.new("RGBA", (_SIZE, _SIZE + 2), colour), _text(name, 1000)], 5)
