"""A run as it trains, or as it ended: its state, its clusters, its grid and its curves."""

import math
from functools import partial

import numpy as np
import streamlit as st
from PIL import Image

from pages.charts import curves, show
from pages.charts.clusters import Clusters
from pages.shell import access, cache, needs
from pages.shell.words import PRIVATE, SHARED, as_text, run_name
from vcca_core.analysis.history import with_bound
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.views import Images
from vcca_core.reports.export import to_csv
from vcca_core.reports.pictures import inputs_and_grid, sheet
from vcca_core.runs import jobs
from vcca_core.runs.folder import PREVIEW, Run, RunError
from vcca_core.runs.status import STOPPING, Status, request_stop, status
from vcca_core.training.schedule import Schedule

_IN_FOCUS = ("chosen", "compared")
_TERMS = {
    "log_p_x": "log p(view 1), in nats",
    "log_p_y": "log p(view 2), in nats",
    "mismatch": "Mismatch of the two views' z, in nats",
    "kl_z": "KL of z, in nats",
    "kl_h_x": "KL of h_x, in nats",
    "kl_h_y": "KL of h_y, in nats",
    "correlation": "Correlation of the two views' z",
}


def watch(run: Run) -> None:
    """Its state and its pictures, which redraw themselves while it trains."""
    before = status(run).state

    @st.fragment(run_every=_period(run))
    def panel() -> None:
        if (now := status(run)).state != before:
            st.rerun()
        with needs.run_errors():
            state(run, now)
            _preview(run, "chosen")

    panel()


def watch_curves(runs: dict[str, Run], terms: bool) -> None:
    """`runs` maps roles in `curves.LINES` to runs. The one compared with shows its pictures too."""

    @st.fragment(run_every=_period(*runs.values()))
    def panel() -> None:
        chosen = runs["chosen"]
        with needs.run_errors():
            if compared := runs.get("compared"):
                _preview(compared, "compared")
            if not (recipe := chosen.config.recipe).schedule:
                st.info(f"{recipe.model.label} is solved in one go, so it has no curves.")
            elif chosen.finished and not chosen.history():
                st.info("This run keeps no history of its training, so it has no curves.")
            rows = tuple(len(run.history()) for run in runs.values())
            charts = _charts(runs, rows, terms)
        with st.grid(2, min_column_width=340):
            for title, chart in charts.items():
                st.image(chart, width=520, alt=title)
        if charts:
            show.download_file("Download its history (CSV)", partial(_csv, chosen), "history.csv")

    panel()


def _period(*runs: Run) -> int | None:
    """Seconds between redrawings. Visitors are many, so they wait longer."""
    if all(status(run).state != "running" for run in runs):
        return None
    return 1 if access.is_host() else 4


def state(run: Run, now: Status) -> None:
    """Progress and Stop, or why the run ended early and Resume."""
    if now.state == "finished":
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if now.state == "running":
            st.progress(now.progress, _doing(run, now))
            if access.is_host():
                st.button(
                    "Stop",
                    icon=":material/stop:",
                    on_click=request_stop,
                    args=(run,),
                    disabled=now.message == STOPPING,
                )
            return
        cause = f"Training failed: {as_text(now.message)}" if now.state == "failed" else "Stopped."
        st.warning(f"{cause} {_saved(run)}")
        if access.is_host() and st.button("Resume", icon=":material/resume:"):
            try:
                with st.spinner("Starting"):
                    jobs.resume(run, st.session_state.get("device", "auto"))
                st.rerun()
            except RunError as error:
                st.error(as_text(str(error)))


def _doing(run: Run, now: Status) -> str:
    schedule = run.config.recipe.schedule
    if now.message != "Training" or not schedule:
        return now.message
    return f"Training: {_epoch(now.progress * schedule.epochs, schedule)}"


def _saved(run: Run) -> str:
    history, schedule = run.history(), run.config.recipe.schedule
    if not (history and schedule):
        return "The run is saved with its settings, but nothing learnt."
    done = history[-1]["epoch"]
    return f"The run is saved {'after' if done.is_integer() else 'in'} {_epoch(done, schedule)}."


def _epoch(done: float, schedule: Schedule) -> str:
    """The epoch that is under way, or has just ended, when so many are `done`."""
    limit = f"at most {schedule.epochs}" if schedule.patience else schedule.epochs
    return f"epoch {max(1, math.ceil(round(done, 6)))} of {limit}"


def _preview(run: Run, role: str) -> None:
    if not (run.path / PREVIEW).is_file():
        return
    if role == "compared":
        st.subheader(as_text(run_name(run)), anchor=False)
    clusters, grid = _glimpse(run, (run.path / PREVIEW).stat().st_mtime_ns)
    left, right = st.columns(2, gap="medium")
    with left, st.container(gap="xxsmall"):
        st.markdown(f"The tuning split in the two main directions of {SHARED}")
        clusters.draw("compared-clusters" if role == "compared" else "clusters")
    if grid is None:
        return
    with right, st.container(gap="xxsmall"):
        private = run.config.recipe.model.has_private
        columns = f", each column one {PRIVATE}" if private else ""
        st.markdown(f"Each row has one {SHARED}{columns}")
        show.picture(grid, "Ten images, each redrawn in ten styles", width=365)


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=16)
def _glimpse(run: Run, written: int) -> tuple[Clusters, Image.Image | None]:
    preview, grid = run.arrays(PREVIEW), None
    if "grid" in preview and isinstance(view := run.dataset.views[0], Images):
        grid = inputs_and_grid(view, preview["inputs"] / 255, sheet(view, preview["grid"] / 255))
    return Clusters.of(preview, _coloured_by(run)), grid


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=16)
def _coloured_by(run: Run) -> Factor | None:
    return next((f for f in run.dataset.factors if f.kind == "class" and f.is_scored), None)


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=16)
def _charts(runs: dict[str, Run], rows: tuple[int, ...], terms: bool) -> dict[str, str]:
    lines = [
        curves.Curve(run_name(run), role, with_bound(run.history())) for role, run in runs.items()
    ]
    losses = [
        c for c in lines if c.role in _IN_FOCUS and not runs[c.role].config.recipe.model.is_bound
    ]
    untuned = [c for c in lines if c.history and "loss" not in c.history[0]]
    wanted = [
        (lines, "svm_accuracy", "Linear SVM accuracy on z"),
        (lines, "bound", "Bound, in nats (higher is better)"),
        (lines, "orthogonality_x", "Overlap of z and h_x (equation 15)"),
        (lines, "orthogonality_y", "Overlap of z and h_y (equation 15)"),
        (losses, "loss", "Loss (not a bound)"),
        (untuned, "training_loss", "Loss on the training rows"),
        *((lines, key, title) for key, title in _TERMS.items() if terms),
    ]
    charts = {
        title: curves.history_chart(
            shown, key, title, is_log="orthogonality" in key, is_share="accuracy" in key
        )
        for shown, key, title in wanted
    }
    return {title: chart for title, chart in charts.items() if chart}


def _csv(run: Run) -> bytes:
    history = with_bound(run.history())
    names = dict.fromkeys(["epoch", *(name for row in history for name in row)])
    return to_csv({name: np.array([row.get(name, np.nan) for row in history]) for name in names})
