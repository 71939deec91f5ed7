"""What is read from runs once and shared by all visitors. Nothing that they bring is kept here."""

from functools import cache
from typing import Any

import streamlit as st

from pages.shell.rows import Rows
from vcca_core.arrays import Array
from vcca_core.datasets.base import DataSet
from vcca_core.runs.catalog import shipped_runs
from vcca_core.runs.folder import RESULTS, Run

BY_RUN: dict[Any, Any] = {Run: lambda run: run.identity}


@cache
def shipped() -> dict[str, Run]:
    return {run.name: run for run in shipped_runs()}


def rows(run: Run) -> Rows:
    return _rows(run.dataset.identity, run.dataset)


@st.cache_resource(show_spinner=False, hash_funcs=BY_RUN, max_entries=64)
def results(run: Run) -> dict[str, Array]:
    return run.arrays(RESULTS)


@st.cache_resource(show_spinner=False, hash_funcs=BY_RUN, max_entries=128)
def scores(run: Run) -> dict[str, float]:
    return run.scores()


def maps(run: Run) -> dict[str, Array]:
    """By the name of their latent. One that has no dimensions has no map."""
    found = results(run)
    return {name: found[f"map_{name}"] for name in ("z", "h_x") if f"map_{name}" in found}


@st.cache_resource(show_spinner=False, max_entries=6)
def _rows(identity: str, _dataset: DataSet) -> Rows:
    return Rows(_dataset, _dataset.shown())
