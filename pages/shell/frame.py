"""What surrounds every page: navigation, the choice of model, a title and what to look for."""

from contextlib import suppress
from functools import cache as once
from pathlib import Path

import streamlit as st

from pages.shell import access, cache, needs
from pages.shell.navigation import top_bar
from pages.shell.words import FEATURED, as_text, provenance, run_name
from vcca_core.runs.catalog import DEFAULT_RUN, user_runs
from vcca_core.runs.folder import Run, RunError
from vcca_core.serving import visitor_url

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text('utf-8')}</style>"


def frame(page: str, *needed: needs.Need, title: str | None = None, chooses: bool = True) -> Run:
    """Draw the top of a page and return the chosen run, which the URL holds.

    Only runs that have what is `needed` are offered. With any other, the page ends here.
    """
    st.set_page_config(f"{page} · VCCA Explorer", "🔀", layout="wide")
    access.harden_server()
    with st.container(key="unseen_setup"):
        st.html(_STYLE)
        access.admit()

    runs, asked = visible_runs(), st.query_params.get("run", DEFAULT_RUN)
    chosen = asked if asked in runs else DEFAULT_RUN
    run = runs[chosen]
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom", key="navigation"):
        top_bar(page, chosen)
        if access.is_host() and access.on_network():
            _invitation()

    if not chooses:
        st.title(title or page, anchor=False)
        st.space("xxsmall")
        return run
    with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
        st.title(title or page, anchor=False, width="content")
        with st.container(horizontal=True, width="content", gap="xsmall", key="models"):
            _run_picker(list(_suitable(runs, needed)), chosen)
    with needs.run_errors():
        note = "" if asked == chosen else " The run in the link is unknown here."
        st.caption(_description(run) + note)
        needs.require(run, *needed)
        if needs.ROWS in needed:  # now, so that no page meets a damaged file half way down
            cache.results(run)
            cache.scores(run)
            _ = cache.rows(run).described
    return run


def fitting_run(chosen: Run, *needed: needs.Need) -> tuple[str, Run]:
    """For a page that few runs suit: the chosen run if it does, and else a shipped one."""
    runs = _suitable(visible_runs(), needed)
    if not runs:
        needs.require(chosen, *needed)
    name = min(runs, key=lambda name: (runs[name].path != chosen.path, name not in cache.shipped()))
    st.caption(_description(runs[name]))
    return name, runs[name]


def visible_runs() -> dict[str, Run]:
    """The shipped runs and the user's. Only the host sees those on private data."""
    shipped = cache.shipped()
    own = (run for run in user_runs() if access.is_host() or not run.dataset.is_private)
    featured = {name: shipped[name] for name in FEATURED}
    return featured | {r.name + " (yours)" * (r.name in shipped): r for r in own} | shipped


def choose_run(name: str) -> None:
    st.query_params["run"] = name


def _suitable(runs: dict[str, Run], needed: tuple[needs.Need, ...]) -> dict[str, Run]:
    shipped = cache.shipped()
    return {
        name: run
        for name, run in runs.items()
        if (_shipped_meets(name, needed) if name in shipped else needs.meets(run, *needed))
    }


@once
def _shipped_meets(name: str, needed: tuple[needs.Need, ...]) -> bool:
    return needs.meets(cache.shipped()[name], *needed)


def _run_picker(offered: list[str], chosen: str) -> None:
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
    if more := [name for name in offered if name not in FEATURED]:
        st.menu_button(
            "More",
            more,
            format_func=as_text,
            key="more_runs",
            on_click=lambda: choose_run(st.session_state.more_runs),
        )


def _description(run: Run) -> str:
    text = f"**{as_text(run_name(run))}** is {provenance(run)}."
    with suppress(RunError, KeyError):
        error = cache.scores(run)["test_error"]
        text += f" A linear SVM on its z misreads {error:.2%} of test {run.dataset.noun}s."
    return text


def _invitation() -> None:
    import segno

    url = visitor_url(st.get_option("server.port"))
    with st.popover("Invite", icon=":material/qr_code:", type="tertiary"):
        st.image(segno.make(url).png_data_uri(scale=4), width=320, alt=f"QR code of {url}")
        st.subheader(url.removeprefix("http://"), anchor=False)
