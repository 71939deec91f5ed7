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
from vcca_core.reports.scores import on_the_same_rows
from vcca_core.training.recipes import DROPOUTS, MUS

MODELS = {"vcca": "VCCA", "vcca-private": "VCCA-private"}
ALIKE = "They train for 40 epochs with both views weighted alike, so they do worse than on Scores."
SWEEPS = {
    "Dropout": (
        "Figure 4: the paper's two models at four rates of dropout. Look for the rate at which "
        "the clusters are cleanest.",
        {f"{m}-dropout-{r}": f"{label}, {r}" for m, label in MODELS.items() for r in DROPOUTS},
    ),
    "mu": (
        f"Equation 12: {SHARED} is inferred from view 1 with weight mu, and else from view 2. At "
        "mu 1 that is the usual bound.",
        {
            f"bi-{model}-mu-{mu}" if mu < 1 else f"{model}-dropout-0.2": f"{label}, mu {mu}"
            for model, label in MODELS.items()
            for mu in (1, *MUS)
        },
    ),
    "Penalty": (
        f"Two ways to keep {SHARED} and {PRIVATE} apart: penalise their overlap (equation 15), or "
        "use dropout. Look at whether a smaller overlap also means fewer errors.",
        {
            "vcca-private-dropout-0": "Neither",
            "vcca-private-orthogonal": "The penalty",
            "vcca-private-dropout-0.2": "Dropout 0.2",
        },
    ),
}

run = frame("Compare", *needs.RESULTS)
same_rows = needs.Need(partial(on_the_same_rows, run), "")
peers = {
    n: other for n, other in visible_runs().items() if needs.meets(other, *needs.RESULTS, same_rows)
}
swept = {name for _, names in SWEEPS.values() for name in names}
listed = list(dict.fromkeys([run, *(other for name, other in peers.items() if name not in swept)]))
with needs.run_errors():
    headings, table, order = comparison.ranking(listed)


def scores() -> None:
    st.markdown(
        f"What a linear model can read from each method's {SHARED}, on the same test "
        f"{run.dataset.noun}s. The best method comes first."
    )
    show.table(headings, table, bars=1)
    if cache.rows(run).dataset.published_errors:
        st.caption(
            "The paper's column is its Table 1, for models of width 1,024 that weigh both views "
            "alike. VCCA-cross has convolutions and jitter, so it is not like-for-like. Times are "
            "on one thread of a busy machine. `vcca train RUN` trains a shipped row again."
        )
    findings.baselines(run)


def maps() -> None:
    st.markdown(f"Figure 3: t-SNE maps of each method's {SHARED}. Look for clean clusters.")
    comparison.maps({other: method_name(other) for other in order}, columns=4)


def sweep(name: str) -> None:
    lead, names = SWEEPS[name]
    runs = {peers[found]: label for found, label in names.items()}
    st.markdown(f"{lead} {ALIKE}")
    if name == "Penalty":
        comparison.overlap_table(runs)
    comparison.maps(runs, columns=3 if name == "mu" else 4)


VIEWS: dict[str, Callable[[], None]] = {"Scores": scores, "Maps": maps}
VIEWS |= {n: partial(sweep, n) for n, (_, names) in SWEEPS.items() if names.keys() <= peers.keys()}
with needs.run_errors():
    VIEWS[choice("Show", list(VIEWS), "show", hide_label=True)]()
warm_up()
