"""Loading a run's model, and the slow libraries that it needs, once for all visitors."""

import gc
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st

from pages.shell import cache, needs
from vcca_core.arrays import Array
from vcca_core.runs.folder import Run

if TYPE_CHECKING:
    from vcca_core.runs.loaded import LoadedModel


@dataclass(frozen=True)
class Explored:
    """A model, with its latents of the rows that pages show."""

    model: LoadedModel  # it remembers its answers
    z: Array
    h: Array  # h_x
    plain: LoadedModel

    def given(self, brought: object) -> Explored:
        """Nothing is remembered of what a visitor has brought. None stands for a sample."""
        return self if brought is None else replace(self, model=self.plain)


@st.cache_resource(show_spinner=False)
def load_libraries() -> None:
    """The slow imports, in one thread at a time: two that race can see half a module."""
    import torch

    # Streamlit imports pandas when it likes, and scikit-learn uses it if it is there at all.
    for name in ("pandas", "vcca_core.runs.loaded", "vcca_core.readers.digit.ink", "sklearn.svm"):
        import_module(name)
    torch.set_num_threads(1)  # visitors run side by side, and each asks for little
    gc.freeze()


def explore(run: Run, *needed: needs.Need) -> Explored:
    """If the run lacks what is `needed`, the page ends by saying so."""
    needs.require(run, *needed)
    with needs.run_errors(), st.spinner("Loading the model"):
        return load(run)


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=8)
def load(run: Run) -> Explored:
    load_libraries()
    from pages.shell.remembering import RememberingModel
    from vcca_core.runs.loaded import LoadedModel

    model = LoadedModel(run)
    return Explored(
        RememberingModel(run, model.model), *model.latents(cache.rows(run).pairs.x), model
    )
