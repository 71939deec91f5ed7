"""Reduced-rank ridge regression (Mukherjee and Zhu, 2011), cross-validated from Gram matrices.

    B = (X'X + ridge I)^-1 X'Y V V',   V = the first `rank` principal axes of the fitted Y

No single ridge and rank is trusted to predict. All are averaged, each by its chance of being best.
Full rank gets half of the weight outright, since few rows make some low rank look best by luck.
"""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from vcca_core.arrays import Array
from vcca_core.models.factors.axes import leading_eigenvectors
from vcca_core.models.factors.folds import Folds, gain
from vcca_core.models.factors.linear import Linear, Moments

MOST_FACTORS = 32
_RIDGES = np.logspace(-7, 1, 17)  # as shares of the trace of X'X
_NEARBY = np.arange(-3, 2)  # places on that grid; a lower rank needs less ridge
_STRONG = 6  # held-out R² times groups, which chance reaches less than once in a hundred times
_PRICE = 0.0125  # the share of the whole gain that a direction must give to count as a factor


class RidgeFit(NamedTuple):
    predictor: Linear
    held_out: Array  # what the predictor of the other folds gives for each row
    rank: int  # the smallest that does as well as any; 0 unless there is a clear gain
    directions: Array  # (targets, rank)
    factors: Linear  # the prediction along each direction, without the averaging
    held_out_factors: Array


class _Path:
    """The solution for each ridge, from some of the rows. A `penalty` is a place among them."""

    def __init__(self, sums: Moments, ridges: Array) -> None:
        self.mean_x, self.mean_y = sums.x / sums.count, sums.y / sums.count
        gram, cross = sums.centred
        self.squares, self.axes = leading_eigenvectors(gram, len(gram))
        self.cross = self.axes.T @ cross
        self.inverses = 1 / (self.squares + ridges[:, None])

    def rotated(self, x: Array) -> Array:
        rotated: Array = (x - self.mean_x) @ self.axes
        return rotated

    def solution(self, penalty: int, directions: Array | None = None) -> Array:
        """For `rotated` rows."""
        cross = self.cross if directions is None else self.cross @ directions
        solution: Array = cross * self.inverses[penalty, :, None]
        return solution

    def directions(self, penalty: int, count: int, within: Array | None = None) -> Array:
        fitted = self.solution(penalty, within) * np.sqrt(self.squares)[:, None]
        axes = leading_eigenvectors(fitted.T @ fitted, count)[1]
        return axes if within is None else within @ axes

    def blend(self, penalties: Array, directions: Array, chances: Array) -> Array:
        """The average solution. `chances` is (penalties, ranks): 0, 1, 2 ... and then full rank."""
        inverses = self.inverses[penalties].T
        kept = chances[:, -2:0:-1].cumsum(1)[:, ::-1]  # the chance that a rank takes in a direction
        reduced = ((self.cross @ directions) * (inverses @ kept)) @ directions.T
        blend: Array = reduced + self.cross * (inverses @ chances[:, -1:])
        return blend


class _Fold:
    """Held-out rows, and the path of all the others."""

    def __init__(self, path: _Path, rows: Array, x: Array, y: Array) -> None:
        self.path, self.rows = path, rows
        self.inputs, self.truth = path.rotated(x[rows]), y[rows] - path.mean_y

    def totals(self) -> Array:
        """The gain of each penalty at full rank, from Gram matrices alone."""
        path, inverses = self.path, self.path.inverses
        along = np.einsum("ij,ij->i", self.inputs.T @ self.truth, path.cross)
        overlaps = (self.inputs.T @ self.inputs) * (path.cross @ path.cross.T)
        totals: Array = 2 * inverses @ along - np.einsum("ij,ij->i", inverses @ overlaps, inverses)
        return totals

    def gains(self, penalties: Array, directions: Array) -> Array:
        """(rows, penalties, ranks), with the ranks as in `_Path.blend`."""
        gains = np.zeros((len(self.rows), len(penalties), directions.shape[1] + 2))
        truth = self.truth @ directions
        for at, penalty in enumerate(penalties):
            full = self.inputs @ self.path.solution(penalty)
            guess = full @ directions
            gains[:, at, 1:-1] = (guess * (2 * truth - guess)).cumsum(1)
            gains[:, at, -1] = gain(full, self.truth)
        return gains


def fit_ridge(
    x: Array,
    y: Array,
    folds: Folds,
    sums: dict[int, Moments] | None = None,
    rank: int | None = None,
) -> RidgeFit:
    """Each fold's `sums` may cover more rows than `x` and `y`, which are the ones scored."""
    sums = sums or {fold: Moments.of(x[rows], y[rows]) for fold, rows in folds.rows.items()}
    total = reduce(add, sums.values())
    ridges = _RIDGES * max(np.trace(total.centred[0]), 1e-6)
    whole = _Path(total, ridges)
    tests = [_Fold(_Path(total - sums[k], ridges), rows, x, y) for k, rows in folds.rows.items()]

    pilot = int(np.sum([test.totals() for test in tests], 0).argmax())
    penalties = np.unique((pilot + _NEARBY).clip(0, len(ridges) - 1))
    most = min(max(MOST_FACTORS, rank or 0), x.shape[1], y.shape[1])
    fold_axes = [test.path.directions(pilot, most) for test in tests]
    gains = np.empty((len(x), len(penalties), most + 2))
    for test, axes in zip(tests, fold_axes, strict=True):
        gains[test.rows] = test.gains(penalties, axes)
    chances = folds.chances(gains.reshape(len(x), -1)).reshape(gains.shape[1:]) / 2
    chances[:, -1] += folds.chances(gains[:, :, -1]) / 2

    best = gains.sum(0).argmax(0)  # for each rank
    if rank is None:
        variance = float(np.sum((y - whole.mean_y) ** 2))
        rank = _smallest_rank(gains[:, best[:-1], np.arange(most + 1)], variance, folds)
    penalty, whole_axes = penalties[best[rank]], whole.directions(pilot, most)
    directions = whole.directions(penalty, rank, within=whole_axes[:, :rank])

    held_out, held_out_factors = np.empty_like(y), np.empty((len(y), rank))
    for test, axes in zip(tests, fold_axes, strict=True):
        path = test.path
        held_out[test.rows] = test.inputs @ path.blend(penalties, axes, chances) + path.mean_y
        held_out_factors[test.rows] = test.inputs @ path.solution(penalty, directions)
    predictor = total.through_means(whole.axes @ whole.blend(penalties, whole_axes, chances))
    to_factors = whole.axes @ whole.solution(penalty, directions)
    factors = Linear(to_factors, -whole.mean_x @ to_factors)
    return RidgeFit(predictor, held_out, rank, directions, factors, held_out_factors)


def _smallest_rank(gains: Array, variance: float, folds: Folds) -> int:
    best = gains[:, gains.sum(0).argmax()]
    rank = folds.fewest_factors(gains, _PRICE * best.sum())
    # Among twenty rows, even a strong relation gains too unevenly to pass a t test every time.
    strong = best.sum() * folds.group_count > _STRONG * variance + 1e-9
    return rank if strong or folds.shows_gain(best) or folds.shows_gain(gains[:, rank]) else 0
