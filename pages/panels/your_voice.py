"""A visitor's own word. It stays in that visitor's session, and in memory."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from pages.charts import show
from pages.panels.your_digit import sketchpad
from pages.shell import access, cache, needs, uploads
from pages.shell.controls import draw_again
from pages.shell.models import Explored, load_libraries
from pages.shell.rows import Rows
from pages.shell.uploads import Reading
from pages.shell.words import PRIVATE_Y, SHARED, as_text
from vcca_core.arrays import Array
from vcca_core.datasets.views import Digits, Sounds
from vcca_core.readers.speech import read_word, to_spectrogram
from vcca_core.reports.colours import HEAT
from vcca_core.reports.variants import in_styles

if TYPE_CHECKING:
    from vcca_core.runs.loaded import LoadedModel

NEEDS = (needs.SOUNDS, needs.DIGITS_2, needs.DECODER, needs.PRIVATE)
_SAMPLE_CLASS, _SAMPLE_STYLE = 7, 3


def recording(live: bool) -> Reading | None:
    """The word in an uploaded file or, if `live` and the browser allows it, at the microphone."""
    inbox = uploads.inbox(_read)
    if live and access.is_secure():
        return inbox.reading(st.audio_input("Press, say one digit, and press again."))
    if live:
        st.info(
            "Your browser withholds the microphone from a page on plain HTTP. "
            "Upload a recording instead, or choose Sample.",
            icon=":material/mic_off:",
        )
    label = "One digit, in a WAV, FLAC, OGG or MP3 file of up to 30 seconds."
    return inbox.reading(st.file_uploader(label, key="photo"))


def _read(content: bytes) -> Array:
    load_libraries()
    return read_word(content)


def sample(rows: Rows, offered: bool) -> Array:
    """One of the data set's words. If it is `offered`, the visitor chooses it and hears it."""
    if not offered:
        return rows.dataset.recording(rows.examples(0)[_SAMPLE_CLASS % len(rows.classes)])
    digit = rows.choose_class("Digit", "said", _SAMPLE_CLASS)
    word = rows.dataset.recording(rows.examples(draw_again("Another recording", "take"))[digit])
    show.sound(word, autoplay=True)
    return word


def present(model: LoadedModel, brought: Reading | None, stand_in: Array) -> Array | None:
    """Show the word, or a sample until there is one, or why there is none. Returns its z."""
    with st.container(horizontal=True, gap="medium", key="from_photo_verdict"):
        if isinstance(brought, str):
            st.warning(as_text(brought), icon=":material/mic_off:")
            return None
        heard = to_spectrogram(stand_in if brought is None else brought).reshape(1, -1)
        z, usual = model.shared(heard), np.zeros((1, model.sizes["h_y"]))
        with st.container(width=320, gap="xsmall", key="verdict"):
            with st.container(horizontal=True, gap="xsmall", wrap=False):
                whose = "a sample" if brought is None else "you"
                show.strip(Sounds(), f"It heard {whose}", heard, HEAT, tile=150)
                show.strip(Digits(), "and writes", model.decode(z, usual, "y"), tile=150)
            st.caption("In what it heard, time runs to the right and higher tones lie higher.")
            st.metric("The SVM on z reads", model.verdict(heard), width="content")
            if brought is not None:
                show.sound(brought)
        with st.container(width=400, gap="xsmall"):
            st.markdown(f"The same {SHARED} with 30 random {PRIVATE_Y}:")
            place, buttons = st.container(), st.container(horizontal=True)
            with buttons:
                picture = in_styles(model, Digits(), z, draw_again("New styles", "styles"), "y")
                show.download("handwritings", [("A spoken digit in 30 handwritings", picture)])
            with place:
                show.picture(picture, "The digit in thirty handwritings", width=400)
    return z


def in_drawn_style(explored: Explored, z: Array) -> None:
    """The style of the digit on the pad, or of a sample until there is one, with the voice's z."""
    rows = cache.rows(explored.model.run)
    st.markdown(f"Draw any digit. Its style, {PRIVATE_Y}, is held, and the voice picks the digit.")
    with st.container(horizontal=True):
        with st.container(width=260):
            drawn = sketchpad()
        if isinstance(drawn, str):
            st.warning(as_text(drawn), icon=":material/image_not_supported:")
            return
        digit = rows.pairs.y[rows.examples(0)[[_SAMPLE_STYLE]]] if drawn is None else drawn
        model = explored.given(drawn).model
        style = model.private(digit, "y")
        with st.container(horizontal=True, gap="xsmall", width="content", key="styled"):
            show.strip(Digits(), "A sample style" if drawn is None else "Your style", digit)
            show.strip(Digits(), "and the voice", model.decode(z, style, "y"))
    others = explored.z[rows.examples(0)]
    written = model.decode(others, style.repeat(len(others), 0), "y")
    show.strip(Digits(), "A recording of each digit, in that style", written, tile=56)
