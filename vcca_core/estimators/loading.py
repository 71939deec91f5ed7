"""Estimators by name: a new one for a method, or a fitted one from a run folder."""

from os import PathLike
from typing import Any

# Importing an estimator's module makes its class known.
from vcca_core.estimators import (  # noqa: F401
    cca,
    deep,
    factors,
    joint,
    lab,
    labelled,
    one_view,
    order_embeddings,
    vcca,
    vcca_cross,
)
from vcca_core.estimators.base import CLASSES, TwoViewEstimator
from vcca_core.models.registry import find_method
from vcca_core.runs.catalog import DEFAULT_RUN, find_run


def estimator(method: str, **parameters: Any) -> TwoViewEstimator:
    """An unfitted estimator for a name that `vcca fit --method` takes, such as "xrmb"."""
    found = find_method(method)
    given = {name: value for name, value in found.given.items() if name != "method"}
    return _class_of(found.family)(**(given | parameters))


def load(run: str | PathLike[str] = DEFAULT_RUN) -> TwoViewEstimator:
    """A trained model, from the path of a run folder or the name of a shipped run or your own."""
    found = find_run(run)
    return _class_of(found.config.recipe.model.method).from_run(found)


def _class_of(method: str) -> type[TwoViewEstimator]:
    """A method that has no class of its own gets a plain one."""
    return CLASSES.get(method) or type("Estimator", (TwoViewEstimator,), {"method": method})
