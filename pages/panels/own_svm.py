"""The Live SVM page for a run on the host's own tables."""

import numpy as np
import streamlit as st

from pages.charts import show
from pages.panels.few_labels import LABEL_COUNTS
from pages.shell import cache
from pages.shell.controls import choice, row
from pages.shell.words import SHARED
from vcca_core.analysis.tasks import MAX_CLASSES, few_labels
from vcca_core.runs.folder import Run
from vcca_core.runs.own.stored import Sample

_FEATURES = {
    "z": ["z"],
    "h_x": ["h_x"],
    "both": ["z", "h_x"],
    "raw": ["x"],
    "PCA": ["pca"],
    "CCA": ["cca"],
}


def page(run: Run) -> None:
    sample = Sample(cache.own_rows(run), cache.results(run))
    names = dict.fromkeys([*run.config.own.layout.labels, *sample.rows.annotations])
    targets = [name for name in names if 2 <= len(set(sample.column(name))) <= MAX_CLASSES]
    if not targets:
        st.info("An SVM needs a column of classes, and this run has none. Fit again with a label.")
        return
    st.markdown(
        f"A linear SVM gets a few labelled training rows and must classify held-out ones. Look at "
        f"whether {SHARED} needs fewer than the raw inputs do."
    )
    with row():
        target = st.selectbox("Predict", targets, key="target", bind="query-params", width=220)
        offered = [name for name, parts in _FEATURES.items() if parts[-1] in sample.results]
        features = choice("Features", offered, "own_features")
        count = choice("Labels", LABEL_COUNTS, "labels", 100)
    with st.spinner("Fitting the SVM"):
        cache.load_libraries()
        classes, labels = np.unique(sample.column(target).astype(str), return_inverse=True)
        values = np.hstack([sample.results[part] for part in _FEATURES[features]])
        held_out = sample.rows.splits[sample.results["sample"]] > 0
        predicted, used = few_labels(values[~held_out], labels[~held_out], count, values[held_out])
    truth = labels[held_out]
    with st.container(horizontal=True):
        st.metric("Accuracy", f"{np.mean(predicted == truth):.1%}", width=150)
        st.metric("Chance", f"{np.bincount(truth).max() / len(truth):.1%}", width=150)
    st.caption(
        f"From {used:,} labels, on {len(truth):,} held-out rows of those on the maps. Chance is "
        "always naming the commonest class. Rows are the true class, columns what it was read as."
    )
    counts = np.bincount(len(classes) * truth + predicted, minlength=len(classes) ** 2)
    show.matrix("", counts.reshape(len(classes), -1), classes.tolist())
