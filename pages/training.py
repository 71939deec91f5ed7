"""Start a run and watch it learn, over the shipped runs with and without dropout (Figure 7)."""

import streamlit as st

from pages.panels.live_run import watch, watch_curves
from pages.shell import access, models
from pages.shell.controls import formula, in_url, row
from pages.shell.frame import choose_run, frame, visible_runs
from pages.shell.warm_up import warm_up
from pages.shell.words import SHARED, as_text
from vcca_core.datasets.registry import DEFAULT_DATASET, find_dataset
from vcca_core.runs import jobs
from vcca_core.runs.folder import Run
from vcca_core.runs.status import status
from vcca_core.training.recipes import RECIPES

MAX_EPOCHS, MAX_SEED = 1000, 9999
FIGURE_7 = {"dropout": "vcca-private-dropout-0.2", "no dropout": "vcca-private-dropout-0"}
DEVICES = {"cuda": "NVIDIA GPU", "mps": "Apple GPU", "cpu": "CPU"}


def now_training() -> str | None:
    runs = visible_runs()
    return next((name for name, run in runs.items() if status(run).state == "running"), None)


@st.fragment(run_every=3)
def look_out(before: str | None) -> None:
    """An open page turns to a run that someone starts elsewhere."""
    if (now := now_training()) != before:
        if now:
            choose_run(now)
        st.rerun()


def whole_number(label: str, text: str, low: int, high: int) -> int:
    """st.number_input would keep a wrong entry in the browser, and send the last good one."""
    if not (text.strip().isdecimal() and low <= int(text) <= high):
        raise ValueError(f"{label} must be a whole number from {low} to {high}.")
    return int(text)


def starter(chosen: Run) -> None:
    from vcca_core.training.devices import usable_devices

    with row():
        name = st.selectbox(
            "Recipe", RECIPES, format_func=lambda n: f"{n}: {RECIPES[n].title}", width=420
        )
        if usual := RECIPES[name].schedule:
            epochs = st.text_input("Epochs", str(usual.epochs), key=f"epochs_{name}", width=110)
        seed = st.text_input("Seed", "0", width=110)
        device = st.selectbox(
            "Device", usable_devices(), format_func=DEVICES.__getitem__, key="device", width=160
        )
        start = st.button("Start training", type="primary", icon=":material/play_arrow:")
    try:
        changes = {"epochs": whole_number("Epochs", epochs, 1, MAX_EPOCHS)} if usual else {}
        number = whole_number("Seed", seed, 0, MAX_SEED)
        data = find_dataset(RECIPES[name].dataset or DEFAULT_DATASET).title
        plan = f"Start trains a new run of **{name}** on {data}, whichever run is shown below."
        if chosen.dataset.is_private:
            plan += " To train on your own tables, go to Your data."
        st.caption(plan)
        if start:
            with st.spinner("Starting"):
                choose_run(jobs.start(name, changes, number, device).name)
            st.rerun()
    except (ValueError, OSError) as error:
        st.error(as_text(str(error)))


training, runs = now_training(), visible_runs()
if training and "run" not in st.query_params:
    choose_run(training)

run = frame("Training")
figure_7 = {
    role: runs[name]
    for role, name in FIGURE_7.items()
    if runs[name].dataset.identity == run.dataset.identity
}
st.markdown(f"Train a model, and watch clusters form in {SHARED}.")
with st.container(key="unseen_look_out"):
    look_out(training)

if training and runs[training] != run:
    st.button(
        f"Watch {as_text(training)}, which is training", on_click=choose_run, args=(training,)
    )
with st.spinner("Loading"):
    models.load_libraries()
with st.container():
    if not access.is_host():
        st.caption("The host starts and stops training. A run appears here once it has started.")
    elif not training:
        starter(run)

watch(run)

st.subheader("Curves", anchor=False)
st.markdown(
    "They are measured on the tuning split, unless their title says otherwise."
    + (" A short run of VCCA-private is there too, with and without dropout." if figure_7 else "")
)
with row():
    other = st.selectbox("Compare with", runs, None, width=320, **in_url("compare", [None, *runs]))
    terms = st.toggle("Each term of the loss", **in_url("terms", (False, True)))

roles = {
    "chosen": run,
    "compared": runs[other] if other else None,
    **figure_7,
}
shown: dict[str, Run] = {}
for role, candidate in roles.items():
    if candidate and candidate not in shown.values():
        shown[role] = candidate
watch_curves(shown, terms)

formula(
    "How the overlap is measured (equation 15)",
    r"\lambda = \frac{\|H^\top Z\|_F^2}{\|H\|_F^2 \, \|Z\|_F^2}",
    note="Z and H hold the posterior means of the tuning split. At 0 they are orthogonal.",
)
warm_up()
