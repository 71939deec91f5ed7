"""What a run on data of unknown relation found: the verdict, the baselines, and each column."""

import html
import json

import numpy as np
import streamlit as st

from pages.charts import show
from pages.shell import needs
from pages.shell.words import SHARED, as_text
from vcca_core.reports.colours import PRIVATE_COLOUR, SHARED_COLOUR
from vcca_core.reports.export import to_csv
from vcca_core.reports.findings import Explained, explained_columns, findings
from vcca_core.runs.folder import Run

_SHOWN = 12  # columns of each view, of each kind


def verdict(run: Run) -> None:
    found = findings(run)
    (st.info if found.shares else st.warning)("  \n".join(map(as_text, found.verdict)))


def baselines(run: Run) -> None:
    if run.dataset.known_to_be_related:
        return
    st.subheader("Beside the baselines", anchor=False)
    verdict(run)
    found = findings(run)
    table = found.table
    rows = ([name, *("" if s is None else f"{s:.3f}" for s in row)] for name, row in table.items())
    show.table(["Features", *found.headings], rows)
    st.caption(
        f"Each score is a linear model's, on the same {found.held_out:,} test rows; higher is "
        "better. Features are of view 1 unless they say otherwise. The last column is retrieval: "
        "how often a row's own partner is among its best matches."
    )
    with needs.run_errors():
        trials = run.search()
    if trials:
        st.subheader("The search", anchor=False)
        trials.sort(key=lambda trial: -trial["score"])
        rows = ([json.dumps(trial["settings"]), f"{trial['score']:.3f}"] for trial in trials)
        show.table(["Settings, the chosen first", "On the tuning split"], rows)


def columns(run: Run) -> None:
    st.subheader("What explains each column", anchor=False)
    with needs.run_errors():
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
                _bars(number, explained)


def _bars(number: int, explained: Explained) -> None:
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
    st.markdown(f"**View {number}**{extent}")
    st.html(f'<div class="bars">{"".join(lines)}</div>')
    table = {"column": explained.columns, "shared": explained.shared, "private": explained.private}
    show.download_file("Download all columns (CSV)", lambda: to_csv(table), f"view-{number}.csv")
