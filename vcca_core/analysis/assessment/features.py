"""Columns on a common scale, and the few straight and curved features that sum a view up."""

import numpy as np
from scipy import sparse, special, stats
from sklearn.utils.extmath import randomized_svd

from vcca_core.arrays import Array


def filled(values: Array) -> Array:
    """Centred columns, with the mean in place of each missing cell."""
    missing = np.isnan(values)
    return np.where(missing, 0, values) if missing.any() else values


def centre_and_spread(values: Array) -> tuple[Array, Array]:
    """Of each column's known cells. The spread of a constant column is infinite."""
    counts = (~np.isnan(values)).sum(0).clip(1)
    centre = filled(values).sum(0, dtype=np.float64) / counts
    spread = np.sqrt(np.square(filled(values - centre)).sum(0) / counts)
    return centre, np.where(spread > 1e-12 * abs(centre), spread, np.inf)


def standardised(values: Array) -> Array:
    """Missing cells stay missing, and a constant column becomes zeros."""
    centre, spread = centre_and_spread(values)
    scaled: Array = ((values - centre) / spread).astype(np.float32)
    return scaled


def tamed(values: Array) -> Array:
    """Standardised, with outliers drawn in. Unlike ranks, this keeps gaps and smoothness."""
    centred = values - _quantile(values, 0.5)
    scale = _quantile(abs(centred), 0.8)
    scale = 3 * np.where(scale > 0, scale, centre_and_spread(values)[1])
    return standardised(np.arcsinh(centred / scale))


def _quantile(values: Array, share: float) -> Array:
    """Of each column's known cells; np.nanquantile would loop over the columns in Python."""
    places = (share * (~np.isnan(values)).sum(0)).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), places[None], 0)


def normal_scores(values: Array) -> Array:
    """Each column's ranks, spread as a standard normal. Missing cells stay missing."""
    missing = np.isnan(values)
    ranks = stats.rankdata(np.where(missing, np.inf, values).T, axis=1).T
    shares = np.where(missing, np.nan, (ranks - 0.5) / (~missing).sum(0).clip(1))
    return standardised(special.ndtri(shares))


def axes(values: Array, at_most: int | None = None) -> tuple[Array, Array]:
    """The main axes of centred rows, a column each and largest first, and their sums of squares."""
    if not values.any():
        return np.zeros((values.shape[1], 0), values.dtype), np.zeros(0, values.dtype)
    if at_most and min(values.shape) > max(250, 3 * at_most):
        _, sizes, directions = randomized_svd(values, at_most, n_iter=2, random_state=0)
        kept = sizes > 1e-3 * sizes[0]
        return directions[kept].T, np.square(sizes[kept])
    wide = values.shape[1] > len(values)
    squares, vectors = np.linalg.eigh(values @ values.T if wide else values.T @ values)
    kept = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1][:at_most]
    squares, vectors = squares[kept], vectors[:, kept]
    return values.T @ (vectors / np.sqrt(squares)) if wide else vectors, squares


def components(values: Array, at_most: int) -> Array:
    scores: Array = values @ axes(values, at_most)[0]
    return scores


def products(values: Array, count: int) -> Array:
    """Squares and products of the first main axes, which follow a bend in any direction."""
    scores = standardised(components(values, count)).clip(-4, 4)
    first, second = np.tril_indices(scores.shape[1])
    return standardised(scores[:, first] * scores[:, second])


def category_blocks(view: Array) -> list[list[int]]:
    """Of centred columns, the runs in which each row has just one high value: a column of text."""
    missing, high = np.isnan(view), view > 0
    at_an_end = (view == np.fmin.reduce(view)) | (view == np.fmax.reduce(view)) | missing
    blocks, block, seen = [], list[int](), np.zeros(len(view), bool)
    for column in np.flatnonzero(at_an_end.all(0)).tolist():
        if block[-1:] != [column - 1] or (seen & high[:, column]).any():
            block, seen = [], missing[:, column]
        block, seen = [*block, column], seen | high[:, column]
        if seen.all():
            blocks.append(block)
            block = []
    return blocks


def spaced_columns(values: Array, at_most: int) -> Array:
    return values[:, :: max(-(-values.shape[1] // at_most), 1)]


def group_sums(values: Array, groups: Array) -> Array:
    """A row for each of the groups 0, 1, 2 and so on."""
    members = sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))
    sums: Array = members @ values
    return sums


def group_means(values: Array, groups: Array) -> Array:
    """Of each group's known cells."""
    missing = np.isnan(values)
    counts = group_sums(~missing if missing.any() else ~missing[:, :1], groups)
    means: Array = group_sums(filled(values), groups) / np.where(counts > 0, counts, np.nan)
    return means


def within_groups(values: Array, groups: Array) -> Array:
    differences: Array = values - group_means(values, groups)[groups]
    return differences
