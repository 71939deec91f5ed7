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
_PRICE = 0.0125  # the share of the whole gain that a direction must give to count as a factor


class RidgeFit(NamedTuple):
    predictor: Linear
    held_out: Array  # what the predictor of the other folds gives for each row
    rank: int  # the smallest that does as well as any; 0 unless there is a clear gain
    directions: Array  # (targets, rank)
    factors: Linear  # the prediction along each direction, without the averaging
    held_out_factors: Array


class _Path:
    """The solutions for every ridge, on some of the rows."""

    def __init__(self, sums: Moments) -> None:
        self.mean_x, self.mean_y = sums.x / sums.count, sums.y / sums.count
        gram, cross = sums.centred
        self.squares, self.axes = leading_eigenvectors(gram, len(gram))
        self.cross = self.axes.T @ cross

    def rotated(self, x: Array) -> Array:
        rotated: Array = (x - self.mean_x) @ self.axes
        return rotated

    def solution(self, ridge: float) -> Array:
        """For `rotated` rows."""
        solution: Array = self.cross / (self.squares + ridge)[:, None]
        return solution

    def directions(self, ridge: float, count: int, within: Array | None = None) -> Array:
        fitted = self.solution(ridge) * np.sqrt(self.squares)[:, None]
        if within is not None:
            return within @ leading_eigenvectors((fitted @ within).T @ (fitted @ within), count)[1]
        return leading_eigenvectors(fitted.T @ fitted, count)[1]

    def blend(self, ridges: Array, directions: Array, chances: Array) -> Array:
        """The average solution. `chances` is (ridges, ranks): 0, 1, 2 ... and lastly full rank."""
        inverses = 1 / (self.squares[:, None] + ridges)
        kept = chances[:, -2:0:-1].cumsum(1)[:, ::-1]  # the chance that a rank takes in a direction
        reduced = ((self.cross @ directions) * (inverses @ kept)) @ directions.T
        blend: Array = reduced + self.cross * (inverses @ chances[:, -1:])
        return blend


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
    whole = _Path(total)
    paths = [(rows, _Path(total - sums[fold])) for fold, rows in folds.rows.items()]
    tests = [(path.rotated(x[rows]), y[rows] - path.mean_y) for rows, path in paths]

    ridges = _RIDGES * max(whole.squares.sum(), 1e-6)
    full = np.empty((len(x), len(ridges)))
    for (rows, path), (inputs, truth) in zip(paths, tests, strict=True):
        for at, ridge in enumerate(ridges):
            full[rows, at] = gain(inputs @ path.solution(ridge), truth)
    best = full.sum(0).argmax()
    nearby = np.unique((best + _NEARBY).clip(0, len(ridges) - 1))
    pilot, ridges = ridges[best], ridges[nearby]

    most = min(max(MOST_FACTORS, rank or 0), x.shape[1], y.shape[1])
    fold_directions = [path.directions(pilot, most) for _, path in paths]
    gains = np.zeros((len(x), len(ridges), most + 2))
    gains[:, :, -1] = full[:, nearby]
    for (rows, path), (inputs, truth), axes in zip(paths, tests, fold_directions, strict=True):
        cross, truth = path.cross @ axes, truth @ axes
        for at, ridge in enumerate(ridges):
            guess = inputs @ (cross / (path.squares + ridge)[:, None])
            gains[rows, at, 1:-1] = (guess * (2 * truth - guess)).cumsum(1)
    chances = folds.chances(gains.reshape(len(x), -1)).reshape(gains.shape[1:]) / 2
    chances[:, -1] += folds.chances(gains[:, :, -1]) / 2

    best_ridges = gains.sum(0).argmax(0)
    if rank is None:
        rank = _smallest_rank(gains[:, best_ridges, np.arange(most + 2)][:, :-1], folds)
    ridge, axes = ridges[best_ridges[rank]], whole.directions(pilot, most)
    directions = whole.directions(ridge, rank, within=axes[:, :rank])

    held_out, held_out_factors = np.empty_like(y), np.empty((len(y), rank))
    for (rows, path), (inputs, _), fold_axes in zip(paths, tests, fold_directions, strict=True):
        held_out[rows] = inputs @ path.blend(ridges, fold_axes, chances) + path.mean_y
        held_out_factors[rows] = inputs @ (path.solution(ridge) @ directions)
    to_factors = whole.axes @ (whole.solution(ridge) @ directions)
    return RidgeFit(
        total.through_means(whole.axes @ whole.blend(ridges, axes, chances)),
        held_out,
        rank,
        directions,
        Linear(to_factors, -whole.mean_x @ to_factors),
        held_out_factors,
    )


def _smallest_rank(gains: Array, folds: Folds) -> int:
    best = gains[:, gains.sum(0).argmax()]
    rank = folds.fewest_factors(gains, _PRICE * best.sum())
    return rank if folds.shows_gain(best) or folds.shows_gain(gains[:, rank]) else 0
