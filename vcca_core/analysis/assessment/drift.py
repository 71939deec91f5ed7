"""What the order of the rows holds: drift, or only a sorting. And how to take drift out."""

import functools
import itertools

import numpy as np
import pandas as pd
from scipy import fft, ndimage, stats

from vcca_core.analysis.assessment.features import (
    components,
    filled,
    group_means,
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
    sizes, leads, stepping = np.bincount(runs), [], []
    for view in views:
        # Steps must fit better than a smooth curve does, after allowing for the noise each fits.
        smooth = np.square(fft.dct(view, axis=0, norm="ortho")[2 * count :]).sum()
        leads.append(smooth + count * view.shape[1] - np.square(within_groups(view, runs)).sum())
        steps = np.square(np.diff(group_means(view, runs), axis=0)).sum(1)
        stepping.append(
            steps / (1 / sizes[1:] + 1 / sizes[:-1]) > stats.chi2.isf(1e-3, view.shape[1])
        )
    sharp = min(leads) > 0 and sum(leads) > 4 * count + 4
    return runs if sharp and np.mean(stepping[0] & stepping[1]) > 0.6 else None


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


def trend_terms(rows: int) -> int:
    """Of the polynomial in `surprises`. A short series cannot spare many."""
    return 4 if rows >= 150 else 2


def _without_curves(values: Array) -> Array:
    """Takes out a trend, and up to two cycles that stand far above the frequencies beside them."""
    rows, padding = len(values), 12

    def rest(curves: Array, series: Array) -> Array:
        left: Array = series - curves @ (np.linalg.pinv(curves) @ series)
        return left

    curves = np.polynomial.legendre.legvander(np.linspace(-1, 1, rows), trend_terms(rows) - 1)
    for _ in range(2):
        steps = np.diff(rest(curves, spaced_columns(values, 20)), axis=0).astype(np.float32)
        length = padding * fft.next_fast_len(rows)
        power = np.square(abs(fft.rfft(steps, length, axis=0))).sum(1)
        usual = ndimage.median_filter(power[::padding], 15, mode="mirror").repeat(padding)
        clear = power > (4 + 12 / steps.shape[1]) * usual[: len(power)]
        if not clear.any():
            break
        phases = 2 * np.pi * np.where(clear, power, 0).argmax() / length * np.arange(rows)
        curves = np.column_stack([curves, np.sin(phases), np.cos(phases)])
    return rest(curves, values)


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
    found: Array = np.where(np.isnan(values[lags:]), np.nan, rest)
    return found
