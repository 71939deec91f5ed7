"""Figures 5 and 8: a view beside the mean and standard deviation that a model gives it."""

import streamlit as st

from pages.charts import show
from pages.shell import cache, models, needs
from pages.shell.controls import choice, draw_again, row
from pages.shell.frame import frame, visible_runs
from pages.shell.warm_up import warm_up
from pages.shell.words import FEATURED, PRIVATE, PRIVATE_Y, SHARED, as_text, run_name
from vcca_core.arrays import VIEWS
from vcca_core.reports.colours import HEAT
from vcca_core.reports.posters import Labelled
from vcca_core.runs.folder import Run

MAX_STD = 0.5

run = frame("Reconstructions", *needs.MODEL, needs.IMAGES, needs.DECODER)
rows, lead = cache.rows(run), st.container()
others = {
    FEATURED[name]: other
    for name, other in visible_runs().items()
    if name in FEATURED and other != run and other.dataset.identity == run.dataset.identity
}
with row():
    has_both = needs.meets(run, needs.VIEW_2, needs.IMAGES_2)
    index = int(has_both and choice("Redraw", ("View 2", "View 1"), "view") == "View 2")
    beside = choice("Compare with", ["Nothing", *others], "beside") if others else "Nothing"
    chosen = rows.examples(draw_again(f"Other {rows.dataset.noun}s", "examples"))
view, images, inputs = VIEWS[index], rows.images(index), rows.pairs.views[index][chosen]
own = (
    f" and its own {PRIVATE_Y if index else PRIVATE}"
    if needs.meets(run, needs.PRIVATE)
    else " alone"
)
lead.markdown(
    f"The model redraws view {index + 1} from view 1's {SHARED}{own}. The mean is its best guess; "
    "look at what it keeps and what it loses. The standard deviation says how unsure it is."
)


def redraw(shown: Run, tile: int) -> list[Labelled]:
    explored, name = models.explore(shown), as_text(run_name(shown))
    latents = explored.z[chosen], explored.model.private(inputs, view)
    means = explored.model.decode(*latents, view)
    stds = explored.model.decode_std(*latents, view) / MAX_STD
    fixed = ", which this model does not learn" if stds.min() == stds.max() else ""
    unsure = images.show(stds).mean(-1).reshape(len(stds), -1)
    return [
        show.strip(images, f"**{name}**: mean", means, tile=tile),
        show.strip(images.in_grey, f"**{name}**: standard deviation{fixed}", unsure, HEAT, tile),
    ]


compared = [run, others[beside]] if beside in others else [run]
pictures = []
for shown, column in zip(compared, st.columns(len(compared)), strict=True):
    with column:
        first = show.strip(images, f"**View {index + 1}**", inputs, tile=96)
        pictures += redraw(shown, tile=96)
with row():
    show.colour_scale(HEAT, "0", "standard deviation", str(MAX_STD))
    key = {"standard deviation 0": HEAT[0], f"{MAX_STD / 2}": HEAT[2], f"{MAX_STD}": HEAT[-1]}
    show.download("reconstructions", [first, *pictures], legend=key)
warm_up()
