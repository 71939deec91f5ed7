"""A linear SVM, fitted while you watch, on the features and labels that you allow it."""

import numpy as np
import streamlit as st

from pages.charts import show
from pages.panels import own_svm
from pages.panels.few_labels import FEATURES, LABEL_COUNTS, verdicts
from pages.shell import cache
from pages.shell.controls import choice, digit_choice, row
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, SHARED
from vcca_core.reports.confusion import confusion_counts, worst_confusion
from vcca_core.reports.pictures import wrapped

run = frame("Live SVM", own=True)
if run.config.tables:
    own_svm.page(run)
    st.stop()
st.markdown(
    f"A linear SVM gets a few labels and must read 10,000 test digits. Look at how few it needs on "
    f"{SHARED}, how many on pixels, and how little {PRIVATE} says about the digit."
)
with row():
    features = choice("Features", FEATURES, "features")
    count = choice("Labels", LABEL_COUNTS, "labels", 100)
cache.explored(run, needs_private=features in ("h_x", "both"), needs_decoder=False)
digits = cache.test_digits()
with st.spinner("Fitting the SVM"):
    predictions, matrix = verdicts(run, features, count)

left, right = st.columns(2, gap="medium")
with left:
    with st.container(horizontal=True):
        st.metric("Accuracy", f"{np.mean(predictions == digits.labels):.1%}", width=150)
        st.metric("Chance", f"{1 / 10:.0%}", width=150)
    st.caption(
        "Rows are the true digit, columns what it was read as. Each cell shows one of its digits."
    )
    show.picture(matrix, "The confusion matrix", width=520)
with right:
    st.subheader("Look inside a cell", anchor=False)
    if st.toggle("The commonest mistake", True, key="commonest", bind="query-params"):
        true, read = worst_confusion(confusion_counts(digits.labels, predictions))
    else:
        true, read = digit_choice("True digit", "true", 4), digit_choice("Read as", "read", 9)
    rows = np.flatnonzero((digits.labels == true) & (predictions == read))
    st.markdown(f"A **{true}** was read as **{read}** in {len(rows):,} of the test digits.")
    if len(rows):
        show.picture(wrapped(digits.x[rows[:48]], 8), "The digits in the cell", width=480)
    show.download(matrix, "confusion-matrix", scale=1)
warm_up()
