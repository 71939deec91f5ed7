"""A run of the Lab as it trains and as it ended: the grid, the maps, the swap and the marks."""

import html
from collections.abc import Mapping
from dataclasses import dataclass

import streamlit as st
from PIL import Image

from pages.charts import show
from pages.panels import live_run
from pages.panels.lab_setup import factor_name
from pages.shell import access, cache, needs
from pages.shell.board import Question
from pages.shell.controls import choice
from pages.shell.words import PRIVATE, SHARED
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.reports import lab
from vcca_core.reports.colours import PRIVATE_COLOUR, SHARED_COLOUR, Colouring, by_class, by_factor
from vcca_core.reports.lab import LATENTS, Finding
from vcca_core.reports.pictures import swap_picture
from vcca_core.reports.scatter import scatter
from vcca_core.runs.folder import PREVIEW, Run
from vcca_core.runs.status import status

_WORDS = {"z": SHARED, "h_x": PRIVATE}
_COLOURS = {"z": SHARED_COLOUR, "h_x": PRIVATE_COLOUR}
_BADGES = {"right": "green", "half right": "yellow", "wrong": "red", "undecided": "gray"}


@dataclass(frozen=True)
class _Pictures:
    maps: dict[str, Image.Image]  # by latent; one that does not vary has none
    colours: Colouring
    swap: Image.Image


def watch(run: Run, dataset: Lab) -> None:
    before = status(run).state

    @st.fragment(run_every=None if before != "running" else 0.5 if access.is_host() else 2)
    def panel() -> None:
        if (now := status(run)).state != before:
            st.rerun()
        with needs.run_errors():
            live_run.state(run, now)
            scores = run.scores() if run.finished else next(reversed(run.history()), {})
            grid, maps, swap = st.columns([5, 6, 4], gap="medium")
            with grid, st.container(gap="xxsmall"):
                _grid(run, dataset, scores)
            if (run.path / PREVIEW).is_file():
                with maps, st.container(gap="xxsmall"):
                    pictures = _maps(run, dataset)
                with swap, st.container(gap="xxsmall"):
                    st.markdown("**The swap**")
                    show.picture(pictures.swap, "Pictures redrawn with each other's h_x", 300)
                    st.caption("Each tile has the z of its row and the h_x of its column.")

    panel()


def marks(run: Run, dataset: Lab, guesses: Mapping[str, str], question: Question | None) -> None:
    found = lab.findings(dataset, run.scores())
    marked = [one.mark(guesses[one.factor.name]) for one in found if one.factor.name in guesses]
    if found:
        score = f": you had {marked.count('right')} of {len(marked)} right" if marked else ""
        st.subheader(f"Why{score}", anchor=False)
    for one in found:
        name, badges = one.factor.name, ""
        if guess := guesses.get(name):
            badges += f" :{_BADGES[one.mark(guess)]}-badge[You said {guess}: {one.mark(guess)}]"
        if question and (votes := question.tally(name)):
            badges += f" :gray-badge[Votes: {votes['z']} for z, {votes['h_x']} for h_x]"
        st.markdown(f"**{factor_name(name)}.**{badges} {one.why}")


def tally(question: Question) -> None:
    count = len(question.votes)
    st.markdown(f"**Votes**: {count} {'has' if count == 1 else 'have'} voted.")
    rows = {}
    for name in question.dataset.experiment.factors:
        votes = question.tally(name)
        cells = (_bar(votes[to] / (votes.total() or 1), str(votes[to]), to) for to in LATENTS)
        rows[factor_name(name)] = "".join(cells)
    _table(rows)


def _grid(run: Run, dataset: Lab, scores: Mapping[str, float]) -> None:
    def cell(one: Finding, latent: str) -> str:
        return _bar(one.scores[latent], one.text(one.scores[latent]), latent, one.chance)

    found = {one.factor.name: one for one in lab.findings(dataset, scores)}
    rows = {
        factor_name(name): "".join(
            cell(found[name], latent) if name in found else _bar(0, "", latent)
            for latent in LATENTS
        )
        for name in dataset.experiment.factors
    }
    st.markdown("**What a probe reads from each**")
    if rows:
        _table(rows)
        how = "" if run.finished else " These quick probes read less than the final ones will."
        st.caption(f"Accuracy or R², on held-out pictures. The tick is chance.{how}")
    else:
        st.caption("Nothing is known of these pictures for a probe to read.")
    if "size_of_z" in scores:
        st.markdown(f"{'' if run.finished else 'So far: '}{lab.about_z(run, scores)}")


def _table(rows: Mapping[str, str]) -> None:
    body = "".join(f"<tr><th>{html.escape(name)}</th>{cells}</tr>" for name, cells in rows.items())
    head = "<tr><td></td><th>shared (z)</th><th>private (h_x)</th></tr>"
    st.html(f'<table class="factors">{head}{body}</table>')


def _bar(share: float, text: str, latent: str, chance: float | None = None) -> str:
    tick = "" if chance is None else f'<b style="left: {chance:.1%}"></b>'
    bar = f'<i style="width: {max(share, 0):.1%}; background: {_COLOURS[latent]}"></i>'
    return f"<td><div>{bar}{tick}<span>{text}</span></div></td>"


def _maps(run: Run, dataset: Lab) -> _Pictures:
    names = [name.capitalize() for name in dataset.experiment.factors]
    st.markdown("**The maps**" + ", each turned to show" * bool(names))
    usual = next((name.capitalize() for name in dataset.shared_factors), None)
    colour = choice("Colour by", names, "colour", usual, hide_label=True) if names else ""
    pictures = _pictures(run, (run.path / PREVIEW).stat().st_mtime_ns, colour.lower())
    with st.grid(2, wrap=False, min_column_width=100):
        for latent in LATENTS:
            with st.container(gap="xxsmall"):
                st.markdown(_WORDS[latent])
                if latent in pictures.maps:
                    show.picture(pictures.maps[latent], f"A map of {latent}", width=240)
                elif latent == "z" or run.finished:
                    st.caption("Empty: there is nothing to map.")
                else:
                    st.caption("It waits until z has taken what is shared.")
    if names:
        show.legend(list(pictures.colours.key.values()), pictures.colours.key)
    return pictures


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=32)
def _pictures(run: Run, written: int, name: str) -> _Pictures:
    preview, dataset = run.arrays(PREVIEW), run.dataset
    assert isinstance(dataset, Lab)
    factor = next((factor for factor in dataset.factors if factor.name == name), None)
    colours = by_class(preview["labels"], [""])
    if factor:
        values = preview[f"values_{name}"]
        colours = by_factor(factor, values.astype(int if factor.kind == "class" else float))
    planes = {latent: "_".join(filter(None, ("plane", latent, name))) for latent in LATENTS}
    maps = {
        latent: scatter(preview[plane], colours.shades, colours.palette, reach=3, radius=9)
        for latent, plane in planes.items()
        if plane in preview
    }
    swap = swap_picture(dataset.views[0], preview["inputs"] / 255, preview["grid"] / 255)
    return _Pictures(maps, colours, swap)
