"""What the order of the rows holds: drift, or only a sorting. And how to take drift out."""

import functools
import itertools

import numpy as np
import pandas as pd
from scipy import fft, stats

from vcca_core.analysis.assessment.features import (
    components,
    filled,
    normal_scores,
    spaced_columns,
    standardised,
    within_groups,
)
from vcca_core.arrays import Array

_MAX_RUNS = 60
_MIN_RUN = 5


def both_drift(x: Array, y: Array) -> bool:
    """Drift in one view alone fakes no relation, but a little matters beside a lot."""
    if len(x) < 10:
        return False
    clearer, fainter = sorted(_order_p_value(view) for view in (x, y))
    return fainter < 0.02 or (clearer < 1e-4 and fainter < 0.2)


def _order_p_value(view: Array) -> float:
    """Against rows in random order: likeness of neighbours, a trend or a cycle."""
    columns = filled(normal_scores(spaced_columns(view, 1000)))
    axes = standardised(components(columns, 20))
    if not axes.size:
        return 1.0
    series, rows = np.hstack([axes, columns]), len(view)
    # Each look pays for itself in Bonferroni's way; main axes and slow cycles pay least.
    costs = np.r_[_rising_costs(axes.shape[1]), np.full(columns.shape[1], 2 * columns.shape[1])]
    steps = series[1:] * series[:-1] + 1 / rows
    alike = steps.sum(0) / np.sqrt(np.square(steps).sum(0).clip(rows))
    together = alike[: axes.shape[1]].sum() / np.sqrt(axes.shape[1])
    slow = abs(fft.dct(series, axis=0, norm="ortho")[1:5])
    cycle = np.square(abs(fft.rfft(series, 2 * rows, axis=0))).max(0) / rows
    return 2 * min(
        float(2 * stats.norm.sf(abs(together))),
        (2 * stats.norm.sf(abs(alike)) * costs).min(),
        (2 * stats.norm.sf(slow) * _rising_costs(4)[:, None] * costs).min(),
        (np.exp(-cycle) * rows * costs).min(),
    )


def _rising_costs(count: int) -> Array:
    return np.arange(1, count + 1) * np.arange(2, count + 2)


def sorted_by_a_column(x: Array, y: Array) -> bool:
    """Whether a measurement in just one view never turns back, so that the order is no time."""

    def has_sorted_column(view: Array) -> bool:
        gaps = filled(np.diff(view, axis=0))
        one_way = (gaps.min(0) >= 0) | (gaps.max(0) <= 0)
        gaps = abs(gaps[:, one_way])
        # A counter or a smooth curve rises evenly; sorted measurements rise by fits and starts.
        uneven = abs(np.diff(gaps, axis=0)).sum(0) > 0.5 * gaps.sum(0)
        return bool((uneven & ((gaps > 0).sum(0) >= 15)).any())

    return has_sorted_column(x) != has_sorted_column(y)


def level_runs(x: Array, y: Array) -> Array | None:
    """The run that each row is in, if both views step sharply at the same rows."""
    views = [components(filled(spaced_columns(view, 1000)), 12) for view in (x, y)]
    noises = [np.square(np.diff(view, axis=0)).mean(0).clip(1e-6) / 2 for view in views]
    views = [view / np.sqrt(noise) for view, noise in zip(views, noises, strict=True)]
    runs = _runs(np.hstack(views))
    count = runs[-1] + 1
    if not 1 < count < _MAX_RUNS:
        return None
    for view in views:
        # Steps must fit better than a smooth curve does, after allowing for the noise each fits.
        steps = np.square(within_groups(view, runs)).sum()
        smooth = np.square(fft.dct(view, axis=0, norm="ortho")[2 * count :]).sum()
        if smooth + count * view.shape[1] - steps < 2 * count + 2:
            return None
    return runs


def _runs(values: Array) -> Array:
    """Cuts the rows at the best place again and again, while a cut gains more than noise would."""
    rows, columns = values.shape
    sums = np.vstack([np.zeros(columns), values.cumsum(0, dtype=np.float64)])

    @functools.cache
    def best_cut(start: int, end: int) -> tuple[float, int]:
        cuts = np.arange(start + _MIN_RUN, end - _MIN_RUN + 1)
        if not len(cuts):
            return 0, start
        share = (cuts - start) / (end - start)
        excess = sums[cuts] - sums[start] - share[:, None] * (sums[end] - sums[start])
        gains = np.square(excess).sum(1) / (share * (1 - share) * (end - start))
        return gains.max(), cuts[gains.argmax()]

    edges, least = [0, rows], stats.chi2.isf(0.001 / rows, columns)
    while len(edges) <= _MAX_RUNS:
        gain, cut = max(best_cut(start, end) for start, end in itertools.pairwise(edges))
        if gain < least:
            break
        edges = sorted([*edges, cut])
        for index in range(1, len(edges) - 1):  # an early cut may have fallen between two steps
            edges[index] = best_cut(edges[index - 1], edges[index + 1])[1]
    return np.repeat(np.arange(len(edges) - 1), np.diff(edges))


def curve_count(rows: int) -> int:
    """How many curves `surprises` fits to a series: a polynomial's terms, and two for a cycle."""
    return 8 if rows >= 50 else 2


def _without_curves(values: Array) -> Array:
    """Takes a trend out and, from a long series, the strongest cycles of its values and steps."""

    def rest(curves: Array) -> Array:
        left: Array = values - curves @ (np.linalg.pinv(curves) @ values)
        return left

    long = curve_count(len(values)) > 2
    curves = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(values)), 3 if long else 1)
    for differences in (0, 1) if long else ():
        series = np.diff(spaced_columns(rest(curves), 40), differences, axis=0)
        length = fft.next_fast_len(12 * len(series))
        power = np.square(abs(fft.rfft(series.astype(np.float32), length, axis=0))).sum(1)
        phases = 2 * np.pi * power.argmax() / length * np.arange(len(values))
        curves = np.column_stack([curves, np.sin(phases), np.cos(phases)])
    return rest(curves)


def surprises(values: Array, times: Array) -> Array:
    """What neither a trend nor its own last rows foretell of each column. The first rows go."""
    lags, gaps = int(np.clip(len(values) // 15, 1, 12)), np.diff(times)
    # Rows that were left out get their places back, so that steps and cycles keep their length.
    places = np.r_[0, np.round(gaps / np.median(gaps)).clip(1, 5).cumsum()].astype(int)
    whole = pd.DataFrame(values, places).reindex(range(places[-1] + 1))
    series = _without_curves(filled(whole.interpolate(limit_direction="both").to_numpy())).T
    parts = []
    for part in np.array_split(series, series.size // 200_000 + 1):
        windows = np.lib.stride_tricks.sliding_window_view(part, lags + 1, axis=1).copy()
        gram = windows.mT @ windows
        weights = np.linalg.solve(gram[:, :-1, :-1] + 1e-9 * np.eye(lags), gram[:, :-1, -1:])
        parts.append(windows[..., -1] - (windows[..., :-1] @ weights)[..., 0])
    rest = np.vstack(parts).T[places[lags:] - lags]
    rest[:, rest.std(0) < 1e-4] = 0  # a counter leaves only rounding, which two counters share
    return np.where(np.isnan(values[lags:]), np.nan, rest)
