"""What a run on the host's own tables found: the verdict, the baselines, and each column."""

import html
import json
from collections.abc import Mapping

import numpy as np
import streamlit as st

from pages.charts import show
from pages.shell import cache
from pages.shell.words import SHARED, as_text
from vcca_core.reports.export import to_csv
from vcca_core.reports.pictures import PRIVATE_COLOUR, SHARED_COLOUR
from vcca_core.runs.folder import Run
from vcca_core.runs.own.report import Explained, Findings, explained_columns, findings

_SHOWN = 12  # columns of each view, of each kind


def verdict(run: Run) -> None:
    found = _findings(run)
    (st.info if found.shares else st.warning)("  \n".join(map(as_text, found.verdict)))


def compare(run: Run, runs: Mapping[str, Run]) -> None:
    st.markdown(f"Is {SHARED} worth having? Look at whether it beats raw inputs, PCA and CCA.")
    verdict(run)
    found = _findings(run)
    table = dict(found.table)
    for name, other in runs.items():
        if other != run and other.finished and _same_split(other, run):
            features, scores = next(iter(_findings(other).table.items()))
            table[f"{features} ({name})"] = scores
    rows = ([name, *("" if s is None else f"{s:.3f}" for s in row)] for name, row in table.items())
    show.table(["Features", *found.headings], rows)
    st.caption(
        f"Each score is a linear model's, on the same {found.held_out:,} test rows; higher is "
        "better. Features are of view 1 unless they say otherwise. The last column is retrieval: "
        "how often a row's own partner is among its best matches."
    )
    with cache.run_errors():
        trials = run.search()
    if trials:
        st.subheader("The search", anchor=False)
        trials.sort(key=lambda trial: -trial["score"])
        rows = ([json.dumps(trial["settings"]), f"{trial['score']:.3f}"] for trial in trials)
        show.table(["Settings, the chosen first", "On the tuning split"], rows)


def columns(run: Run) -> None:
    st.subheader("What explains each column", anchor=False)
    with cache.run_errors():
        views = explained_columns(run)
    if not views:
        st.info(f"{run.config.recipe.model.label} has no decoder, so it cannot redraw a column.")
        return
    st.markdown(
        f"How much of a column's variance, on test rows, is redrawn from {SHARED} alone, and how "
        "much more with the view's own :orange[**private**] variables."
    )
    with st.grid(2, min_column_width=340, gap="medium"):
        for number, explained in views.items():
            with st.container(gap="xsmall"):
                _bars(number, run.config.own.files[number - 1], explained)


def _bars(number: int, file: str, explained: Explained) -> None:
    lead = np.argsort(explained.private - explained.shared, kind="stable")
    some = len(lead) > 2 * _SHOWN
    lines = (
        f"<span>{html.escape(explained.columns[place])}</span><div>"
        f'<i style="width: {explained.shared[place]:.1%}; background: {SHARED_COLOUR}"></i>'
        f'<i style="width: {explained.private[place]:.1%}; background: {PRIVATE_COLOUR}"></i></div>'
        f"<span>{explained.shared[place]:.0%} + {explained.private[place]:.0%}</span>"
        for place in ([*lead[:_SHOWN], *lead[-_SHOWN:]] if some else lead)
    )
    extent = f": the {_SHOWN} most shared and most private of {len(lead):,}" * some
    st.markdown(f"**View {number}**, {as_text(file)}{extent}")
    st.html(f'<div class="bars">{"".join(lines)}</div>')
    table = {"column": explained.columns, "shared": explained.shared, "private": explained.private}
    show.download_file("Download all columns (CSV)", lambda: to_csv(table), f"view-{number}.csv")


def _findings(run: Run) -> Findings:
    with cache.run_errors():
        return findings(cache.own_rows(run))


def _same_split(first: Run, second: Run) -> bool:
    def key(run: Run) -> object:
        tables = run.config.tables
        # Files of the same name may hold other values, which the raw inputs' score would betray.
        return tables and (tables.model_dump(exclude={"grid"}), _findings(run).table["Raw inputs"])

    return key(first) == key(second)
