"""The test of whether two views are related.

The views are compared as they are, and again with the pairing broken in a way that keeps
whatever else ties the rows together. docs/verdicts.md gives the reasons and the error rates.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from vcca_core.analysis.assessment.features import (
    components,
    filled,
    group_sums,
    products,
    spaced_columns,
    standardised,
)
from vcca_core.analysis.assessment.layout import Layout
from vcca_core.analysis.assessment.parts import Part, between, within
from vcca_core.arrays import Array

# In standard deviations, for the measures in _whole_views: straight relations are the likeliest.
_HANDICAPS = np.array([0, 0.2, 0.4, 0.4, 0.3, 0.6, 0.6])
_PAIRS_SHARE = 0.3  # of the error rate goes to single pairs of columns, the rest to whole views


def p_value(x: Array, y: Array, layout: Layout, random: np.random.Generator) -> float:
    """Of tamed views, between groups and within them."""
    found = [_p_value(part, random) for part in (*between(x, y, layout), *within(x, y, layout))]
    return min(min(found) * len(found), 1) if found else 1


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


def _p_value(part: Part, random: np.random.Generator) -> float:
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


def _whole_views(x: _Features, y: _Features, part: Part, random: np.random.Generator) -> float:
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
    pieces = (abs(piece.T @ y) for piece in np.array_split(x, x.shape[1] // 2000 + 1, axis=1))
    sums, partners = map(
        np.concatenate, zip(*((p.max(1), p.argmax(1)) for p in pieces), strict=True)
    )
    best = np.argsort(-sums)[:20]
    sums *= np.sqrt(max(1 - lost, 0))
    terms = group_sums(x[:, best] * y[:, partners[best]], units)
    # Both must be convinced: a test that assumes even noise, and one that measures the noise.
    even = stats.norm.sf(sums[best] / np.sqrt(rows))
    measured = stats.t.sf(sums[best] / (np.sqrt(count) * terms.std(0, ddof=1) + 1e-9), count - 1)
    return float(2 * np.maximum(even, measured).min() * x.shape[1] * y.shape[1])
