"""Choose what two views share, predict where each factor will end up, and watch it go there."""

from collections.abc import Mapping

import streamlit as st

from pages.panels import lab_result, lab_setup
from pages.shell import access, needs
from pages.shell.board import Question, board, voter
from pages.shell.controls import choice, row
from pages.shell.frame import choose_run, frame, visible_runs
from pages.shell.navigation import link
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, SHARED, as_text, provenance
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.runs import jobs
from vcca_core.runs.experiments import plan_experiment
from vcca_core.runs.folder import Run

METHODS = {"Our model": "lab", "The paper's VCCA-private": "vcca-private"}
WHERE = f"Where will each factor end up: in {SHARED} or in {PRIVATE}?"

chosen, runs = frame("Lab", chooses=False), visible_runs()
url_names = {run.path: name for name, run in runs.items()}


@st.fragment(run_every=2)
def live_tally(asked: Question) -> None:
    if access.on_network() or asked.votes or not access.is_host():
        lab_result.tally(asked)


@st.fragment(run_every=2)
def look_out(before: Question | None) -> None:
    """A visitor's page turns to whatever the host asks or shows."""
    now = board().question
    if (now and (now.subject, now.run)) != (before and (before.subject, before.run)):
        st.rerun()


def train(dataset: Lab, method: str) -> None:
    """A run that has been trained on the same choice is offered first."""
    plan = plan_experiment(dataset, method)
    same = needs.Need(lambda run: run.dataset.identity == dataset.identity, "")
    trained = (
        name
        for name, run in runs.items()
        if run.config.recipe.name == plan.config.recipe.name
        and needs.meets(run, needs.FINISHED, same)
    )
    if ready := next(trained, None):
        st.button("Show the result", type="primary", on_click=choose_run, args=(ready,))
    if not access.is_host():
        st.caption("Only the host can train. The four choices at the top are ready.")
        return
    label = "Train it anew" if ready else "Train"
    if st.button(label, type="secondary" if ready else "primary", icon=":material/play_arrow:"):
        try:
            with st.spinner("Starting"):
                choose_run(jobs.start_planned(plan).name)
            st.rerun()
        except (ValueError, OSError) as error:
            st.error(as_text(str(error)))


def set_up() -> None:
    st.markdown(
        f"Whatever two views have in common is {SHARED}, and the rest of view 1 is {PRIVATE}. "
        "You decide which is which. The model sees only pixels."
    )
    if not (dataset := lab_setup.choose()):
        return
    question = board().put(dataset) if access.is_host() else None
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader("2. Predict", anchor=False)
        if dataset.factors:
            st.markdown(WHERE)
            with st.container(horizontal=True, gap="xsmall"):
                lab_setup.predict(dataset)
            if question:
                live_tally(question)
        else:
            st.markdown("Will the model find anything that these pairs share?")
    with right:
        st.subheader("3. Train", anchor=False)
        method = METHODS[choice("Model", list(METHODS), "method", hide_label=True)]
        with row():
            train(dataset, method)


def result(run: Run, guesses: Mapping[str, str], question: Question | None) -> None:
    dataset = run.dataset
    assert isinstance(dataset, Lab)
    with needs.run_errors():
        left, right = st.columns([3, 2], gap="medium")
        left.markdown(f"**{as_text(run.name)}** is {provenance(run)}.")
        if not question or access.is_host():
            left.button(
                "Change the experiment", on_click=lab_setup.set_up, args=(dataset.experiment,)
            )
        with right:
            lab_setup.example_pairs(dataset, width=380)
        lab_result.watch(run, dataset)
        if run.finished:
            lab_result.marks(run, dataset, guesses, question)
            with st.container(horizontal=True):
                for page in ("Latent maps", "Reconstructions", "Traversals", "Live SVM"):
                    link(page, page, url_names[run.path])


def follow(question: Question) -> None:
    def cast(factor: str, guess: str | None) -> None:
        board().vote(question.subject, voter(), factor, guess)
        if st.query_params.get("voter") != voter():
            st.query_params["voter"] = voter()

    dataset, mine = question.dataset, question.votes.get(voter(), {})
    if question.run in url_names:
        result(runs[url_names[question.run]], mine, question)
        return
    if dataset.is_private:
        st.markdown("The host is using their own pictures, which only their screen shows.")
    else:
        st.markdown(f"The host has chosen {as_text(dataset.title)}.")
        lab_setup.example_pairs(dataset)
    if question.run:
        st.markdown("The vote has closed.")
    else:
        st.markdown(f"**Vote.** {WHERE}")
        with st.container(horizontal=True, gap="xsmall"):
            lab_setup.vote(dataset, mine, cast)
    live_tally(question)


asked = None
if not access.is_host():
    with st.container(key="unseen_look_out"):
        look_out(asked := board().question)
if asked and choice("Follow", ("The host", "On my own"), "follow", hide_label=True) == "The host":
    follow(asked)
elif needs.meets(chosen, needs.EXPERIMENT):
    assert isinstance(chosen.dataset, Lab)
    shown = board().put(chosen.dataset, chosen.path) if access.is_host() else None
    result(chosen, lab_setup.guesses(), shown)
else:
    set_up()
warm_up()
