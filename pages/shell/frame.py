"""What surrounds every page: navigation, the choice of model, a title and what to look for."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from pages.shell import access, cache
from pages.shell.navigation import PAGES, link
from pages.shell.words import FEATURED, as_text, provenance, run_name
from vcca_core.runs.catalog import DEFAULT_RUN, user_runs
from vcca_core.runs.folder import Run, RunError
from vcca_core.serving import visitor_url

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text('utf-8')}</style>"


def frame(
    page: str,
    title: str | None = None,
    *,
    unfinished: bool = False,
    own: bool = False,
    chooses: bool = True,
) -> Run:
    """Draw the top of a page and return the chosen run, which the URL holds.

    A page says whether it can show `unfinished` runs, and runs on the host's `own` tables.
    """
    st.set_page_config(f"{page} · VCCA Explorer", "🔀", layout="wide")
    access.harden_server()
    with st.container(key="unseen_setup"):
        st.html(_STYLE)
        access.admit()

    visible = visible_runs()
    runs = {
        name: run
        for name, run in visible.items()
        if (unfinished or run.finished) and (own or not run.config.tables)
    }
    asked = st.query_params.get("run", DEFAULT_RUN)
    chosen = asked if asked in runs else DEFAULT_RUN
    with st.container(horizontal=True, gap="xxsmall", key="navigation"):
        for name in PAGES:
            with st.container(width="content", key="here" if name == page else None):
                link(name, run=asked if asked in visible else chosen)
        if access.is_host() and access.on_network():
            _invitation()

    if not chooses:
        st.title(title or page, anchor=False)
        st.space("xxsmall")
        return runs[chosen]
    with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
        st.title(title or page, anchor=False, width="content")
        with st.container(horizontal=True, width="content", gap="xsmall", key="models"):
            _run_picker(runs, chosen)
    note = "" if asked == chosen else " The run in the link is unknown here, or not finished."
    if asked in visible and visible[asked].config.tables and not own:
        note = f" This page draws digits, so it cannot show {as_text(asked)}."
    st.caption(_description(runs[chosen]) + note)
    return runs[chosen]


def visible_runs() -> dict[str, Run]:
    """Runs on noisy MNIST and, for the host alone, runs on the host's own tables."""
    shipped = cache.shipped()
    own = (
        run
        for run in user_runs()
        if run.config.dataset == "noisy-mnist" or (run.config.tables and access.is_host())
    )
    featured = {name: shipped[name] for name in FEATURED}
    return featured | {r.name + " (yours)" * (r.name in shipped): r for r in own} | shipped


def choose_run(name: str) -> None:
    st.query_params["run"] = name


def _run_picker(runs: dict[str, Run], chosen: str) -> None:
    st.session_state.model = chosen
    st.segmented_control(
        "Model",
        list(dict.fromkeys([*FEATURED, chosen])),
        format_func=lambda name: FEATURED.get(name) or as_text(name),
        key="model",
        required=True,
        on_change=lambda: choose_run(st.session_state.model),
        label_visibility="collapsed",
        wrap=True,
        size="large",
    )
    st.menu_button(
        "More",
        [name for name in runs if name not in FEATURED],
        format_func=as_text,
        key="more_runs",
        on_click=lambda: choose_run(st.session_state.more_runs),
    )


def _description(run: Run) -> str:
    text = f"**{as_text(run_name(run))}** is {provenance(run)}."
    with suppress(RunError, KeyError):
        text += f" A linear SVM on its z misreads {run.scores()['test_error']:.2%} of test digits."
    return text


def _invitation() -> None:
    import segno

    url = visitor_url(st.get_option("server.port"))
    with st.popover("Invite", icon=":material/qr_code:", type="tertiary"):
        st.image(segno.make(url).png_data_uri(scale=4), width=320, alt=f"QR code of {url}")
        st.subheader(url.removeprefix("http://"), anchor=False)
