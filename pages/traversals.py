"""Figure 9, and other walks through the latent spaces."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from pages.charts import show
from pages.shell import cache
from pages.shell.controls import choice, digit_choice, draw_again, examples, row
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, PRIVATE_Y, SHARED
from vcca_core.analysis import traversals
from vcca_core.arrays import View
from vcca_core.reports.pictures import beside, inputs_and_grid, stacked

STRONGEST = 8  # dimensions, shown before the rest are asked for

run = frame("Traversals")
digits = cache.test_digits()


def figure_9(view: View) -> None:
    st.markdown(
        f"Each row keeps the {SHARED} of the digit at its left. Each column is one random "
        f"{PRIVATE if view == 'x' else PRIVATE_Y}. Look for one digit along a row and one style "
        "down a column."
    )
    explored = cache.explored(run, needs_private=True)
    with row():
        seed = draw_again("New styles", "styles")
        rows = examples(draw_again("Other digits", "examples"))
        h = traversals.prior_samples(10, explored.model.sizes[f"h_{view}"], seed)
        drawn = traversals.grid(partial(explored.model.decode, view=view), explored.z[rows], h)
        picture = inputs_and_grid(digits.x[rows], drawn)
        show.download(picture, "grid")
    show.picture(picture, "Ten digits, each redrawn in ten styles", width=620)


def dimensions() -> None:
    st.markdown(
        "One number at a time moves from -2 to 2, the strongest first. Look for a dimension that "
        "you can name. An *unused* one is all but the same for every digit."
    )
    explored = cache.explored(run)
    with row():
        space = choice("Sweep", ("h_x", "z") if explored.h.size else ("z",), "space")
        digit = digit_choice("of a", "z", 3)
        point = examples(draw_again("Other handwriting", "examples"))[digit]
    z, h, decode = explored.z[[point]], explored.h[[point]], explored.model.decode
    if space == "z":
        found = traversals.sweeps(lambda zs: traversals.grid(decode, zs, h), z[0], explored.z)
    else:
        found = traversals.sweeps(partial(traversals.grid, decode, z), h[0], explored.h)
    unused = sum(sweep.unused for sweep in found)
    st.caption(f"{len(found)} dimensions, of which {unused} are unused.")
    if len(found) > STRONGEST and not st.toggle("Show all", key="all", bind="query-params"):
        found = found[:STRONGEST]
    pictures = []
    with st.grid(2, min_column_width=340):
        for sweep in found:
            mark = " :gray-badge[unused]" * sweep.unused
            label = f"**{space} {sweep.dimension + 1}**: effect {sweep.effect:.2f}{mark}"
            pictures.append(show.strip(label, sweep.images, tile=62))
    show.download(stacked(pictures), "dimensions")


def rotation() -> None:
    st.markdown(
        f"No model was told about rotation, yet one direction in {PRIVATE} follows it; we used the "
        "true angles only to find that direction. Look for digits that turn and stay themselves."
    )
    explored = cache.explored(run, needs_private=True)
    with row():
        angle = st.slider("Angle", -45, 45, 0, 5, "%d°", "angle", width=420, bind="query-params")
        rows = examples(draw_again("Other digits", "examples"))
    h = traversals.RotationAxis.fit(explored.h, digits.angles).turned(explored.h[rows], angle)
    pictures = [
        show.strip("View 1", digits.x[rows]),
        show.strip(f"Moved to {angle}° in {PRIVATE}", explored.model.decode(explored.z[rows], h)),
    ]
    show.download(stacked(pictures), "rotation")


def interpolation() -> None:
    st.markdown(
        f"From one image to another in a straight line. Moving only {SHARED} should change the "
        f"digit; moving only {PRIVATE}, the style."
    )
    with row():
        first, second = digit_choice("From a", "z", 3), digit_choice("to a", "h", 7)
        seed = draw_again("Other handwriting", "examples")
    a, b = examples(seed)[first], examples(seed + 1)[second]
    explored = cache.explored(run)
    z, h = (traversals.between(latents[a], latents[b], 10) for latents in (explored.z, explored.h))
    paths = {f"{SHARED} only": (z, h[[0] * 10])}
    if h.size:
        paths |= {f"{PRIVATE} only": (z[[0] * 10], h), "**Both**": (z, h)}
    show.tiles(("From", digits.x[a]), ("To", digits.x[b]), tile=100)
    pictures = [show.strip(name, explored.model.decode(*path)) for name, path in paths.items()]
    show.download(stacked(pictures), "interpolation")


def arithmetic() -> None:
    st.markdown(
        "A and B are the same digit in two styles, so A - B is a change of style. Added to C, in "
        "both latent spaces, it should give C's digit with that change."
    )
    with row():
        first, second = digit_choice("A and B are", "z", 3), digit_choice("C is", "h", 7)
        seed = draw_again("Other handwriting", "examples")
    rows = [examples(seed)[first], examples(seed + 1)[first], examples(seed + 2)[second]]
    explored, signs = cache.explored(run), np.array([[1, -1, 1]])
    result = explored.model.decode(signs @ explored.z[rows], signs @ explored.h[rows])
    terms = zip(
        ("**A**", "minus **B**", "plus **C**", "gives"), (*digits.x[rows], result), strict=True
    )
    show.download(beside(show.tiles(*terms)), "arithmetic")


WALKS: dict[str, Callable[[], None]] = {
    "Grid": partial(figure_9, "x"),
    "Dimensions": dimensions,
    "Rotation": rotation,
    "Interpolation": interpolation,
    "Arithmetic": arithmetic,
    "View 2 grid": partial(figure_9, "y"),
}
WALKS[choice("Walk", list(WALKS), "walk", hide_label=True)]()
warm_up()
