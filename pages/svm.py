"""A linear SVM, fitted while you watch, on the features and labels that you allow it."""

import numpy as np
import streamlit as st

from pages.charts import show
from pages.panels import few_labels
from pages.shell import cache, models, needs
from pages.shell.controls import choice, in_url, named_choice, row
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from pages.shell.words import NO_Z, SHARED, as_text
from vcca_core.reports.confusion import confusion_counts, worst_confusion
from vcca_core.reports.pictures import wrapped

AXES = "Rows are the true class, and columns the class that it was read as."
KEY = {"read rightly": "#0b7a6e", "the commonest mistakes": "#bd1f01"}

run = frame("Live SVM", *needs.MODEL)
needs.require(run, needs.Need(few_labels.targets, "has no column of classes"))
rows, targets = cache.rows(run), few_labels.targets(run)
left, right = st.columns([6, 5], gap="medium")
with left:
    st.markdown(
        f"A linear SVM gets a few labels, and must classify {rows.dataset.noun}s that it has not "
        f"seen. Change the features, and look at how many labels it needs: a good {SHARED} needs "
        "fewer than the inputs themselves."
    )
    if "z" not in cache.maps(run):
        st.info(NO_Z)
    with row():
        titles = [factor.title for factor in targets]
        target = titles.index(named_choice("Predict", titles, "target")) if len(titles) > 1 else 0
        kind = choice("Features", few_labels.features(run), "features")
        count = choice("Labels", few_labels.LABEL_COUNTS, "labels", 100)
    models.explore(run)
    with st.spinner("Fitting the SVM"):
        found, classes = few_labels.classify(run, target, kind, count), targets[target].classes
    accuracy = np.mean(found.predictions == found.truth)
    with st.container(horizontal=True):
        st.metric("Accuracy", f"{accuracy:.1%}", width=150)
        st.metric("Chance", f"{np.bincount(found.truth).max() / len(found.truth):.1%}", width=150)
    summary = (
        f"From {found.labels_used:,} labels, on {len(found.truth):,} test {rows.dataset.noun}s."
    )
    st.caption(f"{summary} Chance is always naming the commonest class.")
    curves = st.container(key="curves")

counts = confusion_counts(found.truth, found.predictions, len(classes))
with right:
    if found.picture:
        show.picture(found.picture, "The confusion matrix", width=480)
    else:
        show.matrix("", counts, classes)
    st.caption(f"{AXES} The diagonal was read rightly.")
    if found.picture:
        show.legend(list(KEY.values()), KEY)

if found.picture:
    with left:
        st.subheader("Look inside a cell", anchor=False)
        if st.toggle("The commonest mistake", **in_url("commonest", (True, False))):
            true, read = worst_confusion(counts)
        else:
            true = classes.index(named_choice("True class", classes, "digit_true"))
            read = classes.index(named_choice("Read as", classes, "digit_read", classes[-1]))
        inside = found.rows[(found.truth == true) & (found.predictions == read)]
        mistake = f"**{as_text(classes[true])}** was read as **{as_text(classes[read])}**"
        st.markdown(f"{mistake} in {len(inside):,} of {counts[true].sum():,} cases.")
        if len(inside):
            cell = wrapped(rows.images(), rows.pairs.x[inside[:48]], 12)
            show.picture(cell, "The images in the cell", width=560)
    with right:
        title = f"A linear SVM on {kind} of {run.name}: {accuracy:.1%} right. {summary}"
        show.download("confusion-matrix", [(AXES, found.picture)], 1, title=title, legend=KEY)
with curves, st.spinner("Fitting an SVM for each number of labels"):  # last, as it is slowest
    drawn, described = few_labels.curves(run, target)
    st.image(drawn, width=510, alt=described)
warm_up()
