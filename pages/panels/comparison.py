"""Shipped runs side by side, from their stored results alone."""

from collections.abc import Mapping, Sequence

import streamlit as st
from PIL import Image

from pages.charts import show
from pages.shell import cache
from pages.shell.words import DIGIT_COLOURS, as_text, duration, method_name
from vcca_core.reports.paper import TABLE_1
from vcca_core.reports.pictures import beside, stacked
from vcca_core.reports.scatter import scatter
from vcca_core.runs.folder import Run

_POINTS = 2000


def error_table(names: Sequence[str], chosen: Run) -> None:
    runs = [cache.shipped()[name] for name in names]
    with cache.run_errors():
        rows = [_error_row(run) for run in dict.fromkeys([*runs, chosen])]
    show.table(["Method", "Our error", "The paper's", "Training", "Recipe"], rows, bars=1)


def overlap_table(names: Mapping[str, str]) -> None:
    rows = []
    for run, label in _shipped(names).items():
        last, scores = run.history()[-1], run.scores()
        overlaps = [f"{last[f'orthogonality_{view}']:.4f}" for view in "xy"]
        rows.append(
            [label, *overlaps, f"{scores['digit_from_h_x']:.0%}", f"{scores['test_error']:.2%}"]
        )
    show.table(["", "Overlap with h_x", "With h_y", "Digit from h_x", "Error on z"], rows)


def maps(names: Mapping[str, str | None], columns: int) -> None:
    pictures = {
        f"**{as_text(label)}**: {run.scores()['test_error']:.1%}": small_map(run)
        for run, label in _shipped(names).items()
    }
    show.legend(DIGIT_COLOURS, "0123456789")
    show.gallery(pictures, columns)
    st.caption(f"{_POINTS:,} test digits in each map, and the SVM's error on all 10,000.")
    drawn = list(pictures.values())
    show.download(
        lambda: stacked(
            [beside(drawn[at : at + columns]) for at in range(0, len(drawn), columns)], 8
        ),
        "maps",
        scale=1,
    )


def _shipped(names: Mapping[str, str | None]) -> dict[Run, str]:
    runs = {cache.shipped()[name]: label for name, label in names.items()}
    return {run: label or method_name(run) for run, label in runs.items()}


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=64)
def _error_row(run: Run) -> list[str]:
    scores, history, recipe = run.scores(), run.history(), run.config.recipe.name
    error = f"{scores['test_error']:.2%}"
    if "one_versus_one_error" in scores:
        error += f" (one versus one: {scores['one_versus_one_error']:.1%})"
    theirs = f"{TABLE_1[recipe]:.1%}" if recipe in TABLE_1 else ""
    name = method_name(run) if run in cache.shipped().values() else f"Your {run.name}"
    return [name, error, theirs, duration(history[-1]["seconds"]) if history else "", recipe]


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN)
def small_map(run: Run) -> Image.Image:
    points = cache.results(run)["map_z"][:_POINTS]
    return scatter(points, cache.test_digits().labels[: len(points)], DIGIT_COLOURS)
