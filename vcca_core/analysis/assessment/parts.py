"""What the test of relation compares: the groups with one another, and the rows within them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vcca_core.analysis.assessment import drift
from vcca_core.analysis.assessment.features import (
    filled,
    group_means,
    group_sums,
    normal_scores,
    standardised,
    within_groups,
)
from vcca_core.analysis.assessment.layout import Layout
from vcca_core.arrays import Array

_MIN_ROWS = 5
_MANY_GROUPS = 20


@dataclass(frozen=True)
class Part:
    """Rows to compare, and what may be done to view 2 that changes nothing if it is unrelated."""

    x: Array
    y: Array
    blocks: Array
    flip: bool  # change the sign of whole blocks, or else shuffle the rows inside each block
    clean: Callable[[Array], Array] | None = None  # takes groups or drift out of any feature
    lost: float = 0  # the share of the rows' freedom that went into fitting trends to both views
    series: bool = False


def between(x: Array, y: Array, layout: Layout) -> Iterator[Part]:
    sizes = np.bincount(layout.groups)
    if len(sizes) < _MIN_ROWS:
        return
    x, y = group_means(x, layout.groups), group_means(y, layout.groups)
    if layout.drifts:
        yield _series(x, y, layout.times if sizes.max() == 1 else np.arange(len(x)))
        return
    # Small groups and rows with gaps are noisier in both views, so like is swapped with like.
    kinds = 10 * np.round(1.5 * np.log2(sizes / np.median(sizes))) + (4 * np.isnan(y).mean(1)) // 1
    yield Part(normal_scores(x), normal_scores(y), kinds, flip=False)


def within(x: Array, y: Array, layout: Layout) -> Iterator[Part]:
    groups = layout.groups
    if layout.repeats is not None and layout.repeats.max() > 2 * groups.max():
        # Rows repeat inside the named groups, so each set of them counts once.
        repeats = pd.factorize(layout.repeats * len(groups) + groups)[0]
        x, y = group_means(x, repeats), group_means(y, repeats)
        groups = groups[np.unique(repeats, return_index=True)[1]]
    rows = np.argsort(groups, kind="stable")
    rows = rows[np.bincount(groups)[groups[rows]] > 1]
    groups = pd.factorize(groups[rows])[0]
    count = len(np.unique(groups))
    if len(rows) - count < _MIN_ROWS or (count < _MIN_ROWS and not layout.named):
        return
    x, y = within_groups(x[rows], groups), within_groups(y[rows], groups)
    visits = np.arange(len(rows)) - np.searchsorted(groups, groups)
    curves = within_groups(np.vander(visits / visits.max(), 4)[:, :-1], groups)
    x, y = (_without_rounding(_without_course(view, curves, groups)) for view in (x, y))
    if not (filled(x).any() and filled(y).any()):
        return

    def clean(features: Array) -> Array:
        return _without_rounding(within_groups(features, groups))

    # Whole groups are flipped where there are enough: that asks nothing of the rows inside them.
    drifts = layout.named and count < _MANY_GROUPS and drift.both_drift(x, y)
    flip = drifts or count >= _MANY_GROUPS or not layout.named
    if drifts and count < _MANY_GROUPS / 2:
        yield _series(x, y, np.arange(len(x)), groups)
    else:
        lost = np.linalg.matrix_rank(curves) / (len(x) - count + 1)
        yield Part(normal_scores(x), normal_scores(y), groups, flip, clean, lost)


def _without_course(view: Array, curves: Array, groups: Array) -> Array:
    """A course that all groups take from visit to visit is a trend, and is taken out."""
    course = curves @ (np.linalg.pinv(curves, rtol=1e-8) @ filled(view))
    if groups.max() + 1 >= _MANY_GROUPS / 2:
        # Taking out a course that only a few groups follow would print it on all the others.
        followed = group_sums(course * filled(view), groups)
        course *= followed.sum(0) > 2 * np.sqrt(np.square(followed).sum(0))
    rest: Array = view - course
    return rest


def _without_rounding(differences: Array) -> Array:
    return np.where(abs(differences) < 1e-5, 0, differences)


def _series(x: Array, y: Array, times: Array, groups: Array | None = None) -> Part:
    def clean(features: Array) -> Array:
        return normal_scores(drift.surprises(features, times))

    rows = len(drift.surprises(x[:, :1], times))
    blocks = np.arange(rows) // np.clip(rows // (24 if groups is None else 14), 1, 100)
    lost = (drift.trend_terms(len(x)) + 2 + (0 if groups is None else groups.max())) / rows
    return Part(standardised(x), standardised(y), blocks, True, clean, lost, series=True)
