"""The start page: a tour in six steps, each with one thing to try."""

from functools import partial

import numpy as np
import streamlit as st

from pages.charts import show
from pages.charts.diagram import diagram
from pages.panels import your_digit
from pages.shell import cache, claims, models, needs
from pages.shell.controls import choice, draw_again, formula, row, slider, steps
from pages.shell.frame import frame
from pages.shell.navigation import link
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, PRIVATE_Y, SHARED
from vcca_core.analysis.traversals import grid
from vcca_core.datasets.noisy_mnist import rotated

EQUATION_3 = (
    r"\mathbb{E}[\log p(x \mid z)] \\&+ \mathbb{E}[\log p(y \mid z)] \\"
    r"&- \mathrm{KL}(q(z \mid x) \,\|\, p(z))"
)
EQUATION_10 = (
    r"\mathbb{E}[\log p(x \mid z, h_x)] \\&+ \mathbb{E}[\log p(y \mid z, h_y)] \\"
    r"&- \mathrm{KL}(q(z \mid x) \,\|\, p(z)) \\&- \mathrm{KL}(q(h_x \mid x) \,\|\, p(h_x)) \\"
    r"&- \mathrm{KL}(q(h_y \mid y) \,\|\, p(h_y))"
)

run = frame("Start", *needs.MODEL, needs.DIGITS, needs.ANGLE, title="VCCA Explorer")
shown = cache.rows(run)
digits, images = shown.pairs, shown.images()
strip = partial(show.strip, images)
which, tilt = shown.factor("class"), shown.factor("angle")


def expect(ideal: str) -> str:
    """What to look for, and how far this model is from it."""
    if shortfalls := claims.shortfalls(run, which, tilt):
        return f"Ideally {ideal}. **This model gets only part of the way**: {shortfalls}."
    return f"Look at how {ideal}."


def without(latent: str) -> str:
    """What the redrawn views lose when a latent is set to zero."""
    if latent == "z":
        knowing = [name for name in ("h_x", "h_y") if claims.holds(run, which, name)]
        if knowing:
            return f"The digit may still show, since it has leaked into {' and '.join(knowing)}."
        if claims.holds(run, which, "h_x") is None:
            return "Nothing else is passed on, so every pair is redrawn alike."
        return "View 1 loses its digit, since h_x hardly knows it."
    if latent == "h_y":
        return "View 2 is now drawn from view 1 alone, so it loses its own handwriting."
    if claims.holds(run, tilt, "z"):
        return "View 1 keeps some of its tilt, since that has leaked into z."
    return "View 1 loses its tilt, since z hardly knows it."


def two_views() -> None:
    st.markdown(
        f"Each column is one digit seen twice, in different handwriting. What the two views have "
        f"in common is {SHARED}: which digit it is. What view 1 keeps to itself, such as its tilt "
        f"and stroke, is {PRIVATE}. A model learns from such pairs alone, and never sees a label."
    )
    rows = shown.examples(draw_again("Try other pairs", "examples"))
    strip("**View 1**: turned by up to 45°", digits.x[rows])
    strip("**View 2**: another image of that digit, under noise", digits.y[rows])


def the_model() -> None:
    settings = run.config.recipe.model
    st.markdown(
        "The model squeezes images into a few numbers, then redraws them. Here both views are "
        f"redrawn from the {SHARED} of view 1. "
        + (
            f"Only view 1 also gets {PRIVATE}, and only view 2 {PRIVATE_Y}."
            if settings.has_private
            else "This model has no private variables, so z must carry all that is redrawn."
        )
    )
    model = models.explore(run, needs.VIEW_2, needs.DECODER).model
    names = [name for name, size in model.sizes.items() if size]
    left, right = st.columns([3, 2], gap="medium")
    with right:
        off = choice("Try switching one off", ["none", *names], "off")
        seed = draw_again("Another pair", "examples")
        if off != "none":
            st.markdown(without(off))
        st.caption(f"Measured on test digits. {claims.readings(run)}")
    pair = digits[shown.examples(seed)[[(seed + 1) * 3 % 10]]]  # every digit has its turn
    found = {
        "z": model.shared(pair.x),
        "h_x": model.private(pair.x),
        "h_y": model.private(pair.y, "y"),
    }
    z, h_x, h_y = (values * (name != off) for name, values in found.items())
    again = {"x again": model.decode(z, h_x), "y again": model.decode(z, h_y, "y")}
    with left:
        diagram(images, {"x": pair.x, "y": pair.y, **again}, names, off)
    number, terms = (10, EQUATION_10) if settings.has_private else (3, EQUATION_3)
    other_loss = f"This model learnt by another loss. It is {settings.description}."
    with right:
        formula(
            f"The paper's objective (equation {number})",
            rf"\begin{{aligned}}\log p(x, y) \ge{{}}& {terms}\end{{aligned}}",
            note="" if settings.is_bound else other_loss,
        )


def shared() -> None:
    leak = "also holds some" if claims.holds(run, tilt, "z") else "holds next to none"
    st.markdown(
        f"Ten images of one digit, redrawn from {SHARED} alone. The more alike they come out, the "
        f"less z holds besides the digit. This model's z {leak} of the tilt. "
        f"{claims.reading(run, tilt, ('z',))} Compare the models above."
    )
    digit = shown.choose_class("Try another digit", "z", 3)
    rows = np.flatnonzero(shown.labels == digit)[:10]
    strip("View 1", digits.x[rows])
    explored = models.explore(run, needs.DECODER)
    strip(f"From {SHARED} alone", explored.model.decode(explored.z[rows], 0 * explored.h[rows]))


def private() -> None:
    needs.require(run, needs.PRIVATE)
    st.markdown(
        f"Ten digits are redrawn with the {PRIVATE} of a single 7. "
        + expect("they all turn with the 7, and stay the digits that they are")
    )
    angle = slider("Try turning the 7", range(-45, 46, 5), "angle", 30, unit="°")
    rows, first = shown.examples(0), np.flatnonzero(shown.labels == 7)[0]
    turned = rotated(images.show(digits.x[first])[None, ..., 0], angle - shown.angles[[first]])
    seven = turned.clip(0, 1).reshape(1, -1)
    strip("The 7", seven)
    explored = models.explore(run)
    styled = grid(explored.model.decode, explored.z[rows], explored.model.private(seven))
    strip(f"Their own {SHARED}, and the 7's {PRIVATE}", styled[:, 0])


def swap() -> None:
    needs.require(run, needs.PRIVATE)
    st.markdown(
        f"Take {SHARED} from one image and {PRIVATE} from another. "
        + expect("the result is the first digit, with the tilt and stroke of the second")
    )
    with row():
        first = shown.choose_class("Try z from", "z", 3)
        second = shown.choose_class("and h_x from", "h", 7)
        seed = draw_again("Other handwriting", "examples")
    a, b = shown.examples(seed)[[first]], shown.examples(seed + 1)[[second]]
    explored = models.explore(run)
    show.tiles(
        (images, ":blue[**z**] from", digits.x[a]),
        (images, ":orange[**h_x**] from", digits.x[b]),
        (images, "give", explored.model.decode(explored.z[a], explored.h[b])),
    )


def your_own() -> None:
    st.markdown(f"Try drawing a digit. {your_digit.what_happens(run)}")
    left, right = your_digit.columns()
    with left:
        brought = your_digit.sketchpad()
    with right:
        your_digit.present(models.explore(run).given(brought), brought)


def where_next() -> None:
    st.markdown("**That is the tour.** Go on to", width="content")
    link("Latent maps", "Maps of z and h_x")
    link("Your digit", "A photo of your digit")
    link("From CCA to VCCA", "The ideas behind it")
    link("Your data", "Your own tables")


steps(
    {
        "Two views": two_views,
        "The model": the_model,
        "Shared": shared,
        "Private": private,
        "The swap": swap,
        "Your own": your_own,
    },
    where_next,
)
warm_up()
