"""What is computed once and shared by every visitor. Nothing that a visitor brings is kept here."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

import streamlit as st

from pages.shell.words import as_text
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import DigitPairs, noisy_mnist
from vcca_core.reports.pictures import atlas
from vcca_core.runs.catalog import shipped_runs
from vcca_core.runs.folder import RESULTS, Run, RunError
from vcca_core.runs.own.stored import Rows

if TYPE_CHECKING:
    from vcca_core.runs.digit_model import DigitModel

ATLAS_ROW = 50  # digits; st.image would shrink a wider picture

# A folder may be deleted and trained into again, so a run is known by its birth too.
BY_RUN: dict[Any, Any] = {Run: lambda run: f"{run.path} {run.config.created}"}


@dataclass(frozen=True)
class Explored:
    """A model, with its latents of the test digits."""

    model: DigitModel
    z: Array
    h: Array  # h_x


@cache
def shipped() -> dict[str, Run]:
    return {run.name: run for run in shipped_runs()}


@st.cache_resource(show_spinner=False)
def test_digits() -> DigitPairs:
    return noisy_mnist("test")


@st.cache_resource(show_spinner=False)
def digit_atlas() -> bytes:
    return atlas(test_digits().x, ATLAS_ROW)


@st.cache_resource(show_spinner=False)
def load_libraries() -> None:
    """The slow imports, in one thread at a time: two that race can see half a module."""
    import torch

    for name in ("vcca_core.runs.digit_model", "vcca_core.readers.digit", "sklearn.svm"):
        import_module(name)
    torch.set_num_threads(1)  # visitors run side by side, and each asks for little
    gc.freeze()


def explored(run: Run, needs_private: bool = False, needs_decoder: bool = True) -> Explored:
    """The run's model. If the run lacks what the page needs, the page ends by saying so."""
    method = run.config.recipe.model
    if needs_private and not method.has_private:
        lacks(run, "private variables")
    if needs_decoder and not method.decodes:
        lacks(run, "decoder, so it cannot draw a digit")
    with run_errors(), st.spinner("Loading the model"):
        return latents(run)


def lacks(run: Run, what: str) -> NoReturn:
    st.info(
        f"{run.config.recipe.model.label} has no {what}. Choose VCCA-cross or VCCA-private above."
    )
    st.stop()


def own_rows(run: Run) -> Rows:
    with run_errors():
        return _own_rows(run)


def results(run: Run) -> dict[str, Array]:
    with run_errors():
        return _results(run)


@contextmanager
def run_errors() -> Iterator[None]:
    try:
        yield
    except RunError as error:
        st.info(f"{as_text(str(error))} Choose another model above.")
        st.stop()


@st.cache_resource(show_spinner=False, hash_funcs=BY_RUN, max_entries=8)
def latents(run: Run) -> Explored:
    load_libraries()
    from vcca_core.runs.digit_model import DigitModel

    model = DigitModel(run)
    return Explored(model, *model.latents(test_digits().x))


@st.cache_resource(show_spinner=False, hash_funcs=BY_RUN, max_entries=32)
def _results(run: Run) -> dict[str, Array]:
    found, needed = (
        run.arrays(RESULTS),
        {"sample", "x", "y", "z"} if run.config.tables else {"predictions"},
    )
    if missing := {"map_z", *needed} - found.keys():
        raise RunError(f"{RESULTS} of the run {run.name} lacks {min(missing)}.")
    return found


@st.cache_resource(show_spinner="Reading the run", hash_funcs=BY_RUN, max_entries=4)
def _own_rows(run: Run) -> Rows:
    return Rows.of(run)
