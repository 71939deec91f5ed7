"""A view's cells, expected from the other view."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array
from vcca_core.models.factors.reading import Reading, present
from vcca_core.models.factors.regression import Regression

_SLOPE_PRIOR = 10  # the precision of the belief that a column's slope is 1


@dataclass(frozen=True)
class Forecast:
    regression: Regression
    slopes: Array  # of each column on its prediction

    def __call__(
        self, source: Reading, target: Reading, values: Array, draws: Array | None = None
    ) -> Array:
        """Standardised cells. A row that lacks the source view gets the means."""
        cells: Array = target.standard(self.regression(source.scores(values, draws))) * self.slopes
        return cells if draws is not None else cells * present(values)[:, None]

    def doubt(self, source: Reading, target: Reading, values: Array, count: int) -> Array:
        """The variance of the forecast over `count` draws of the missing inputs.

        Every row gets the same draws, so a row's result does not depend on its batch.
        """
        doubt = np.zeros((len(values), len(self.slopes)), np.float32)
        holed = np.isnan(source.columns.standard(values)).any(1)
        if holed.any():
            expected = self(source, target, values[holed])
            draws = np.random.default_rng(0).standard_normal(
                (count, sum(source.gaps.loadings.shape)), np.float32
            )
            for draw in draws:
                doubt[holed] += (self(source, target, values[holed], draw) - expected) ** 2 / count
        return doubt


def fit_slopes(held_out: Array, cells: Array) -> Array:
    """One ridge suits some columns better than others, and missing cells flatten a column's fit."""
    known = ~np.isnan(cells)
    noise = np.sum((cells - held_out) ** 2, 0, where=known) / known.sum(0).clip(1)
    prior = _SLOPE_PRIOR * noise + 1e-9
    together = np.sum(held_out * cells, 0, where=known) + prior
    slopes: Array = (together / (np.sum(held_out**2, 0, where=known) + prior)).clip(0)
    return slopes.astype(np.float32)
