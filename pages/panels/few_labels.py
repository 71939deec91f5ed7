"""The Live SVM page's classifier, kept for the next visitor who makes the same choice."""

from dataclasses import dataclass

import numpy as np
import streamlit as st
from PIL import Image

from pages.shell import cache, models
from vcca_core.analysis.svm import balanced_rows
from vcca_core.analysis.tasks import scaled_svm
from vcca_core.arrays import Array
from vcca_core.datasets.factors import MAX_CLASSES, Factor
from vcca_core.datasets.views import Images
from vcca_core.reports.confusion import confusion_picture
from vcca_core.runs.folder import Run

LABEL_COUNTS = (10, 30, 100, 300, 1000)
_PICTURED_CLASSES = 16  # at most


@dataclass(frozen=True)
class Classified:
    """Of the test rows whose class is known."""

    rows: Array  # among those that pages show
    truth: Array
    predictions: Array
    labels_used: int
    picture: Image.Image | None


def targets(run: Run) -> list[Factor]:
    rows = cache.rows(run)
    return [
        factor
        for factor in rows.dataset.factors
        if 2 <= len(factor.classes) <= MAX_CLASSES
        and not factor.is_feature
        and all((part.factors[factor.name] >= 0).any() for part in rows.labelled_and_test)
    ]


def features(run: Run) -> list[str]:
    latents = list(cache.maps(run))
    if len(latents) > 1:
        latents.append("both")
    raw = "pixels" if isinstance(run.dataset.views[0], Images) else "raw"
    return [*latents, raw, *(n for n in ("PCA", "CCA") if n.lower() in cache.results(run))]


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=16)
def curves(run: Run, target: int) -> tuple[str, str]:
    """Accuracy against the number of labels for z, h_x and the inputs: as SVG, and in words."""
    from vcca_core.reports.plots import label_curves

    accuracies: dict[str, dict[int, float]] = {}
    for kind in (kind for kind in features(run) if kind in ("z", "h_x", "pixels", "raw")):
        found = [classify(run, target, kind, count) for count in LABEL_COUNTS]
        accuracies[kind] = {f.labels_used: float(np.mean(f.predictions == f.truth)) for f in found}
    chance = np.bincount(found[0].truth).max() / len(found[0].truth)
    words = (
        f"{kind}: " + ", ".join(f"{share:.0%} from {count:,}" for count, share in curve.items())
        for kind, curve in accuracies.items()
    )
    return label_curves(accuracies, chance), f"Accuracy by number of labels. {'; '.join(words)}."


def classify(run: Run, target: int, kind: str, count: int) -> Classified:
    """What an SVM that saw `count` labels makes of each test row."""
    source = run.dataset if kind == "pixels" else run  # runs on the same rows have the same pixels
    return _classified(source.identity, run, target, kind, count)


@st.cache_resource(show_spinner=False, max_entries=80)
def _classified(source: str, _run: Run, target: int, kind: str, count: int) -> Classified:
    run = _run
    factor, shown, explored = targets(run)[target], cache.rows(run), models.load(run)
    pool, test = shown.labelled_and_test
    labels, truth = pool.factors[factor.name], test.factors[factor.name]
    known = np.flatnonzero(labels >= 0)
    taught = known[balanced_rows(labels[known], max(count, len(factor.classes)))]
    tested = len(shown.pairs) - len(test) + np.flatnonzero(truth >= 0)  # test rows are shown last

    if kind in ("PCA", "CCA"):  # stored for the shown rows, which the labelled ones lead
        stored = cache.results(run)[kind.lower()]
        learnt, new = stored[taught], stored[tested]
    elif kind == "pixels":
        learnt, new = pool.x[taught], shown.pairs.x[tested]
    elif kind == "raw":
        from sklearn.preprocessing import StandardScaler

        # A missing value becomes 0, its column's mean.
        scaled = StandardScaler().fit(pool.x).transform
        learnt, new = (np.nan_to_num(scaled(x)) for x in (pool.x[taught], shown.pairs.x[tested]))
    else:
        which = {"z": slice(1), "h_x": slice(1, 2), "both": slice(2)}[kind]
        learnt = np.hstack([*explored.model.latents(pool.x[taught])][which])
        new = np.hstack([explored.z, explored.h][which])[tested]
        learnt, new = np.nan_to_num(learnt), np.nan_to_num(new)  # unknown is the prior's mean
    predictions, truth = scaled_svm(learnt, labels[taught], new), truth[truth >= 0]

    view, picture = shown.dataset.views[0], None
    if isinstance(view, Images) and len(factor.classes) <= _PICTURED_CLASSES:
        picture = confusion_picture(view, shown.pairs.x[tested], truth, predictions, factor.classes)
    return Classified(tested, truth, predictions, len(taught), picture)
