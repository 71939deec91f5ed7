"""The steps of a fit, in order."""

import numpy as np

from vcca_core.arrays import OTHER, VIEWS, Array, Matrix, View
from vcca_core.blas import one_blas_thread
from vcca_core.models.factors.decoder import Decoder
from vcca_core.models.factors.errors import Errors
from vcca_core.models.factors.forecast import Forecast, fit_slopes
from vcca_core.models.factors.gaps import Gaps
from vcca_core.models.factors.linear import Linear, Moments
from vcca_core.models.factors.loadings import correlations, signs
from vcca_core.models.factors.private import Private
from vcca_core.models.factors.regression import RegressionFit, fit_regression
from vcca_core.models.factors.sample import Sample
from vcca_core.models.factors.shared import Encoder, fit_encoder
from vcca_core.models.factors.solution import Side, Solution

_DOUBT_CELLS, _DOUBT_DRAWS = 50_000, 8  # enough to tell what missing inputs add to the errors


@one_blas_thread()
def fit_factors(
    x: Matrix,
    y: Matrix,
    *,
    groups: Array | None = None,
    shared: int | None = None,
    private: tuple[int | None, int | None] = (None, None),
    seed: int = 0,
) -> Solution:
    """Sizes that are None are chosen."""
    rng = np.random.default_rng(seed)
    sample = Sample({"x": x, "y": y}, groups, rng)
    folds, readings, sums = sample.folds, sample.readings, sample.sums()
    scores = {view: sample.scores[view][: sample.pairs] for view in VIEWS}
    cells = {v: readings[v].columns.standard(sample.values[v][: sample.pairs]) for v in VIEWS}
    if shared and shared > (most := min(values.shape[1] for values in scores.values())):
        raise ValueError(f"n_components is {shared}, but these tables allow at most {most}.")

    forward, encoder, held_out_z = _shared_factors(sample, sums["x"], None)
    if shared not in (None, held_out_z.shape[1]):
        forward, encoder, held_out_z = _shared_factors(sample, sums["x"], shared)
    backward = fit_regression(scores["y"], readings["y"], scores["x"], folds, sums["y"])
    from_y = fit_regression(scores["y"], readings["y"], held_out_z, folds)

    # A view's own z would fit its noise too, so loadings are on the other view's held-out z.
    loadings = {
        "x": correlations(cells["x"], from_y.held_out),
        "y": correlations(cells["y"], held_out_z),
    }
    turn = _order_and_signs(loadings["x"], loadings["y"])
    encoder, z_from_y = encoder.then(turn), from_y.regression.then(turn)
    z = {"x": encoder(sample.scores["x"], forward.regression), "y": z_from_y(sample.scores["y"])}
    z_weights = {"x": encoder.line.weights, "y": z_from_y.line.weights}
    drawn_from = {"x": z["x"][: sample.pairs], "y": turn(held_out_z)}

    def side(view: View, fit: RegressionFit, count: int | None) -> Side:
        reading, may_bend = readings[view], fit.regression.is_bent
        decoder = Decoder.of(drawn_from[view], scores[view], folds, may_bend=may_bend)
        straight = sample.scores[view] - decoder.bend(z[view])
        own = Private.of(reading, straight, z[view], z_weights[view], count)
        h = own(straight, z[view])
        return Side(
            reading,
            *_forecast(sample, view, cells[view], fit, rng),
            decoder,
            own,
            loadings=turn(loadings[view]),
            private_loadings=correlations(reading.columns.standard(sample.values[view]), h),
            noise=reading.standard(straight - decoder.line(z[view]) - h @ own.patterns).var(0),
        )

    sides = side("x", backward, private[0]), side("y", forward, private[1])
    return Solution(*sides, encoder, z_from_y)


def _shared_factors(
    sample: Sample, sums: dict[int, Moments] | None, count: int | None
) -> tuple[RegressionFit, Encoder, Array]:
    x, y = (sample.scores[view][: sample.pairs] for view in VIEWS)
    fit = fit_regression(x, sample.readings["x"], y, sample.folds, sums, count)
    return fit, *fit_encoder(x, y, fit, sample.folds, may_grow=count is None)


def _order_and_signs(x: Array, y: Array) -> Linear:
    """From both views' loadings. The factor that explains most of them comes first."""
    order = np.argsort(-(x**2).mean(0) - (y**2).mean(0), stable=True)
    return Linear(np.diag(signs(np.vstack([x, y])))[:, order], np.zeros(len(order)))


def _forecast(
    sample: Sample, view: View, cells: Array, fit: RegressionFit, rng: np.random.Generator
) -> tuple[Forecast, Errors, Gaps]:
    source, target = sample.readings[OTHER[view]], sample.readings[view]
    held_out = target.standard(fit.held_out)
    forecast = Forecast(fit.regression, fit_slopes(held_out, cells))
    held_out *= forecast.slopes
    inputs = sample.values[OTHER[view]][: sample.pairs][: 20 + _DOUBT_CELLS // len(source.axes)]
    doubt = forecast.doubt(source, target, inputs, _DOUBT_DRAWS).mean(0)
    limited = target.columns.limited(held_out)
    return forecast, Errors.of(cells - limited, doubt), Gaps.of(cells - held_out, rng)
