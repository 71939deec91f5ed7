"""The Live SVM page's classifier, kept for the next visitor who makes the same choice."""

import numpy as np
import streamlit as st
from PIL import Image

from pages.shell import cache
from vcca_core.analysis.svm import LinearSVM, balanced_rows
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import DigitPairs, noisy_mnist
from vcca_core.reports.confusion import confusion_picture
from vcca_core.runs.folder import Run

FEATURES = ("z", "h_x", "both", "pixels")
LABEL_COUNTS = (10, 30, 100, 300, 1000)


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=64)
def verdicts(run: Run, features: str, count: int) -> tuple[Array, Image.Image]:
    """What an SVM that saw `count` labels makes of each test digit, and its confusion matrix."""
    test, pool = cache.test_digits(), _labelled()
    rows = balanced_rows(pool.labels, count)
    learnt, tested = pool.x[rows], test.x
    if features != "pixels":
        explored = cache.latents(run)
        z, h = explored.model.shared(learnt), explored.model.private(learnt)
        options = {"z": ([z], [explored.z]), "h_x": ([h], [explored.h])}
        learnt, tested = map(np.hstack, options.get(features, ([z, h], [explored.z, explored.h])))
    predictions = LinearSVM.fit(learnt, pool.labels[rows]).predict(tested)
    return predictions, confusion_picture(test.x, test.labels, predictions)


@st.cache_resource(show_spinner=False)
def _labelled() -> DigitPairs:
    tuning = noisy_mnist("tune")
    return tuning[balanced_rows(tuning.labels, max(LABEL_COUNTS))]
