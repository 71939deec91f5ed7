"""Draw, upload or photograph a digit; see what the model makes of it and where it lands."""

import streamlit as st

from pages.components.linked_maps import linked_maps
from pages.panels import your_digit
from pages.panels.remap import stored_maps
from pages.shell import access, cache, models, needs
from pages.shell.controls import choice
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from vcca_core.analysis.maps import place
from vcca_core.reports.colours import by_class

run = frame("Your digit", *needs.MODEL, needs.DIGITS)
st.markdown(
    f"Bring one digit. {your_digit.what_happens(run)} Nobody else sees it, and it is not saved."
)

left, right = your_digit.columns()
with left:
    source = choice("Source", ("Draw", "Upload", "Camera"), "source", hide_label=True)
    if source == "Draw":
        brought = your_digit.sketchpad()
    else:
        # Browsers keep the live camera from plain HTTP, but a phone's file picker offers it.
        secure = access.is_secure()
        if source == "Camera" and not secure:
            st.caption("Browsers give a page the live camera only over HTTPS or on localhost.")
        brought = your_digit.photo(live=source == "Camera" and secure)
with right:
    explored = models.explore(run).given(brought)
    digit = your_digit.present(explored, brought)

if digit is not None:
    maps, model = stored_maps(run), explored.model
    spaces = {"z": (model.shared(digit), explored.z), "h_x": (model.private(digit), explored.h)}
    spots = {name: place(*spaces[name], coordinates) for name, coordinates in maps.items()}
    with st.container(key="from_photo_maps"):
        st.subheader("Where it lands", anchor=False)
        rows = cache.rows(run)
        if maps:
            linked_maps(rows, maps, by_class(rows.labels, rows.classes), yours=spots)
warm_up()
