"""Every method side by side: Table 1, Figures 3 and 4, mu, and the orthogonality penalty."""

import streamlit as st

from pages.panels import comparison, own_report
from pages.shell.controls import choice
from pages.shell.frame import frame, visible_runs
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, SHARED
from vcca_core.training.recipes import DROPOUTS, MUS

METHODS = (
    *("raw", "pca", "k-means", "nmf", "semi-nmf", "convex-nmf", "deep-semi-nmf"),
    *("cca", "pcca", "kcca", "dcca", "dcca-pretrained", "dccae", "contrastive"),
    *("mvae", "mvae-var", "corrnet", "vcca", "vcca-private", "vcca-full", "vcca-private-full"),
    *("vcca-cross-no-jitter", "vcca-cross"),
)
MODELS = {"vcca": "VCCA", "vcca-private": "VCCA-private"}

run = frame("Compare", own=True)


def errors() -> None:
    st.markdown(
        f"How often a linear SVM misreads a test digit from each method's {SHARED}. Look for the "
        "gap between methods that must redraw the tilt and those that need only agree with view 2."
    )
    comparison.error_table(METHODS, run)
    st.caption(
        "The paper's column is its Table 1. Our VCCA models weigh view 2 three times as much as "
        "the paper's. VCCA-cross has convolutions and jitter, so it is not like-for-like. Times "
        "are on one thread of a busy machine. `vcca train RECIPE` trains any row again."
    )


def maps() -> None:
    st.markdown("Figure 3: t-SNE maps of each method's z. Look for ten clean clusters.")
    comparison.maps(dict.fromkeys(METHODS), columns=4)


def dropout() -> None:
    st.markdown(
        "Figure 4: the same models, for 40 epochs, at four rates of dropout. Look for the "
        "rate at which the clusters are cleanest."
    )
    names = {f"{m}-dropout-{r}": f"{label}, {r}" for m, label in MODELS.items() for r in DROPOUTS}
    comparison.maps(names, columns=4)


def mu() -> None:
    st.markdown(
        f"Equation 12: {SHARED} is inferred from view 1 with weight mu, and else from view 2. "
        "At mu 1 that is the usual bound. All are for 40 epochs, with dropout 0.2."
    )
    names = {}
    for model, label in MODELS.items():
        names[f"{model}-dropout-0.2"] = f"{label}, mu 1"
        names |= {f"bi-{model}-mu-{weight}": f"bi-{label}, mu {weight}" for weight in MUS}
    comparison.maps(names, columns=3)


def penalty() -> None:
    st.markdown(
        f"Two ways to keep {SHARED} and {PRIVATE} apart: penalise their overlap (equation 15), or "
        "use dropout. Look at whether a smaller overlap also means fewer errors."
    )
    names = {
        "vcca-private-dropout-0": "Neither",
        "vcca-private-orthogonal": "The penalty",
        "vcca-private-dropout-0.2": "Dropout 0.2",
    }
    comparison.overlap_table(names)
    comparison.maps(names, columns=3)


if run.config.tables:
    own_report.compare(run, visible_runs())
else:
    VIEWS = {"Errors": errors, "Maps": maps, "Dropout": dropout, "mu": mu, "Penalty": penalty}
    VIEWS[choice("Show", list(VIEWS), "show", hide_label=True)]()
warm_up()
