"""How much of each column the other view predicts, and how much the rest of its own view adds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from vcca_core.analysis.assessment import linear
from vcca_core.analysis.assessment.features import (
    axes,
    category_blocks,
    filled,
    group_sums,
    products,
    standardised,
)
from vcca_core.arrays import Array, codes

_RIDGES = (1e-3, 0.03, 0.3, 1, 5)
_NARROW = 60  # columns
_UNITS = 200  # more are bundled, to save time

# Given which rows are held out: their errors in every column, under each of a few settings.
Errors = Callable[[Array], Iterator[Array]]


@dataclass(frozen=True)
class HeldOut:
    folds: Array
    units: Array
    drifts: bool

    def fractions(self, own: Array, other: Array, related: bool) -> tuple[Array, Array]:
        """The shared and private fraction of each column of `own`. `other` is on its main axes."""
        own = standardised(own)
        blocks = category_blocks(own)
        curved = np.hstack([other[:, :_NARROW], _bends(other)])

        def from_other(held: Array) -> Iterator[Array]:
            for features in (other, curved):
                for guess in linear.regress(features[~held], own[~held], features[held], _RIDGES):
                    yield filled(own[held] - guess)

        def from_both(held: Array) -> Iterator[Array]:
            yield from _from_the_rest(own, own[:, :0], held, blocks)
            if related and own.shape[1] <= 10 * _NARROW:  # a wider view tells all that by itself
                yield from _from_the_rest(own, curved, held, blocks)

        nothing = filled(own)[np.argsort(self.folds, kind="stable")]
        unshared = self._smallest(from_other, nothing, 2) if related else nothing
        unexplained = self._smallest(from_both, unshared, 3)
        total, rest, noise = (np.square(e).sum(0) for e in (nothing, unshared, unexplained))
        return (total - rest) / total.clip(1e-9), (rest - noise) / total.clip(1e-9)

    def _smallest(self, errors: Errors, before: Array, doubt: float) -> Array:
        """Each column's errors, fold after fold, under the best setting that beats `before`.

        Under drift its steps must also agree with the column's by `doubt` standard errors.
        """
        units = codes(self.units)[np.argsort(self.folds, kind="stable")] % _UNITS
        squares = group_sums(np.square(before), units)
        best, lowest = before.copy(), squares.sum(0)
        for parts in zip(*(errors(self.folds == f) for f in np.unique(self.folds)), strict=True):
            after = np.vstack(parts)
            left = group_sums(np.square(after), units)
            # A few large cells make a gain look uneven, so a very large gain also counts.
            large = left.sum(0) < squares.sum(0) * np.exp(-12 / len(left))
            better = (left.sum(0) < lowest) & (large | _clearly_positive(squares - left))
            if self.drifts:  # drift predicts any other drift, but not its steps
                steps = np.diff(before, axis=0) * np.diff(before - after, axis=0)
                better &= _clearly_positive(group_sums(steps, units[1:]), doubt)
            np.copyto(best, after, where=better)
            lowest = np.where(better, left.sum(0), lowest)
        return best


def _clearly_positive(values: Array, errors: float = 2) -> Array:
    clear: Array = values.mean(0) > errors * values.std(0) / np.sqrt(max(len(values) - 1, 1))
    return clear


def _bends(other: Array) -> Array:
    """Curved features, on a scale that lets one ridge serve them and the straight ones."""
    count = int(np.clip(np.sqrt(len(other)) / 3, 2, 12))
    folded = standardised(abs(other[:, :count]))
    scale = other[:, :_NARROW].std() if other.size else 0
    bends: Array = np.hstack([products(other, count), folded]) * scale / 2
    return bends


def _from_the_rest(
    own: Array, other: Array, held: Array, blocks: list[list[int]]
) -> Iterator[Array]:
    """Ridge regression of every column on all the others at once, by the inverse covariance.

    The columns of a block are left out together, as each category follows from the others.
    """
    values = np.hstack([filled(own), other])
    values -= values[~held].mean(0)
    directions, squares = axes(values[~held])
    mine, new = directions[: own.shape[1]], values[held] @ directions
    weights, missing = np.square(mine), np.isnan(own[held])
    for ridge in _RIDGES:
        kept = squares / linear.shrunk(squares, ridge)
        errors = values[held, : own.shape[1]] - new * kept @ mine.T
        alone = errors / (1 - weights @ kept).clip(1e-6)
        for block in blocks:
            precision = np.eye(len(block)) - mine[block] * kept @ mine[block].T
            alone[:, block] = errors[:, block] @ np.linalg.pinv(precision)
        yield np.where(missing, 0, alone)
