"""A fitted model, applied to dense rows in which NaN is a missing cell."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import OTHER, Array, View
from vcca_core.models.factors.decoder import Decoder
from vcca_core.models.factors.errors import Errors
from vcca_core.models.factors.forecast import Forecast
from vcca_core.models.factors.gaps import Gaps
from vcca_core.models.factors.private import Private
from vcca_core.models.factors.reading import Reading, present
from vcca_core.models.factors.regression import Regression
from vcca_core.models.factors.shared import Encoder

_DRAWS = 32


@dataclass(frozen=True)
class Side:
    """All that is known of one view."""

    reading: Reading
    forecast: Forecast  # of this view, from the other
    errors: Errors  # of that forecast
    error_gaps: Gaps  # how those errors go together
    decoder: Decoder
    private: Private
    loadings: Array  # (columns, shared factors)
    private_loadings: Array
    noise: Array  # each standardised column's variance around what z and h give


@dataclass(frozen=True)
class Solution:
    x: Side
    y: Side
    z_from_x: Encoder
    z_from_y: Regression

    def side(self, view: View) -> Side:
        return self.x if view == "x" else self.y

    def shared(self, view: View, values: Array) -> Array:
        """A row that lacks the view gets the mean, 0."""
        z = self._z(view, self.side(view).reading.scores(values))
        return np.where(present(values)[:, None], z, 0)

    def private(self, view: View, values: Array) -> Array:
        side = self.side(view)
        scores = side.reading.scores(values)
        z = self._z(view, scores)
        h = side.private(scores - side.decoder.bend(z), z)
        return np.where(present(values)[:, None], h, 0)

    def decode(self, view: View, z: Array, h: Array) -> Array:
        side = self.side(view)
        scores = side.decoder(z) + h @ side.private.patterns
        return side.reading.columns.restore(side.reading.standard(scores))

    def predict(self, view: View, values: Array) -> Array:
        """The other view."""
        source, target = self.side(view), self.side(OTHER[view])
        return target.reading.columns.restore(
            target.forecast(source.reading, target.reading, values)
        )

    def interval(self, view: View, values: Array, level: float) -> tuple[Array, Array]:
        """The ends between which a cell of the other view lies with the chance `level`."""
        source, target = self.side(view), self.side(OTHER[view])
        doubt = target.forecast.doubt(source.reading, target.reading, values, _DRAWS)
        columns, reach = target.reading.columns, target.errors.reach(level, doubt)
        centre = columns.limited(target.forecast(source.reading, target.reading, values))
        return columns.restore(centre - reach), columns.restore(centre + reach)

    def fill(self, view: View, values: Array, other: Array) -> Array:
        """`values` with each NaN inferred from the other view and from the row's known cells."""
        side, source = self.side(view), self.side(OTHER[view])
        cells = side.reading.columns.standard(values)
        expected = side.forecast(source.reading, side.reading, other)
        from_both = expected + side.error_gaps.fill(cells - expected)
        guess = np.where(present(other)[:, None], from_both, side.reading.gaps.fill(cells))
        return np.where(np.isnan(values), side.reading.columns.restore(guess), values)

    def _z(self, view: View, scores: Array) -> Array:
        if view == "y":
            return self.z_from_y(scores)
        return self.z_from_x(scores, self.y.forecast.regression)
