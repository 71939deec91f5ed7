"""Two tables about the same samples: what was understood, a fit, and what they share."""

from collections.abc import Callable

import streamlit as st

from pages.panels import live_run, table_form
from pages.panels.latent_maps import latent_maps
from pages.panels.new_rows import new_rows
from pages.panels.table_report import table_report
from pages.shell import access, needs
from pages.shell.controls import choice, row
from pages.shell.frame import choose_run, frame, visible_runs
from pages.shell.navigation import link
from pages.shell.warm_up import warm_up
from pages.shell.words import SHARED, as_text, provenance
from vcca_core.runs import jobs
from vcca_core.runs.folder import Run
from vcca_core.runs.status import status

PARTS: dict[str, Callable[[Run], object]] = {
    "Report": table_report,
    "Maps": latent_maps,
    "New rows": new_rows,
}

frame("Your data", chooses=False)


def bring() -> None:
    st.markdown(
        f"Bring two tables with a row for each sample, and see what is {SHARED} and what is "
        ":orange[**private**] to each. The files stay on this machine."
    )
    try:
        tables = table_form.tables()
        if not tables:
            return
        plan = table_form.plan(tables)
        with st.container(border=True):
            st.markdown(
                "**What was understood**\n"
                + "".join(f"\n- {as_text(line)}" for line in plan.understood())
            )
        if st.button("Fit", type="primary", icon=":material/play_arrow:"):
            with st.spinner("Starting"):
                choose_run(jobs.start_planned(plan).name)
            st.rerun()
    except (ValueError, OSError, MemoryError) as error:
        st.error(as_text(str(error)))


def follow(run: Run) -> None:
    st.markdown(f"**{as_text(run.name)}** is {provenance(run)}.")
    with row():
        part = choice("Show", list(PARTS), "part", hide_label=True) if run.finished else None
        st.button("Fit other tables", on_click=st.query_params.clear)
        if run.config.recipe.schedule:
            link("Training", "Its curves")
        if part and any(f.classes and not f.is_feature for f in run.dataset.factors):
            link("Live SVM", "Classify with it")
    if part:
        with needs.run_errors():
            PARTS[part](run)
        return
    before = status(run).state

    @st.fragment(run_every=0.5 if before == "running" else None)
    def progress() -> None:
        if (now := status(run)).state != before:
            st.rerun()
        with needs.run_errors():
            live_run.state(run, now)

    progress()


chosen = visible_runs().get(st.query_params.get("run", ""))
if not access.is_host():
    st.info(f"This page fits a model to your own two tables. {access.HOST_ONLY}")
elif chosen and chosen.config.data and not chosen.dataset.known_to_be_related:
    follow(chosen)
else:
    bring()
warm_up()
