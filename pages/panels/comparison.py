"""Runs side by side, from their stored results alone."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Literal

import streamlit as st
from PIL import Image

from pages.charts import show
from pages.shell import cache
from pages.shell.words import NO_Z, as_text, duration, method_name
from vcca_core.datasets.factors import Factor
from vcca_core.models.registry import find_method
from vcca_core.reports.colours import Colouring, by_factor, by_number
from vcca_core.reports.scatter import scatter
from vcca_core.reports.scores import GROUPS, Measure, OwnTask, differences, measures, ranked
from vcca_core.runs.folder import Run

_POINTS = 2000


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=16)
def ranking(runs: Sequence[Run]) -> tuple[list[str], list[Sequence[str]], list[Run]]:
    """The headings and rows of a table, with variants under their method; and its runs."""
    dataset = cache.rows(runs[0]).dataset
    shown, published = measures(dataset, runs), dataset.published_errors
    if not shown:
        return [], [], list(runs)
    rows: list[Sequence[str]] = []
    order = []
    for group, methods in ranked(runs, shown[0].key).items():
        rows.append(show.Section(group.capitalize(), GROUPS[group]))
        for method, variants in methods.items():
            purpose = variants[0].config.recipe.model.purpose
            if len(variants) > 1:
                rows.append([f"{method}\n{purpose}"])
            for run in variants:
                label = ", ".join([method_name(run), *differences(run, variants)[:3]])
                caveat = run.config.recipe.model.caveat
                if len(variants) > 1:
                    label = f"\t{label.removeprefix(method).lstrip(', ') or 'the usual'}\n{caveat}"
                else:
                    label += f"\n{purpose} {caveat}".rstrip()
                rows.append([label, *_cells(run, shown, published)])
            order += variants
    headings = [measure.heading for measure in shown]
    if published:
        headings.insert(1, "The paper's")
    return ["Method", *headings, "Training", "Run"], rows, order


def _cells(run: Run, shown: Sequence[Measure], published: Mapping[str, float]) -> list[str]:
    scores, recipe = run.scores(), run.config.recipe.name
    cells = [measure.text(scores) for measure in shown]
    if "one_versus_one_error" in scores:
        cells[0] += f" (one versus one: {scores['one_versus_one_error']:.1%})"
    if published:
        cells.insert(1, f"{published[recipe]:.1%}" if recipe in published else "")
    seconds = [duration(row["seconds"]) for row in run.history()[-1:]]
    return [*cells, "".join(seconds), run.name]


def own_task_table(tasks: Sequence[OwnTask]) -> None:
    rows: list[Sequence[str]] = []
    for (method, data), found in groupby(tasks, lambda task: (task.method, task.data)):
        model = find_method(method).settings()
        rows.append(show.Section(f"{model.label}, on {data}", model.purpose))
        rows += (
            [task.task, f"{task.score:.3f}", f"{task.baseline_score:.3f}", task.baseline]
            for task in found
        )
    show.table(["Task", "Score", "The baseline's", "Baseline"], rows)


def overlap_table(runs: Mapping[Run, str]) -> None:
    rows = []
    for run, label in runs.items():
        last, scores, factor = run.history()[-1], run.scores(), run.dataset.factors[0].name
        overlaps = [f"{last[f'orthogonality_{view}']:.4f}" for view in "xy"]
        leak = scores[f"{factor}_from_h_x"]
        rows.append([label, *overlaps, f"{leak:.0%}", f"{scores['test_error']:.2%}"])
    show.table(["", "Overlap with h_x", "With h_y", "Class from h_x", "Error on z"], rows)


def maps(runs: Mapping[Run, str], columns: Literal[3, 4]) -> None:
    mapped = {run: label for run, label in runs.items() if "z" in cache.maps(run)}
    for run in runs.keys() - mapped.keys():
        st.info(f"{as_text(run.name)} has no map. {NO_Z}")
    if not mapped:
        return
    first = next(iter(mapped))
    rows, (factor, colours) = cache.rows(first), _colours(first)
    shown = measures(rows.dataset, mapped)[:1]
    pictures = [
        (
            ": ".join([f"**{as_text(label)}**", *(m.text(run.scores()) for m in shown)]),
            small_map(run),
        )
        for run, label in mapped.items()
    ]
    count = min(len(cache.maps(first)["z"]), _POINTS)
    caption = f"Each map shows z for {count:,} {rows.noun}s, coloured by {factor.title}."
    for measure in shown:
        caption += f" The number beside its name is {measure.meaning}."
    show.legend(list(colours.key.values()), colours.key)
    show.gallery(pictures, columns)
    st.caption(as_text(caption))
    show.download("maps", pictures, 1, columns=columns, title=caption, legend=colours.key)


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=128)
def small_map(run: Run) -> Image.Image:
    points, (_, colours) = cache.maps(run)["z"][:_POINTS], _colours(run)
    return scatter(points, colours.shades[: len(points)], colours.palette)


def _colours(run: Run) -> tuple[Factor, Colouring]:
    rows = cache.rows(run)
    for factor in rows.dataset.factors:
        return factor, by_factor(factor, rows.pairs.factors[factor.name])
    view = rows.dataset.views[0]
    return Factor(view.measures()[0], "number"), by_number(view.measure(0, rows.pairs.x))
