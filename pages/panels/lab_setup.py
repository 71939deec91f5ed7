"""The Lab before training: the choice, its example pairs, and a prediction."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from pages.charts import show
from pages.shell import access
from pages.shell.controls import choice, in_url, row, slider
from pages.shell.words import as_text
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.datasets.lab.experiment import FACTORS, PRESETS, Experiment
from vcca_core.readers.pictures.collection import Collection, read_pictures
from vcca_core.readers.pictures.listing import MAX_GIGABYTES, MAX_PICTURES, Place, Upload
from vcca_core.reports.lab import LATENTS
from vcca_core.reports.pictures import sheet
from vcca_core.runs.experiments import lab_dataset

EXAMPLES = 8
_PICTURES = {"Digits": "digits", "Fashion": "fashion", "Your own": "own"}
_PRESETS = ("Class shared", "Tilt shared", "Several shared", "Nothing shared")
_LEVELS, _PERCENTS = (0.0, 0.25, 0.5, 0.75, 1.0), (0, 25, 50, 75, 90, 100)
_NAMES = {"weight": "Stroke weight"}


@dataclass
class _Own:
    """Streamlit forgets an uploader's files when it is not drawn, so they are kept here."""

    place: Place | None = None
    read: dict[str, Collection | str] = field(default_factory=dict)  # by how they are paired

    def receive(self, key: str) -> None:
        given, self.read = st.session_state[key], {}
        if isinstance(given, list):
            self.place = [Upload(file.name, file.getvalue()) for file in given] or None
        else:
            self.place = Upload(given.name, given.getvalue()) if given else None


def factor_name(name: str) -> str:
    return _NAMES.get(name, name.capitalize())


def set_up(experiment: Experiment) -> None:
    """Go to the controls, set to an experiment."""
    pictures = next(label for label, name in _PICTURES.items() if name == experiment.pictures)
    chosen: dict[str, str] = {
        name: "Shared" if name in experiment.shared else "Private" for name in experiment.factors
    }
    extras = {"noise_1": experiment.noise[0], "noise_2": experiment.noise[1]}
    extras["mismatch"] = 100 * experiment.mismatch
    kept = {key: st.query_params[key] for key in ("follow", "pair_by") if key in st.query_params}
    st.query_params.from_dict(
        {"pictures": pictures, **chosen, **kept} | {k: f"{v:g}" for k, v in extras.items() if v}
    )


def choose() -> Lab | None:
    """Nothing while a person's own pictures are missing."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Ready at once:", width="content")
        for label, preset in zip(_PRESETS, PRESETS.values(), strict=True):
            st.button(label, on_click=set_up, args=(preset,))
    st.subheader("1. Choose what the two views share", anchor=False)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        offered = [label for label, name in _PICTURES.items() if name != "own" or access.is_host()]
        pictures = _PICTURES[choice("Pictures", offered, "pictures", hide_label=True)]
    with right:
        own = _own_pictures() if pictures == "own" else None
    if pictures == "own" and not own:
        return None
    with left, st.container(gap="xxsmall"):
        roles = {name: _role(name, own) for name in FACTORS}
    with right:
        examples = st.container()
        with row():
            noise = [
                slider(f"Noise in view {n}", _LEVELS, f"noise_{n}", 0.0, width=170) for n in "12"
            ]
            mismatch = slider("Mismatched pairs", _PERCENTS, "mismatch", 0, "%", 170)
    experiment = Experiment.model_validate(
        {
            "pictures": pictures,
            "shared": [name for name, role in roles.items() if role == "Shared"],
            "factors": [name for name, role in roles.items() if role != "Off"],
            "noise": noise,
            "mismatch": mismatch / 100,
        }
    )
    dataset = lab_dataset(experiment, own)
    with examples:
        example_pairs(dataset)
    return dataset


def example_pairs(dataset: Lab, width: int = 620) -> None:
    picture = sheet(dataset.views[0], np.stack(dataset.examples(EXAMPLES).views))
    with st.container(gap="xxsmall"):
        st.markdown("Each column is a pair: **view 1** above, **view 2** below.")
        show.picture(picture, "Example pairs", width=width)


def predict(dataset: Lab) -> None:
    for name in dataset.experiment.factors:
        kept = in_url(f"guess_{name}", (None, *LATENTS))
        st.segmented_control(factor_name(name), LATENTS, size="large", **kept)


def vote(dataset: Lab, mine: dict[str, str], cast: Callable[[str, str | None], None]) -> None:
    for name in dataset.experiment.factors:
        st.session_state[key := f"vote_{name}"] = mine.get(name)
        st.segmented_control(
            factor_name(name),
            LATENTS,
            key=key,
            on_change=lambda name, key: cast(name, st.session_state[key]),
            args=(name, key),
            size="large",
        )


def guesses() -> dict[str, str]:
    given = {name: st.query_params.get(f"guess_{name}", "") for name in FACTORS}
    return {name: guess for name, guess in given.items() if guess in LATENTS}


def _role(name: str, own: Collection | None) -> str:
    if own and name == "class" and len(own.views) == 2:  # the file names have decided
        return "Shared" if own.classes else "Off"
    roles = ["Shared", "Private", "Off"] if own and name != "class" else ["Shared", "Private"]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.markdown(factor_name(name), width=115)
        usual = "Shared" if name == "class" else roles[-1]
        return choice(factor_name(name), roles, name, usual, hide_label=True)


def _own_pictures() -> Collection | None:
    own: _Own = st.session_state.setdefault("own_pictures", _Own())
    with st.expander("Your pictures", expanded=own.place is None):
        st.markdown(
            "A folder for each class, or two folders of pictures paired by file name. At most "
            f"{MAX_PICTURES:,} pictures and {MAX_GIGABYTES} GB. They stay on this machine."
        )
        st.file_uploader("A zip", "zip", key="zip", on_change=own.receive, args=("zip",))
        st.file_uploader(
            "Or a folder", None, "directory", "folder", on_change=own.receive, args=("folder",)
        )
        pair_by = choice("Pair by", ("auto", "class", "name"), "pair_by")
    if own.place is None:
        return None
    if pair_by not in own.read:
        try:
            with st.spinner("Reading the pictures"):
                own.read[pair_by] = read_pictures(own.place, pair_by=pair_by)
        except ValueError as error:
            own.read[pair_by] = str(error)
    if isinstance(found := own.read[pair_by], str):
        st.error(as_text(found))
        return None
    st.caption(as_text(" ".join(found.notes)))
    return found
