"""The model as a diagram, with real digits going in and coming out."""

from collections.abc import Collection, Mapping

import streamlit as st

from pages.charts.svg import picture
from vcca_core.arrays import Array
from vcca_core.datasets.views import Images
from vcca_core.reports.colours import PRIVATE_COLOUR, SHARED_COLOUR
from vcca_core.reports.pictures import data_url, sheet

_GREY = "#80848c"
_PICTURES = {  # left, top, label
    "x": (10, 40, "view 1"),
    "y": (10, 220, "view 2"),
    "x again": (440, 40, "view 1 again"),
    "y again": (440, 220, "view 2 again"),
}
_LATENTS = {"h_x": (280, 60), "z": (280, 185), "h_y": (280, 310)}
_ARROWS = {  # the ends of the lines into and out of each latent
    "h_x": ("126,85 236,65", "318,65 432,85"),
    "z": ("126,115 238,168", "315,170 432,115", "315,200 432,255"),
    "h_y": ("126,285 236,305", "318,305 432,285"),
}


def diagram(view: Images, images: Mapping[str, Array], latents: Collection[str], off: str) -> None:
    parts = [
        f'<marker id="tip" viewBox="0 0 8 8" refX="6" refY="4" markerWidth="5" markerHeight="5" '
        f'orient="auto"><path d="M0 0L8 4L0 8z" fill="{_GREY}"/></marker>',
        '<text x="185" y="368">encode</text><text x="375" y="368">decode</text>',
    ]
    for name, (left, top, label) in _PICTURES.items():
        parts.append(
            f'<image x="{left}" y="{top}" width="110" height="110" '
            f'style="image-rendering:pixelated" href="{data_url(sheet(view, images[name]))}"/>'
            f'<text x="{left + 55}" y="{top - 10}">{label}</text>'
        )
    for name in latents:
        x, y = _LATENTS[name]
        colour = SHARED_COLOUR if name == "z" else PRIVATE_COLOUR
        lines = "".join(f'<polyline points="{p}" marker-end="url(#tip)"/>' for p in _ARROWS[name])
        disc, ink = f'fill="{colour}"', 'fill="black"'
        if name == off:
            disc, ink = f'fill="none" stroke="{colour}" stroke-width="3" stroke-dasharray="6"', ""
        parts.append(
            f'<g opacity="{0.25 if name == off else 1}" stroke="{_GREY}" stroke-width="3">'
            f'{lines}</g><circle cx="{x}" cy="{y}" r="36" {disc}/>'
            f'<text x="{x}" y="{y + 9}" {ink} font-size="28">{name}</text>'
        )
    st.image(
        picture(f'<g text-anchor="middle">{"".join(parts)}</g>', 560, 380, font_size=19),
        width=560,
        alt="View 1 gives z and h_x, view 2 gives h_y. Each view is redrawn from z and its own h.",
    )
