"""What a page may need of a run, and the one way to say that the run lacks it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from pages.shell.words import as_text, run_name
from vcca_core.datasets.views import Digits, Images, Sounds
from vcca_core.runs.folder import Run, RunError


@dataclass(frozen=True)
class Need:
    is_met: Callable[[Run], object]
    lack: str  # follows the run's name


FINISHED = Need(lambda run: run.finished, "has not finished training")
ROWS = Need(lambda run: run.dataset.shown_splits, "was saved from Python, and keeps no rows")
WEIGHTS = Need(lambda run: run.has_weights, "keeps its results only, and no weights")
IMAGES = Need(lambda run: isinstance(run.dataset.views[0], Images), "has no pictures as view 1")
IMAGES_2 = Need(lambda run: isinstance(run.dataset.views[1], Images), "has no pictures as view 2")
DIGITS = Need(lambda run: isinstance(run.dataset.views[0], Digits), "has no digits as view 1")
DIGITS_2 = Need(lambda run: isinstance(run.dataset.views[1], Digits), "has no digits as view 2")
SOUNDS = Need(lambda run: isinstance(run.dataset.views[0], Sounds), "has no sounds as view 1")
DECODER = Need(lambda run: run.config.recipe.model.decodes, "has no decoder")
VIEW_2 = Need(lambda run: not run.config.recipe.model.one_view, "has no view 2")
PRIVATE = Need(lambda run: run.config.recipe.model.has_private, "has no private variables")
ANGLE = Need(lambda run: run.dataset.first_factor("angle"), "has no known angles")
EXPERIMENT = Need(lambda run: run.dataset.shared_factors is not None, "is not of the Lab")

RESULTS = (FINISHED, ROWS)
MODEL = (*RESULTS, WEIGHTS)


def meets(run: Run, *needs: Need) -> bool:
    try:
        return all(need.is_met(run) for need in needs)
    except RunError:
        return False


def require(run: Run, *needs: Need) -> None:
    """End the page, saying why, unless the run has what it needs."""
    with run_errors():
        for need in needs:
            if not need.is_met(run):
                raise RunError(f"{run_name(run)} {need.lack}, so this cannot be shown.")


@contextmanager
def run_errors() -> Iterator[None]:
    try:
        yield
    except RunError as error:
        st.info(f"{as_text(str(error))} Choose another model above.")
        st.stop()
