"""Every run on the same rows side by side: Table 1, Figures 3 and 4, mu, and the penalty."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.charts import show
from pages.panels import comparison, findings
from pages.shell import cache, needs
from pages.shell.controls import choice
from pages.shell.frame import frame, visible_runs
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, SHARED, method_name
from vcca_core.reports.scores import on_the_same_rows, own_tasks, training_in_words
from vcca_core.training.recipes import DROPOUTS, MUS

MODELS = ("vcca", "vcca-private")
# What to look for; the shipped runs; and the settings that label each of them.
SWEEPS = {
    "Dropout": (
        "Figure 4: the paper's two models at several rates of dropout. Look for the rate at which "
        "the clusters are cleanest.",
        [f"{model}-dropout-{rate}" for model in MODELS for rate in DROPOUTS],
        "{0.label}, {0.dropout:g}",
    ),
    "mu": (
        f"Equation 12: {SHARED} is inferred from view 1 with weight mu, and else from view 2. At "
        "mu 1 that is the usual bound.",
        [
            f"bi-{model}-mu-{mu}" if mu < 1 else f"{model}-dropout-0.2"
            for model in MODELS
            for mu in (1, *MUS)
        ],
        "{0.label}, mu {0.mu:g}",
    ),
    "Penalty": (
        f"Two ways to keep {SHARED} and {PRIVATE} apart: penalise their overlap (equation 15), or "
        "use dropout. Look at whether a smaller overlap also means fewer errors.",
        ["vcca-private-dropout-0", "vcca-private-orthogonal", "vcca-private-dropout-0.2"],
        "Penalty {0.orthogonality:,g}, dropout {0.dropout:g}",
    ),
}

run = frame("Compare", *needs.RESULTS)
same_rows = needs.Need(partial(on_the_same_rows, run), "")
peers = {
    n: other for n, other in visible_runs().items() if needs.meets(other, *needs.RESULTS, same_rows)
}
swept = {name for _, names, _ in SWEEPS.values() for name in names}
listed = list(dict.fromkeys([run, *(other for name, other in peers.items() if name not in swept)]))
with needs.run_errors():
    headings, table, order = comparison.ranking(listed)
methods = {other.config.recipe.model.method for other in listed}
tasks = [task for task in own_tasks() if task.method in methods]


def scores() -> None:
    st.markdown(
        f"What a linear model can read from each method's {SHARED}, on the same test "
        f"{run.dataset.noun}s. In each group the best method comes first."
    )
    show.table(headings, table, bars=1)
    if cache.rows(run).dataset.published_errors:
        st.caption(
            "The paper's column is its Table 1, for models of width 1,024 that weigh both views "
            "alike. No run here saw a label. Times are by the clock, so other work on the machine "
            "has lengthened them. `vcca train RUN` trains a shipped row again."
        )
    findings.baselines(run)


def made_for() -> None:
    st.markdown(
        "Some methods were made for labels, for tags or for a missing view, which the Scores do "
        "not test. Here each is trained afresh for its own task on other data, beside something "
        "simpler. Higher is better."
    )
    comparison.own_task_table(tasks)
    st.caption(
        "mfeat describes handwritten numerals by their moments and their pixels. Corel5k has the "
        "hues and the tags of photos. `python -m benchmarks.lecture` measures these again."
    )


def maps() -> None:
    st.markdown(f"Figure 3: t-SNE maps of each method's {SHARED}. Look for clean clusters.")
    comparison.maps({other: method_name(other) for other in order}, columns=4)


def sweep(name: str) -> None:
    lead, names, label = SWEEPS[name]
    runs = {peers[found]: label.format(peers[found].config.recipe.model) for found in names}
    st.markdown(f"{lead} These runs train {training_in_words(runs)}.")
    if name == "Penalty":
        comparison.overlap_table(runs)
    comparison.maps(runs, columns=3 if name == "mu" else 4)


VIEWS: dict[str, Callable[[], None]] = {"Scores": scores, "Maps": maps}
VIEWS |= {"Own tasks": made_for} if tasks else {}
VIEWS |= {n: partial(sweep, n) for n, (_, names, _) in SWEEPS.items() if peers.keys() >= {*names}}
with needs.run_errors():
    VIEWS[choice("Show", list(VIEWS), "show", hide_label=True)]()
warm_up()
