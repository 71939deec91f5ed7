"""One view predicted from the other: a straight line, then three bends, each kept only if it helps.

The first bend is a surface over the linear factors, so it changes how they show in the target.
The other two, a curve for each column and a surface over the main axes, change the factors.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from vcca_core.arrays import Array
from vcca_core.models.factors.bends import Bend
from vcca_core.models.factors.folds import Folds
from vcca_core.models.factors.linear import Linear, Moments
from vcca_core.models.factors.reading import Reading
from vcca_core.models.factors.ridge import RidgeFit, fit_ridge

_FEWEST_AXES = 12  # under the last bend, which also takes any others that stand out from noise
_MOST_CURVES = 64  # a view with more columns gets none


@dataclass(frozen=True)
class Regression:
    line: Linear
    factors: Linear
    over_factors: Bend
    to_columns: Array  # (axes, columns with a curve)
    over_columns: Bend
    over_axes: Bend

    def __call__(self, scores: Array) -> Array:
        result: Array = self.line(scores) + self.over_factors(self.factors(scores))
        return result + self.beyond_factors(scores)

    def beyond_factors(self, scores: Array) -> Array:
        curves: Array = self.over_columns(scores @ self.to_columns)
        return curves + self.over_axes(scores[:, : self.over_axes.landmarks.shape[1]])

    def then(self, turn: Linear) -> Regression:
        """With its outputs mixed by `turn`, which has no offset."""
        bends = {
            name: getattr(self, name) for name in ("over_factors", "over_columns", "over_axes")
        }
        turned = {name: replace(b, output=b.output.then(turn)) for name, b in bends.items()}
        return replace(self, line=self.line.then(turn), **turned)

    @property
    def is_bent(self) -> bool:
        return any([self.over_factors, self.over_columns, self.over_axes])


class RegressionFit(NamedTuple):
    regression: Regression
    linear: RidgeFit
    held_out: Array
    held_out_beyond: Array  # the part of it that `beyond_factors` gives


def fit_regression(
    scores: Array,
    reading: Reading,
    target: Array,
    folds: Folds,
    sums: dict[int, Moments] | None = None,
    rank: int | None = None,
) -> RegressionFit:
    axes, main = reading.axes, max(_FEWEST_AXES, reading.gaps.loadings.shape[1])
    linear = fit_ridge(scores, target, folds, sums, rank)
    left = target - linear.held_out
    over_factors, first = Bend.of(linear.held_out_factors, left, folds, surface=True)
    to_columns = axes[: len(axes) if len(axes) <= _MOST_CURVES else 0].T
    over_columns, second = Bend.of(scores @ to_columns, left - first, folds, surface=False)
    over_axes, third = Bend.of(scores[:, :main], left - first - second, folds, surface=True)
    regression = Regression(
        linear.predictor, linear.factors, over_factors, to_columns, over_columns, over_axes
    )
    return RegressionFit(
        regression, linear, linear.held_out + first + second + third, second + third
    )
