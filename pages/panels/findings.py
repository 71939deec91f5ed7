"""The answer of a run on data of unknown relation, and its scores beside the baselines."""

import json

import streamlit as st

from pages.charts import show
from pages.shell.words import as_text
from vcca_core.reports.findings import score_table
from vcca_core.runs.assessments import assessment_of
from vcca_core.runs.folder import Run


def verdict(run: Run) -> None:
    found = assessment_of(run)
    (st.info if found.related else st.warning)(as_text(" ".join(found.answer)))


def baselines(run: Run) -> None:
    if run.dataset.known_to_be_related:
        return
    st.subheader("Beside the baselines", anchor=False)
    verdict(run)
    found = assessment_of(run)
    show.table(*score_table(found))
    st.caption(
        f"Scores on the same {found.scored_rows:,} held-out rows; higher is better. Features are "
        "of view 1 unless they say otherwise."
        + (" Brackets hold 95% intervals." if found.folds else "")
    )
    if trials := sorted(run.search(), key=lambda trial: -trial["score"]):
        st.subheader("The search", anchor=False)
        rows = ([json.dumps(trial["settings"]), f"{trial['score']:.3f}"] for trial in trials)
        show.table(["Settings, the chosen first", "On the tuning split"], rows)
