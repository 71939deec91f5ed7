"""The shared factors z: the directions of view 2 that view 1 predicts, as view 1 predicts them."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array
from vcca_core.models.factors.axes import principal_axes
from vcca_core.models.factors.folds import Folds
from vcca_core.models.factors.linear import Linear
from vcca_core.models.factors.regression import Regression, RegressionFit
from vcca_core.models.factors.ridge import MOST_FACTORS

_PRICE = 0.05  # of the whole gain. Bends mop up each other's errors, which are no factors.


@dataclass(frozen=True)
class Encoder:
    """z from view 1: a linear part, plus the bends that the linear factors cannot account for."""

    line: Linear
    from_bends: Array  # (view 2's axes, factors)

    def __call__(self, scores: Array, regression: Regression) -> Array:
        z: Array = self.line(scores) + regression.beyond_factors(scores) @ self.from_bends
        return z

    def then(self, change: Linear) -> Encoder:
        return Encoder(self.line.then(change), self.from_bends @ change.weights)


def fit_encoder(
    x: Array, y: Array, fit: RegressionFit, folds: Folds, *, may_grow: bool
) -> tuple[Encoder, Array]:
    """The encoder of factors with mean 0 and variance 1, and their held-out values."""
    directions = fit.linear.directions
    if may_grow and fit.held_out_beyond.any():
        directions = np.hstack([directions, _bent_directions(y, fit, folds)])
    pad = Linear(np.eye(fit.linear.rank, directions.shape[1]), np.zeros(directions.shape[1]))
    encoder = Encoder(fit.linear.factors.then(pad), directions)
    held_out = pad(fit.linear.held_out_factors) + fit.held_out_beyond @ directions
    z = encoder(x, fit.regression)
    spread = z.std(0).clip(1e-12)
    standardise = Linear(np.diag(1 / spread), -z.mean(0) / spread)
    return encoder.then(standardise), standardise(held_out)


def _bent_directions(y: Array, fit: RegressionFit, folds: Folds) -> Array:
    """Those that only a bend predicts, as when one view is the square of the other."""
    linear, bent = fit.linear.directions, fit.held_out_beyond
    outside = bent - bent @ linear @ linear.T
    axes = principal_axes(outside, MOST_FACTORS)[1][:, : MOST_FACTORS - fit.linear.rank]
    guess, truth = outside @ axes, (y - fit.held_out + bent) @ axes
    gains = np.column_stack([np.zeros(len(y)), guess * (2 * truth - guess)]).cumsum(1)
    whole_gain = np.sum((y - y.mean(0)) ** 2) - np.sum((y - fit.held_out) ** 2)
    return axes[:, : folds.fewest_factors(gains, _PRICE * whole_gain)]
