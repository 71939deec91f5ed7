"""A run as it trains, or as it ended: its state, its clusters, its grid and its curves."""

from typing import Any

import streamlit as st

from pages.charts import curves, show
from pages.shell import access, cache
from pages.shell.words import PRIVATE, SHARED, as_text, run_name
from vcca_core.analysis.history import with_bound
from vcca_core.reports.pictures import inputs_and_grid
from vcca_core.runs import jobs
from vcca_core.runs.folder import PREVIEW, Run, RunError
from vcca_core.runs.status import Status, request_stop, status

_IN_FOCUS = ("chosen", "compared")
_TERMS = {
    "log_p_x": "log p(view 1)",
    "log_p_y": "log p(view 2)",
    "kl_z": "KL of z",
    "kl_h_x": "KL of h_x",
    "kl_h_y": "KL of h_y",
}


def watch(runs: dict[str, Run], terms: bool) -> None:
    """`runs` maps roles in `curves.LINES` to runs. Redraws itself while one of them trains."""
    running = _running(runs)
    period = (1 if access.is_host() else 4) if running else None

    @st.fragment(run_every=period)
    def panel() -> None:
        if _running(runs) != running:
            st.rerun()
        with cache.run_errors():
            state(runs["chosen"], status(runs["chosen"]))
            if not (recipe := runs["chosen"].config.recipe).schedule:
                st.info(f"{recipe.model.label} is solved in one go, so it has no curves.")
            pair = {role: run for role, run in runs.items() if role in _IN_FOCUS}
            for role, run in pair.items():
                _preview(run, role, titled=len(pair) > 1)
            rows = tuple(len(run.history()) for run in runs.values())
            charts = _charts(runs, rows, terms)
        with st.grid(2, min_column_width=340):
            for key, figure in charts.items():
                curves.draw(figure, key)

    panel()


def _running(runs: dict[str, Run]) -> bool:
    return any(status(run).state == "running" for run in runs.values())


def state(run: Run, now: Status) -> None:
    """Progress and Stop, or why the run ended early and Resume."""
    if now.state == "finished":
        return
    history, schedule, done = run.history(), run.config.recipe.schedule, ""
    if schedule:
        limit = "at most " * bool(schedule.patience) + str(schedule.epochs)
        done = f"epoch {history[-1]['epoch'] if history else 0:.4g} of {limit}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if now.state == "running":
            st.progress(now.progress, f"{now.message}: {done}".rstrip(": "))
            if access.is_host():
                st.button("Stop", icon=":material/stop:", on_click=request_stop, args=(run,))
            return
        cause = f"Training failed: {as_text(now.message)}" if now.state == "failed" else "Stopped."
        st.warning(f"{cause} The run is saved{f' at {done}' if done else ''}.")
        if access.is_host() and st.button("Resume", icon=":material/resume:"):
            try:
                with st.spinner("Starting"):
                    jobs.resume(run)
                st.rerun()
            except RunError as error:
                st.error(as_text(str(error)))


def _preview(run: Run, role: str, titled: bool) -> None:
    if titled:
        st.subheader(as_text(run_name(run)), anchor=False)
    if not (run.path / PREVIEW).is_file():
        return
    clusters, grid = _glimpse(run, (run.path / PREVIEW).stat().st_mtime_ns)
    left, right = st.columns(2)
    with left:
        what = "Tuning rows" if run.config.tables else "1,000 tuning digits"
        st.markdown(f"{what} in the two main directions of {SHARED}")
        curves.draw(clusters, f"clusters_{role}")
    if grid is None:
        return
    with right:
        private = run.config.recipe.model.has_private
        st.markdown(f"Rows share {SHARED}" + (f", columns share {PRIVATE}" if private else ""))
        show.picture(grid, "Ten digits, each redrawn in ten styles", width=410)


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=16)
def _glimpse(run: Run, written: int) -> tuple[Any, Any]:
    preview, grid = run.arrays(PREVIEW), None
    if "grid" in preview:
        grid = inputs_and_grid(preview["inputs"] / 255, preview["grid"] / 255)
    return curves.cluster_chart(preview, legend=not run.config.tables), grid


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=16)
def _charts(runs: dict[str, Run], rows: tuple[int, ...], terms: bool) -> dict[str, Any]:
    lines = [
        curves.Curve(run_name(run), role, with_bound(run.history())) for role, run in runs.items()
    ]
    losses = [
        c for c in lines if c.role in _IN_FOCUS and not runs[c.role].config.recipe.model.is_bound
    ]
    chart, log = curves.history_chart, {"type": "log", "dtick": "D2", "tickformat": "~g"}
    charts = {
        "svm": chart(lines, "svm_accuracy", "Linear SVM accuracy on z", tickformat=".0%"),
        "bound": chart(lines, "bound", "Bound, in nats (higher is better)"),
        "x": chart(lines, "orthogonality_x", "Overlap of z and h_x (equation 15)", **log),
        "y": chart(lines, "orthogonality_y", "Overlap of z and h_y (equation 15)", **log),
        "loss": chart(losses, "loss", "Loss (not a bound)"),
    }
    if terms:
        charts |= {key: chart(lines, key, f"{title}, in nats") for key, title in _TERMS.items()}
    return {key: figure for key, figure in charts.items() if figure}
