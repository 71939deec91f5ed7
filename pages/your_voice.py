"""Say a digit; see it written, and where it lands."""

import streamlit as st

from pages.components.linked_maps import linked_maps
from pages.panels import your_voice
from pages.panels.remap import stored_maps
from pages.shell import cache, models, needs
from pages.shell.controls import choice
from pages.shell.frame import fitting_run, frame
from pages.shell.navigation import link
from pages.shell.warm_up import warm_up
from pages.shell.words import SHARED
from vcca_core.analysis.maps import place
from vcca_core.reports.colours import by_class

chosen = frame("Your voice", chooses=False)
name, run = fitting_run(chosen, *needs.MODEL, *your_voice.NEEDS)
rows = cache.rows(run)
st.markdown(
    f"Say a digit in English. A recording and a picture have only the digit as {SHARED}. "
    "Nobody else hears you, and nothing is saved."
)

left, right = st.columns([3, 7], gap="medium")
with left:
    source = choice("Source", ("Record", "Upload", "Sample"), "source", hide_label=True)
    brought = None if source == "Sample" else your_voice.recording(live=source == "Record")
    sample = your_voice.sample(rows, offered=source == "Sample")
with right:
    explored = models.explore(run).given(brought)
    z = your_voice.present(explored.model, brought, sample)

if z is not None:
    with st.container(key="from_photo_maps"):
        left, right = st.columns([2, 3], gap="medium")
        with left:
            st.subheader("Where it lands", anchor=False)
            if (points := stored_maps(run).get("z")) is not None:
                spot = {"z": place(z, explored.z, points)}
                linked_maps(rows, {"z": points}, by_class(rows.labels, rows.classes), yours=spot)
            link("Latent maps", "Hear the dots on Latent maps", run=name)
        with right:
            st.subheader("In your handwriting", anchor=False)
            your_voice.in_drawn_style(explored, z)
warm_up()
