"""A visitor's own digit. It stays in that visitor's session, and in memory."""

import base64

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.charts import show
from pages.components.mount import mount
from pages.shell import cache, claims, uploads
from pages.shell.controls import draw_again
from pages.shell.models import Explored, load_libraries
from pages.shell.uploads import Reading
from pages.shell.words import PRIVATE, SHARED, as_text
from vcca_core.arrays import Array
from vcca_core.datasets.views import Digits
from vcca_core.reports.variants import CAPTION, variants
from vcca_core.runs.folder import Run

_SAMPLE = 1


def what_happens(run: Run) -> str:
    if not run.config.recipe.model.has_private:
        return f"The model finds its {SHARED}, and an SVM reads the digit from that."
    text = f"The model keeps its {SHARED} and makes up new {PRIVATE}, for other handwriting."
    if claims.holds(run, run.dataset.factors[0], "h_x"):
        text += " This model's h_x also holds part of the digit, so some may become other digits."
    return text


def columns() -> list[DeltaGenerator]:
    """One to bring a digit in, and one to present it."""
    return list(st.columns([3, 7], gap="medium"))


def sketchpad() -> Reading | None:
    """The digit on the pad. The drawing outlives the pad, which is gone on other pages."""
    state = st.session_state

    def keep() -> None:
        state.drawing = state.sketchpad.get("png") or ""
        content = base64.b64decode(state.drawing)
        state.drawn = uploads.attempt(_read, content) if content else None

    mount("sketchpad", "sketchpad", {"png": state.get("drawing")}, on_png_change=keep)
    drawn: Reading | None = state.get("drawn")
    return drawn


def photo(live: bool) -> Reading | None:
    """The digit in an uploaded file or, if `live`, before the camera."""
    inbox = uploads.inbox(_read)
    if live:
        return inbox.reading(st.camera_input("Hold up a digit"))
    label = "A photo, scan or drawing. On a phone you can take one now."
    return inbox.reading(st.file_uploader(label, key="photo"))


def _read(content: bytes) -> Array:
    load_libraries()
    from vcca_core.readers.digit.image_file import require_lean

    require_lean(content)
    return Digits().read(content)


def present(explored: Explored, brought: Reading | None) -> Array | None:
    """Show the digit, or a sample until there is one, or why there is none. Returns its pixels."""
    with st.container(horizontal=True, gap="medium", key="from_photo_verdict"):
        if isinstance(brought, str):
            st.warning(as_text(brought), icon=":material/image_not_supported:")
            return None
        digit = cache.rows(explored.model.run).pairs.x[[_SAMPLE]] if brought is None else brought
        whose = "A sample" if brought is None else "Your digit"
        with st.container(horizontal=True, vertical_alignment="bottom", width=240, key="verdict"):
            show.strip(Digits(), f"{whose}, as the model saw it", digit, tile=150)
            st.metric("The SVM on z reads", explored.model.verdict(digit), width="content")
        with st.container(width=420, gap="xsmall"):
            _variants(explored, digit)
    return digit


def _variants(explored: Explored, digit: Array) -> None:
    model = explored.model
    if not model.sizes["h_x"]:
        name = model.run.config.recipe.model.label
        st.info(f"{name} has no private variables to vary. Choose another model for variants.")
        return
    st.markdown(f"The same {SHARED} with 30 random {PRIVATE}:")
    place, buttons = st.container(), st.container(horizontal=True)
    with buttons:
        picture = variants(model, Digits(), digit, draw_again("New styles", "styles"))
        show.download("variants", [(CAPTION, picture)])
    with place:
        show.picture(picture, "Thirty variants of the digit", width=420)
