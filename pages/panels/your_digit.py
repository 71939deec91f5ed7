"""A visitor's own digit. It stays in that visitor's session, and in memory."""

import base64
import threading

import streamlit as st

from pages.charts import show
from pages.components.mount import mount
from pages.shell.cache import Explored, test_digits
from pages.shell.controls import draw_again
from pages.shell.words import PRIVATE, SHARED, as_text
from vcca_core.arrays import Array

_SAMPLE = 1
_reading = threading.Semaphore(2)  # a large photo takes hundreds of megabytes while it is read


def sketchpad() -> bytes | None:
    """The drawing as a PNG, sent each time the pen lifts."""
    drawing = mount("sketchpad", "sketchpad", {}, on_png_change=lambda: None).get("png")
    return base64.b64decode(drawing) if drawing else None


def present(explored: Explored, content: bytes | None) -> Array | None:
    """Show the digit in an image file, or a sample until there is one. Returns its pixels."""
    digit = test_digits().x[[_SAMPLE]] if content is None else _read(content)
    if digit is not None:
        _verdict_and_variants(explored, digit, "A sample" if content is None else "Your digit")
    return digit


def _read(content: bytes) -> Array | None:
    """The digit as a row of pixels; or None, having said why not."""
    from vcca_core.readers.digit import read_digit

    if st.session_state.get("last_image") != content:
        try:
            with _reading, st.spinner("Looking for the digit"):
                st.session_state.last_digit = read_digit(content).reshape(1, -1)
        except ValueError as error:
            st.warning(as_text(str(error)), icon=":material/image_not_supported:")
            return None
        st.session_state.last_image = content
    digit: Array = st.session_state.last_digit
    return digit


def _verdict_and_variants(explored: Explored, digit: Array, whose: str) -> None:
    model = explored.model
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=230):
            show.strip(f"{whose}, as the model saw it", digit, tile=112)
        st.metric("The SVM on z reads", model.verdict(digit))
    if not model.sizes["h_x"]:
        name = model.run.config.recipe.model.label
        st.info(f"{name} has no private variables to vary. Choose another model for variants.")
        return
    st.markdown(f"The same {SHARED} with 30 random {PRIVATE}:")
    place, buttons = st.container(), st.container(horizontal=True)
    with buttons:
        variants = model.variants(digit, draw_again("New styles", "styles"))
        show.download(variants, "variants")
    with place:
        show.picture(variants, "Thirty variants of the digit", width=430)
