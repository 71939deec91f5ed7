"""How much of each column the other view predicts, and how much the rest of its own view adds."""

from collections.abc import Callable, Iterator

import numpy as np

from vcca_core.analysis.assessment import linear
from vcca_core.analysis.assessment.features import (
    axes,
    components,
    filled,
    group_means,
    products,
    standardised,
)
from vcca_core.arrays import Array, codes

_RIDGES = (1e-3, 0.03, 0.3, 1, 5)
_NARROW = 60  # columns

# Given which rows are held out: their errors in every column, under each of a few settings.
Errors = Callable[[Array], Iterator[Array]]


def fractions(
    own: Array, other: Array, folds: Array, units: Array, related: bool
) -> tuple[Array, Array]:
    """The shared and private fraction of each column of `own`. `other` is on its main axes."""
    own = standardised(own)
    bends = _bends(other)

    def from_other(held: Array) -> Iterator[Array]:
        for features in (other, np.hstack([other[:, :_NARROW], bends])):
            for guess in linear.regress(features[~held], own[~held], features[held], _RIDGES):
                yield own[held] - guess

    def from_both(held: Array) -> Iterator[Array]:
        yield from _from_the_rest(own, own[:, :0], held)
        if related and own.shape[1] <= 10 * _NARROW:  # a wider view tells all that by itself
            yield from _from_the_rest(own, np.hstack([other[:, :_NARROW], bends]), held)

    units = codes(units) % 200
    total = _by_unit(np.square(filled(own)), units)
    unshared = _best(from_other, total, folds, units) if related else total
    unexplained = _best(from_both, unshared, folds, units)
    scale = total.sum(0).clip(1e-9)
    return (total - unshared).sum(0) / scale, (unshared - unexplained).sum(0) / scale


def _bends(other: Array) -> Array:
    """Curved features, on a scale that lets one ridge serve them and the straight ones."""
    count = int(np.clip(np.sqrt(len(other)) / 3, 2, 12))
    folded = standardised(abs(other[:, :count]))
    bends: Array = np.hstack([products(other, count), folded]) * other[:, :_NARROW].std() / 2
    return bends


def _from_the_rest(own: Array, other: Array, held: Array) -> Iterator[Array]:
    """Ridge regression of every column on all the others at once, by the inverse covariance."""
    values = np.hstack([filled(own), other])
    values -= values[~held].mean(0)
    directions, squares = axes(values[~held])
    mine, new = directions[: own.shape[1]], values[held] @ directions
    weights, missing = np.square(mine), np.isnan(own[held])
    for ridge in _RIDGES:
        kept = squares / linear.shrunk(squares, ridge)
        errors = values[held, : own.shape[1]] - new * kept @ mine.T
        yield np.where(missing, 0, errors / (1 - weights @ kept).clip(1e-6))


def _best(errors: Errors, before: Array, folds: Array, units: Array) -> Array:
    """Squared errors by unit and column: of the best setting, if it clearly lowers `before`."""
    parts = [
        [np.square(filled(found)) for found in errors(folds == fold)] for fold in np.unique(folds)
    ]
    units = units[np.argsort(folds, kind="stable")]
    best = before
    for setting in zip(*parts, strict=True):
        after = _by_unit(np.vstack(setting), units)
        gains = before - after
        clear = gains.mean(0) > 2 * gains.std(0) / np.sqrt(max(len(gains) - 1, 1))
        best = np.where(clear & (after.sum(0) < best.sum(0)), after, best)
    return best


def _by_unit(values: Array, units: Array) -> Array:
    sums: Array = group_means(values, units) * np.bincount(units)[:, None].astype(np.float32)
    return sums
