"""Putting digits on a page. Pictures travel inside the page, so each click is one round trip."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from PIL import Image

from vcca_core.analysis.pictures import data_url, png, sheet
from vcca_core.data.pairs import Array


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


def colour_scale(colours: Sequence[str], low: str, name: str, high: str) -> None:
    bar = f'<div style="background: linear-gradient(to right, {", ".join(colours)})"></div>'
    words = "".join(f"<span>{word}</span>" for word in (low, name, high))
    st.html(f'<div class="scale">{bar}<p>{words}</p></div>')


def download(image: Image.Image, name: str, scale: int = 4) -> None:
    st.download_button(
        "Download picture",
        partial(png, image, scale),
        f"{name}.png",
        "image/png",
        key=f"download_{name}",
        on_click="ignore",
        icon=":material/download:",
    )
