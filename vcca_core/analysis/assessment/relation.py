"""The test of whether two views are related.

The views are compared as they are, and again with the pairing broken in a way that keeps
whatever else ties the rows together. docs/verdicts.md gives the reasons and the error rates.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from vcca_core.analysis.assessment import drift
from vcca_core.analysis.assessment.features import (
    components,
    filled,
    group_means,
    group_sums,
    normal_scores,
    products,
    spaced_columns,
    standardised,
    within_groups,
)
from vcca_core.analysis.assessment.layout import Layout
from vcca_core.arrays import Array

_MIN_ROWS = 5
_MANY_GROUPS = 20
# In standard deviations, for the measures in _whole_views: straight relations are the likeliest.
_HANDICAPS = np.array([0, 0.2, 0.4, 0.4, 0.3, 0.6, 0.6])
_PAIRS_SHARE = 0.3  # of the error rate goes to single pairs of columns, the rest to whole views


@dataclass(frozen=True)
class Comparison:
    """Rows to compare, and what may be done to view 2 that changes nothing if it is unrelated."""

    x: Array
    y: Array
    blocks: Array
    flip: bool  # change the sign of whole blocks, or else shuffle the rows inside each block
    clean: Callable[[Array], Array] | None = None  # takes groups or drift out of any feature
    lost: float = 0  # the share of the rows' freedom that went into fitting trends to both views
    series: bool = False


def p_value(x: Array, y: Array, layout: Layout, random: np.random.Generator) -> float:
    """Of tamed views, between groups and within them."""
    found = [_p_value(part, random) for part in (*_between(x, y, layout), *_within(x, y, layout))]
    return min(min(found) * len(found), 1) if found else 1


def _between(x: Array, y: Array, layout: Layout) -> Iterator[Comparison]:
    sizes = np.bincount(layout.groups)
    if len(sizes) < _MIN_ROWS:
        return
    x, y = group_means(x, layout.groups), group_means(y, layout.groups)
    if layout.drifts:
        yield _series(x, y, layout.times if sizes.max() == 1 else np.arange(len(x)))
        return
    # Small groups and rows with gaps are noisier in both views, so like is swapped with like.
    kinds = 10 * np.round(1.5 * np.log2(sizes / np.median(sizes))) + (4 * np.isnan(y).mean(1)) // 1
    yield Comparison(normal_scores(x), normal_scores(y), kinds, flip=False)


def _within(x: Array, y: Array, layout: Layout) -> Iterator[Comparison]:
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
        yield Comparison(normal_scores(x), normal_scores(y), groups, flip, clean, lost)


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


def _series(x: Array, y: Array, times: Array, groups: Array | None = None) -> Comparison:
    def clean(features: Array) -> Array:
        return normal_scores(drift.surprises(features, times))

    rows = len(drift.surprises(x[:, :1], times))
    blocks = np.arange(rows) // np.clip(rows // (24 if groups is None else 14), 1, 100)
    lost = (drift.trend_terms(len(x)) + 2 + (0 if groups is None else groups.max())) / rows
    return Comparison(standardised(x), standardised(y), blocks, True, clean, lost, series=True)


@dataclass(frozen=True)
class _Features:
    columns: Array
    folded: Array  # each column's distance from its middle
    summary: Array  # straight features, then curved ones, each of unit variance
    weights: Array  # (3, features): straight by variance, straight equally, curved

    @classmethod
    def of(cls, view: Array, clean: Callable[[Array], Array]) -> _Features:
        def prepared(features: Array) -> Array:
            return filled(standardised(clean(features))) if features.size else features

        count = int(np.clip(len(view) // 4, 3, 20))
        columns, folded = prepared(view), prepared(standardised(abs(view)))
        straight = components(columns, count)
        narrow = view.shape[1] <= 10
        bends = prepared(products(filled(view), min(count // 2, 10 if narrow else 6)))
        waves = prepared(_waves(view if narrow else standardised(components(filled(view), 1))))
        curved = np.hstack([components(folded, count // 3), bends, waves])
        weights = np.zeros((3, straight.shape[1] + curved.shape[1]), np.float32)
        weights[0, : straight.shape[1]] = straight.var(0)
        weights[1, : straight.shape[1]] = 1
        weights[2, straight.shape[1] :] = 1
        return cls(columns, folded, standardised(np.hstack([straight, curved])), weights)


def _waves(values: Array) -> Array:
    """Features that turn two to four times along each column."""
    return np.hstack([np.cos(np.pi * turns * special.ndtr(values)) for turns in (3, 4, 5)])


def _p_value(part: Comparison, random: np.random.Generator) -> float:
    if not (filled(part.x).any() and filled(part.y).any()):
        return 1
    x, y = (_Features.of(view, part.clean or np.asarray) for view in (part.x, part.y))
    units = part.blocks if part.flip else np.arange(len(part.blocks))
    pairs = [(x.columns, y.columns), (x.columns, y.folded), (x.folded, y.columns)]
    best_pair = min(
        _best_pair(*pair, units, part.lost) / share
        for pair, share in zip(pairs, (0.6, 0.2, 0.2), strict=True)
    )
    return min(_whole_views(x, y, part, random) / (1 - _PAIRS_SHARE), best_pair / _PAIRS_SHARE)


def _whole_views(
    x: _Features, y: _Features, part: Comparison, random: np.random.Generator
) -> float:
    """Several measures of agreement, of which the most striking is judged against its like."""
    rows, order = len(part.blocks), np.argsort(part.blocks, kind="stable")
    left, right, blocks = x.summary[order].T.copy(), y.summary[order], part.blocks[order]

    def unpaired(draws: int) -> Array:
        if not part.flip:
            shuffles = np.argsort(blocks + random.random((draws, rows)))
            return np.stack([left @ right.take(shuffle, axis=0) for shuffle in shuffles])
        cuts = np.flatnonzero(np.diff(blocks)) + 1
        pieces = zip(np.split(left, cuts, axis=1), np.split(right, cuts), strict=True)
        sums = np.stack([a @ b for a, b in pieces])
        return np.tensordot(random.choice(np.float32([-1, 1]), (draws, len(sums))), sums, 1)

    def measured(crossed: Array, lost: float = part.lost) -> Array:
        squares = np.square(crossed) / (rows * max(1 - lost, 0.2))
        broad = x.weights @ squares @ y.weights.T
        peaks = (x.weights[1:] @ np.square(squares) @ y.weights[1:].T) ** 0.25
        # The cube root makes sums of squares nearly normal, so that the measures can be compared.
        # Curved against curved is left out: rows that are noisier in both views would pass it.
        return np.cbrt(
            np.hstack([broad[:, [0, 1, 0, 2], [0, 1, 2, 0]], peaks[:, [0, 0, 1], [0, 1, 0]]])
        )

    real, drawn, floor = measured((left @ right)[None], 0), np.zeros((0, len(_HANDICAPS))), None
    if part.series:  # drift that survived the cleaning still agrees when one view is shifted
        shifts = np.unique(np.linspace(3, rows - 3, 60).astype(int))
        floor = measured(np.stack([left @ np.roll(right, shift, 0) for shift in shifts]))
    elif not part.flip and rows >= 100:  # rows that are noisier in both views still agree flipped
        signs = random.choice(np.float32([-1, 1]), (60, rows))
        floor = measured(np.stack([left * flips @ right for flips in signs]))
    for draws in (99, 900 if rows <= 2000 else 300):
        drawn = np.vstack([drawn, measured(unpaired(draws))])
        measures = np.vstack([real, drawn if floor is None else _raised(drawn, floor)])
        spreads = measures.std(0) + 1e-4 * measures.mean(0) + 1e-12
        striking = ((measures - measures.mean(0)) / spreads - _HANDICAPS).max(1)
        p_value = float(np.mean(striking >= striking[0] - 1e-3))
        if p_value > 0.15:  # more draws would not change the verdict
            break
    return p_value


def _raised(values: Array, floor: Array) -> Array:
    """With at least the mean and the spread of `floor`, column by column."""
    wider = (floor.std(0) / (values.std(0) + 1e-12)).clip(1)
    raised: Array = (values - values.mean(0)) * wider + np.maximum(values.mean(0), floor.mean(0))
    return raised


def _best_pair(x: Array, y: Array, units: Array, lost: float) -> float:
    """The two columns that agree best, allowing for the number of pairs that were tried."""
    x, y = sorted((x, y), key=lambda view: -view.shape[1])
    y = spaced_columns(y, max(5_000_000_000 // x.size, 100))
    rows, count = len(x), len(np.unique(units))
    sums = np.empty(x.shape[1])
    partners = np.empty(x.shape[1], int)
    for start in range(0, x.shape[1], 2000):
        crossed = abs(x[:, start : start + 2000].T @ y)
        sums[start : start + 2000], partners[start : start + 2000] = (
            crossed.max(1),
            crossed.argmax(1),
        )
    best = np.argsort(-sums)[:20]
    sums *= np.sqrt(max(1 - lost, 0))
    terms = group_sums(x[:, best] * y[:, partners[best]], units)
    # Both must be convinced: a test that assumes even noise, and one that measures the noise.
    even = stats.norm.sf(sums[best] / np.sqrt(rows))
    measured = stats.t.sf(sums[best] / (np.sqrt(count) * terms.std(0, ddof=1) + 1e-9), count - 1)
    return float(2 * np.maximum(even, measured).min() * x.shape[1] * y.shape[1])
