"""Figures 5 and 8: each view beside the mean and standard deviation that the models give it."""

import streamlit as st

from pages.charts import show
from pages.shell import cache
from pages.shell.controls import choice, draw_again, examples, row
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from pages.shell.words import HEAT, PRIVATE, PRIVATE_Y, SHARED, as_text, run_name
from vcca_core.arrays import View
from vcca_core.reports.pictures import stacked

MAX_STD = 0.5

run = frame("Reconstructions")
lead = st.container()
with row():
    view: View = "y" if choice("Redraw", ("View 2", "View 1"), "view") == "View 2" else "x"
    rows = examples(draw_again("Other digits", "examples"))
lead.markdown(
    f"From {SHARED} alone, VCCA can only draw a typical digit. With {PRIVATE_Y} a model also draws "
    "this handwriting, and is sure (dark) along the stroke but unsure in the noise."
    if view == "y"
    else f"VCCA must fit the tilt of view 1 into {SHARED}; the others have {PRIVATE} for it. "
    "Pixels are Bernoulli here, so a model is unsure (bright) at the edges of the stroke."
)

inputs = getattr(cache.test_digits(), view)[rows]
left, right = st.columns(2, vertical_alignment="bottom")
with left:
    pictures = [show.strip(f"**View {1 if view == 'x' else 2}**", inputs)]
with right:
    show.colour_scale(HEAT, "0", "standard deviation", str(MAX_STD))
papers = [cache.shipped()[name] for name in ("vcca", "vcca-private")]
for shown in dict.fromkeys([*papers, run]):
    if view == "y" and shown.config.recipe.model.one_view:
        cache.lacks(shown, "view 2")
    explored, name = cache.explored(shown), as_text(run_name(shown))
    latents = explored.z[rows], explored.model.private(inputs, view)
    left, right = st.columns(2)
    with left:
        pictures.append(show.strip(f"**{name}**: mean", explored.model.decode(*latents, view)))
    with right:
        stds = explored.model.decode_std(*latents, view) / MAX_STD
        pictures.append(show.strip(f"**{name}**: standard deviation", stds, HEAT))
show.download(stacked(pictures), "reconstructions")
warm_up()
