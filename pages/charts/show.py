"""Putting pictures and tables on a page. All travel inside it, so a click is one round trip."""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import streamlit as st
from PIL import Image

from vcca_core.arrays import Array
from vcca_core.reports.pictures import data_url, png, sheet


def picture(image: Image.Image, alt: str, width: int = 880) -> None:
    """At most `width` pixels wide, and never wider than the screen."""
    st.image(data_url(image), width=width, alt=alt)


def strip(
    label: str, digits: Array, colours: Sequence[str] = ("black", "white"), tile: int = 112
) -> Image.Image:
    """A labelled row of digits."""
    image = sheet(digits, colours)
    with st.container(gap="xxsmall", width="content"):
        st.markdown(label)
        picture(image, "A row of digits", width=tile * len(digits))
    return image


def tiles(*labelled: tuple[str, Array], tile: int = 250) -> list[Image.Image]:
    """Single digits side by side, each under its label. On a phone they shrink to fit."""
    with st.grid(len(labelled), wrap=False, min_column_width=60, width=len(labelled) * (tile + 16)):
        return [strip(label, digit.reshape(1, -1), tile=tile) for label, digit in labelled]


def gallery(pictures: Mapping[str, Image.Image], columns: int) -> None:
    """Labelled pictures in rows; two to a row on a phone."""
    with st.grid(columns, min_column_width=150, key="gallery"):
        for label, image in pictures.items():
            with st.container(gap="xxsmall"):
                picture(image, "A cloud of points", width=image.width)
                st.markdown(label)


def legend(colours: Sequence[str], names: Iterable[str]) -> None:
    entries = (
        f'<span><i style="background: {colour}"></i>{html.escape(name)}</span>'
        for colour, name in zip(colours, names, strict=False)
    )
    st.html(f'<div class="legend">{"".join(entries)}</div>')


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], bars: int | None = None) -> None:
    """Cells are text. Those of the column `bars` start with a percentage, which is drawn too."""

    def cell(column: int, text: str) -> str:
        share = re.match(r"[\d.]+", text) if column == bars else None
        bar = f' class="bar" style="--length: {min(2 * float(share[0]), 100)}%"' if share else ""
        return f"<td{bar}>{html.escape(text)}</td>"

    head = "".join(f"<th>{html.escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(cell(*c) for c in enumerate(row))}</tr>" for row in rows)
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


def download(image: Image.Image | Callable[[], Image.Image], name: str, scale: int = 4) -> None:
    def content() -> bytes:
        return png(image() if callable(image) else image, scale)

    download_file("Download picture", content, f"{name}.png")


def download_file(label: str, content: Callable[[], bytes], name: str) -> None:
    """The content is made only when it is asked for."""
    kind = "image/png" if name.endswith(".png") else "text/csv"
    st.download_button(
        label,
        content,
        name,
        kind,
        f"download_{name}",
        on_click="ignore",
        icon=":material/download:",
    )
