"""Figure 6: t-SNE maps of z and h_x, linked point by point."""

from functools import partial

import numpy as np
import streamlit as st

from pages.charts import show
from pages.components.linked_maps import COLOURINGS, colouring, linked_maps
from pages.panels import own_maps
from pages.panels.remap import PERPLEXITIES, maps_at
from pages.shell import cache
from pages.shell.controls import choice, number_in_url, row
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, SHARED
from vcca_core.analysis.maps import PERPLEXITY, nearest
from vcca_core.reports.export import to_csv

run = frame("Latent maps", own=True)
if run.config.tables:
    own_maps.page(run)
    st.stop()
digits, predictions = cache.test_digits(), cache.results(run)["predictions"]
count = run.config.recipe.map_points
st.markdown(
    f"Each dot is one of {count:,} test digits. Look for {SHARED} sorting them by digit and "
    f"{PRIVATE} sorting them by rotation."
)

with row():
    colour = choice("Colour by", COLOURINGS, "colour")
    marks = choice("Show", ("Dots", "Images"), "marks")
    perplexity = choice("Perplexity", PERPLEXITIES, "perplexity", PERPLEXITY)
with st.container():
    maps = maps_at(run, perplexity)
    if "h_x" not in maps:
        st.info(f"{run.config.recipe.model.label} has no private variables, so there is one map.")
point = number_in_url("point", limit=count)
linked_maps(maps, colouring(colour, predictions), images=marks == "Images", chosen=point)
st.caption(
    "t-SNE keeps near neighbours near. The size of a cluster and the distance between two "
    "clusters mean nothing."
)

st.subheader(f"Test digit {point}", anchor=False)
st.markdown(
    f"A {digits.labels[point]}, turned by {digits.angles[point]:.0f}°, which the SVM reads as "
    f"{predictions[point]}. Click or tap a dot to choose another."
)
table = {"row": np.arange(len(digits)), "digit": digits.labels, "angle": digits.angles}
downloads = {
    "map coordinates": {k: v[:count] for k, v in table.items()}
    | {f"map_{k}": v for k, v in maps.items()}
}
views = [("View 1", digits.x[point]), ("View 2", digits.y[point])]
if run.has_weights:
    explored = cache.explored(run, needs_decoder=False)
    if run.config.recipe.model.decodes:
        views.append(("Redrawn", explored.model.decode(explored.z[[point]], explored.h[[point]])))
    show.tiles(*views, tile=140)
    for name, latents in ((SHARED, explored.z), (PRIVATE, explored.h)):
        if latents.size:
            neighbours = nearest(latents, latents[point], 11)[1:]
            show.strip(f"Its nearest neighbours in {name}", digits.x[neighbours])
    downloads["latents"] = table | {"z": explored.z, "h_x": explored.h}
else:
    show.tiles(*views, tile=140)
    st.info("This run keeps no weights, so it cannot redraw a digit or find its neighbours.")

with row():
    for name, columns in downloads.items():
        file = f"{name.replace(' ', '-')}.csv"
        show.download_file(f"Download {name} (CSV)", partial(to_csv, columns), file)
warm_up()
