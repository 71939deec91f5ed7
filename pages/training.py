"""Start a run and watch it learn, over the shipped runs with and without dropout (Figure 7)."""

import streamlit as st

from pages.panels.live_run import watch
from pages.shell import access, cache
from pages.shell.controls import row
from pages.shell.frame import choose_run, frame, visible_runs
from pages.shell.warm_up import warm_up
from pages.shell.words import SHARED, as_text
from vcca_core.runs import jobs
from vcca_core.runs.folder import Run
from vcca_core.runs.status import status
from vcca_core.training.recipes import RECIPES

runs = visible_runs()
training = next((name for name, run in runs.items() if status(run).state == "running"), None)
if training and "run" not in st.query_params:
    choose_run(training)

run = frame("Training", unfinished=True, own=True)
st.markdown(
    f"Watch clusters form in {SHARED}. Training stops when the tuning split stops improving."
    if run.config.tables
    else f"Watch clusters form in {SHARED} and the grid sharpen. In the curves, all on the tuning "
    "split, the grey lines are the paper's VCCA-private with and without dropout."
)

if training and runs[training] != run:
    st.button(
        f"Watch {as_text(training)}, which is training", on_click=choose_run, args=(training,)
    )
if not access.is_host():
    st.caption("The host starts and stops training. You can watch.")
elif not training:
    with row():
        name = st.selectbox(
            "Recipe", RECIPES, format_func=lambda n: f"{n}: {RECIPES[n].title}", width=420
        )
        changes = {}
        if usual := RECIPES[name].schedule:
            changes["epochs"] = st.number_input(
                "Epochs", 1, 1000, usual.epochs, key=f"epochs_{name}", width=110
            )
        seed = st.number_input("Seed", 0, 9999, width=110)
        start = st.button("Start training", type="primary", icon=":material/play_arrow:")
    if start:
        try:
            with st.spinner("Starting"):
                choose_run(jobs.start(name, changes, seed).name)
            st.rerun()
        except (ValueError, OSError) as error:
            st.error(as_text(str(error)))

with row():
    other = st.selectbox("Compare with", runs, None, key="compare", bind="query-params", width=320)
    terms = st.toggle("Each term of the loss", key="terms", bind="query-params")

roles = {
    "chosen": run,
    "compared": runs[other] if other else None,
}
if not run.config.tables:
    roles |= {"dropout": runs["vcca-private"], "no dropout": runs["vcca-private-no-dropout"]}
shown: dict[str, Run] = {}
for role, candidate in roles.items():
    if candidate and candidate not in shown.values():
        shown[role] = candidate
with st.spinner("Loading"):
    cache.load_libraries()
watch(shown, terms)

with st.expander("How the overlap is measured (equation 15)"):
    st.latex(r"\lambda = \frac{\|H^\top Z\|_F^2}{\|H\|_F^2 \, \|Z\|_F^2}")
    st.markdown("Z and H hold the posterior means of the tuning split. At 0 they are orthogonal.")
warm_up()
