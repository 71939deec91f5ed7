"""Figure 9, and other walks through the latent spaces."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from pages.charts import show
from pages.shell import cache, claims, models, needs
from pages.shell.controls import choice, draw_again, in_url, row, slider
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, PRIVATE_Y, SHARED
from vcca_core.analysis import traversals
from vcca_core.arrays import VIEWS
from vcca_core.reports.colours import SHARED_COLOUR
from vcca_core.reports.pictures import inputs_and_grid, sheet

STRONGEST = 8  # dimensions, shown before the rest are asked for

run = frame("Traversals", *needs.MODEL, needs.IMAGES, needs.DECODER)
rows = cache.rows(run)
x, images, noun = rows.pairs.x, rows.images(), rows.dataset.noun
strip = partial(show.strip, images)


def figure_9(index: int) -> None:
    explored = models.explore(run, needs.PRIVATE, needs.IMAGES_2 if index else needs.IMAGES)
    left, right = st.columns(2, gap="medium")
    with right:
        layout = (
            f"Each row keeps the {SHARED} of the {noun} at its left. Each column is one random "
            f"{PRIVATE_Y if index else PRIVATE}."
        )
        st.markdown(f"{layout} Look at what stays the same along a row, and down a column.")
        with row():
            seed = draw_again("New styles", "styles")
            chosen = rows.examples(draw_again(f"Other {noun}s", "examples"))
            h = traversals.prior_samples(10, explored.model.sizes[f"h_{VIEWS[index]}"], seed)
            decode = partial(explored.model.decode, view=VIEWS[index])
            drawn = sheet(rows.images(index), traversals.grid(decode, explored.z[chosen], h))
            picture = inputs_and_grid(images, x[chosen], drawn)
            show.download("grid", [(layout, picture)], legend={"the input": SHARED_COLOUR})
        st.caption(claims.readings(run, ("z", f"h_{VIEWS[index]}")))
    with left:
        show.picture(picture, "Ten images, each redrawn in ten styles", width=540)


def dimensions() -> None:
    st.markdown(
        "One number at a time moves from -2 to 2, the strongest first. Look for a dimension that "
        f"you can name. An *unused* one is all but the same for every {noun}."
    )
    explored = models.explore(run)
    with row():
        spaces = [name for name, found in (("h_x", explored.h), ("z", explored.z)) if found.size]
        space = choice("Sweep", spaces, "space")
        which = rows.choose_class("of a", "z", 3)
        point = rows.examples(draw_again("Another example", "examples"))[which]
    z, h, decode = explored.z[[point]], explored.h[[point]], explored.model.decode
    if space == "z":
        found = traversals.sweeps(lambda zs: traversals.grid(decode, zs, h), z[0], explored.z)
    else:
        found = traversals.sweeps(partial(traversals.grid, decode, z), h[0], explored.h)
    unused = sum(sweep.unused for sweep in found)
    st.caption(f"Unused dimensions: {unused} of {len(found)}.")
    if len(found) > STRONGEST and not st.toggle("Show all", **in_url("all", (False, True))):
        found = found[:STRONGEST]
    pictures = []
    with st.grid(3, min_column_width=340):
        for sweep in found:
            mark = " :gray-badge[unused]" if sweep.unused else ""
            label = f"**{space} {sweep.dimension + 1}**: effect {sweep.effect:.2f}{mark}"
            pictures.append(strip(label, sweep.images, tile=62))
    show.download("dimensions", pictures, title="Each dimension alone, from -2 to 2")


def rotation() -> None:
    explored = models.explore(run, needs.PRIVATE, needs.ANGLE)
    st.markdown(
        f"No model was told about rotation. We used the true angles to find the direction in "
        f"{PRIVATE} that follows it best. Look at whether the {noun}s turn, and stay themselves."
    )
    with row():
        angle = slider("Angle", range(-45, 46, 5), "angle", 0, unit="°")
        chosen = rows.examples(draw_again(f"Other {noun}s", "examples"))
    h = traversals.RotationAxis.fit(explored.h, rows.angles).turned(explored.h[chosen], angle)
    turned = explored.model.decode(explored.z[chosen], h)
    pictures = [strip("View 1", x[chosen]), strip(f"Moved to {angle}° in {PRIVATE}", turned)]
    st.caption(claims.readings(run, ("z", "h_x")))
    show.download("rotation", pictures)


def interpolation() -> None:
    st.markdown(
        f"From one image to another in a straight line. Look at what changes when only {SHARED} "
        + (f"moves, and when only {PRIVATE} does." if needs.meets(run, needs.PRIVATE) else "moves.")
    )
    with row():
        first, second = rows.choose_class("From a", "z", 3), rows.choose_class("to a", "h", 7)
        seed = draw_again("Other examples", "examples")
    a, b = rows.examples(seed)[first], rows.examples(seed + 1)[second]
    explored = models.explore(run)
    z, h = (traversals.between(latents[a], latents[b], 10) for latents in (explored.z, explored.h))
    paths = {f"{SHARED} only": (z, h[[0] * 10])}
    if h.size:
        paths |= {f"{PRIVATE} only": (z[[0] * 10], h), "**Both**": (z, h)}
    left, right = st.columns([1, 4])
    with left:
        show.tiles((images, "From", x[a]), (images, "To", x[b]), tile=90)
    with right:
        drawn = [strip(name, explored.model.decode(*path), tile=72) for name, path in paths.items()]
    show.download("interpolation", drawn)


def arithmetic() -> None:
    st.markdown(
        "A and B are of one class in two styles, so A - B is a change of style. Here it is added "
        "to C's latent variables. Look at whether that gives C with the same change."
    )
    with row():
        first, second = rows.choose_class("A and B are", "z", 3), rows.choose_class("C is", "h", 7)
        seed = draw_again("Other examples", "examples")
    chosen = [rows.examples(seed + n)[which] for n, which in enumerate((first, first, second))]
    explored, signs = models.explore(run), np.array([[1, -1, 1]])
    result = explored.model.decode(signs @ explored.z[chosen], signs @ explored.h[chosen])
    labels = "**A**", "minus **B**", "plus **C**", "gives"
    terms = ((images, *term) for term in zip(labels, (*x[chosen], result), strict=True))
    show.download("arithmetic", show.tiles(*terms), 8, columns=4)


WALKS: dict[str, Callable[[], None]] = {
    "Grid": partial(figure_9, 0),
    "Dimensions": dimensions,
    "Rotation": rotation,
    "Interpolation": interpolation,
    "Arithmetic": arithmetic,
    "View 2 grid": partial(figure_9, 1),
}
opening = "Grid" if needs.meets(run, needs.PRIVATE) else "Interpolation"
WALKS[choice("Walk", list(WALKS), "walk", opening, hide_label=True)]()
warm_up()
