"""Putting pictures and tables on a page. All travel inside it, so a click is one round trip."""

import html
import mimetypes
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import streamlit as st
from PIL import Image

from vcca_core.arrays import Array
from vcca_core.datasets.views import Images
from vcca_core.reports.pictures import data_url, png, sheet
from vcca_core.reports.posters import Labelled, poster


def picture(image: Image.Image, alt: str, width: int = 880) -> None:
    """At most `width` pixels wide, and never wider than the screen."""
    st.image(data_url(image), width=width, alt=alt)


def strip(
    view: Images,
    label: str,
    rows: Array,
    colours: Sequence[str] = ("black", "white"),
    tile: int = 112,
) -> Labelled:
    """A labelled row of images."""
    image = sheet(view, rows, colours)
    st.image(data_url(image), label, tile * len(rows), alt="A row of images")
    return label, image


def tiles(*labelled: tuple[Images, str, Array], tile: int = 250) -> list[Labelled]:
    """Single images side by side, each under its label. On a phone they shrink to fit."""
    with st.grid(len(labelled), wrap=False, min_column_width=60, width=len(labelled) * (tile + 16)):
        return [strip(view, label, row.reshape(1, -1), tile=tile) for view, label, row in labelled]


def sound(samples: Array, autoplay: bool = False) -> None:
    from vcca_core.readers.speech.sound_file import as_wav

    st.audio(as_wav(samples), autoplay=autoplay, width=320)


def gallery(pictures: Sequence[Labelled], columns: Literal[3, 4]) -> None:
    """Labelled pictures in rows; two to a row on a phone."""
    labels, urls = [label for label, _ in pictures], [data_url(image) for _, image in pictures]
    with st.container(key=f"gallery_of_{columns}"):
        st.image(urls, labels, "stretch", alt=["A cloud of points"] * len(urls))


def legend(colours: Sequence[str], names: Iterable[str], title: str = "") -> None:
    entries = (
        f'<span><i style="background: {colour}"></i>{html.escape(name)}</span>'
        for colour, name in zip(colours, names, strict=False)
    )
    heading = f"<b>{html.escape(title)}</b>" if title else ""
    st.html(f'<div class="legend">{heading}{"".join(entries)}</div>')


class Section(NamedTuple):
    """A row that heads the rows below it."""

    title: str
    note: str


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], bars: int | None = None) -> None:
    """Cells are text. A leading tab indents one, and a second line is set small.

    A percentage in the column `bars` is drawn.
    """

    def cell(column: int, text: str) -> str:
        share = re.match(r"([\d.]+)%", text) if column == bars else None
        style = f' class="bar" style="--length: {min(2 * float(share[1]), 100)}%"' if share else ""
        if text.startswith("\t"):
            style = ' style="padding-left: 1.8em"'
        return f"<td{style}>{lines(*text.partition('\n')[::2])}</td>"

    def lines(first: str, second: str) -> str:
        return html.escape(first) + (f"<small>{html.escape(second)}</small>" if second else "")

    def cells(row: Sequence[str]) -> str:
        if isinstance(row, Section):
            return f'<th class="section" colspan="{len(headings)}">{lines(*row)}</th>'
        if len(row) == 1:
            return cell(0, row[0]).replace("<td", f'<td colspan="{len(headings)}"', 1)
        return "".join(cell(*each) for each in enumerate(row))

    head = "".join(f"<th>{html.escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{cells(row)}</tr>" for row in rows)
    st.html(f'<div class="table"><table><tr>{head}</tr>{body}</table></div>')


def matrix(label: str, values: Array, names: Sequence[str]) -> None:
    names, style = list(map(html.escape, names)), "z.2f" if values.dtype.kind == "f" else "d"

    def cell(value: float) -> str:
        colour = "28 158 143" if value > 0 else "164 95 214"
        strength = 0.7 * abs(value) / abs(values).max()
        return f'<td style="background: rgb({colour} / {strength:.2f})">{value:{style}}</td>'

    head = "".join(f"<th>{name}</th>" for name in ("", *names))
    body = (
        f"<tr><th>{n}</th>{''.join(map(cell, row))}</tr>"
        for n, row in zip(names, values, strict=True)
    )
    with st.container(gap="xxsmall"):
        if label:
            st.markdown(label)
        st.html(f'<div class="matrix"><table><tr>{head}</tr>{"".join(body)}</table></div>')


def colour_scale(colours: Sequence[str], low: str, name: str, high: str) -> None:
    bar = f'<div style="background: linear-gradient(to right, {", ".join(colours)})"></div>'
    words = "".join(f"<span>{word}</span>" for word in (low, name, high))
    st.html(f'<div class="scale">{bar}<p>{words}</p></div>')


def download(name: str, parts: Sequence[Labelled], scale: int = 4, **layout: Any) -> None:
    """The pictures as one file, with their labels. `layout` is as for `poster`."""

    def content() -> bytes:
        plain = [(_without_markdown(label), image) for label, image in parts]
        return png(poster(plain, scale=scale, **layout))

    download_file("Download picture", content, f"{name}.png")


def _without_markdown(text: str) -> str:
    return re.sub(r"\\(.)|:[a-z-]+\[|\]|\*\*", lambda match: match[1] or "", text)


def download_file(label: str, content: Callable[[], bytes], name: str) -> None:
    """The content is made only when it is asked for."""
    kind = mimetypes.guess_file_type(name)[0]
    st.download_button(
        label,
        content,
        name,
        kind,
        f"download_{name}",
        on_click="ignore",
        icon=":material/download:",
    )
