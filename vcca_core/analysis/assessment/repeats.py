"""Finding rows that repeat one another when nobody has named their groups."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from vcca_core.analysis.assessment.features import (
    category_blocks,
    components,
    filled,
    group_means,
    spaced_columns,
    standardised,
)
from vcca_core.arrays import Array, codes

_MAX_CLASSES = 12
_COLUMNS = 300  # of each view, at most


def look_like_subjects(count: int, rows: int) -> bool:
    """Whether `count` clusters of rows are better taken for subjects than for classes.

    The numbers alone cannot tell the two apart, yet a class that shows in both views relates
    them and a subject does not. Classes are usually few and large.
    """
    return count > _MAX_CLASSES or (count >= 5 and rows <= count**2 * min(count / 2, 4))


def repeated_rows(x: Array, y: Array) -> Array | None:
    """A number for each row, shared by copies and by measurements of one subject, if any are."""
    x, y = _categories_as_one(x), _categories_as_one(y)
    x, y = (spaced_columns(view[:, filled(view).any(0)], _COLUMNS) for view in (x, y))
    if not (x.size and y.size) or len(x) < 10:
        return None
    random = np.random.default_rng(0)
    real = [_squared_distances(view) for view in (x, y)]
    # Shuffled columns show how much clumping comes from rounding and from categories alone.
    shuffled = [_squared_distances(random.permuted(view, axis=0)) for view in (x, y)]
    both = np.sqrt(real[0] + real[1]), np.sqrt(shuffled[0] + shuffled[1])

    def candidates() -> Iterator[Array | None]:
        yield _copies(*both, x.shape[1] + y.shape[1])
        yield _clusters(*both, (x, y))
        for near, chance, view in zip(real, shuffled, (x, y), strict=True):
            # One view may describe the subject, and only the other the visit.
            yield _copies(np.sqrt(near), np.sqrt(chance), view.shape[1])

    for groups in candidates():
        if groups is not None and not _is_path(groups, both[0]):
            # Subjects may lie behind copies, and near copies behind exact ones.
            wider = repeated_rows(group_means(x, groups), group_means(y, groups))
            return groups if wider is None else wider[groups]
    return None


def _categories_as_one(view: Array) -> Array:
    """A column for each category would outweigh the rest, and make its rows look like repeats."""
    view = view.copy()
    for block in category_blocks(view):
        numbers = np.where(np.isnan(view[:, block[0]]), np.nan, view[:, block].argmax(1))
        view[:, block], view[:, block[:1]] = 0, standardised(numbers[:, None])
    return view


def _is_path(groups: Array, distances: Array) -> bool:
    """Whether the clusters are only stretches of a series, which are left to the test of drift."""
    square, together = squareform(distances), np.triu(groups[:, None] == groups, 1)
    neighbours = square.diagonal(1)[together.diagonal(1)]
    if len(neighbours) < (len(groups) - groups.max() - 1) / 2:
        return False
    return bool(groups.max() < _MAX_CLASSES or neighbours.mean() < 0.9 * square[together].mean())


def _squared_distances(values: Array) -> Array:
    """The mean over the columns that both rows have. Rows with too few of them are far apart."""
    known, values = (~np.isnan(values)).astype(np.float32), filled(values)
    squares = np.square(values)
    sums = np.hstack([squares, known, -2 * values]) @ np.hstack([known, squares, values]).T
    common = squareform(known @ known.T, checks=False)
    distances: Array = squareform(sums, checks=False) / common.clip(1)
    distances[common < min(values.shape[1] / 3, 5)] = 1
    distances[distances < 1e-5] = 0  # rounding error
    return distances


def _copies(distances: Array, shuffled: Array, columns: int) -> Array | None:
    """Rows joined by links that are far shorter than all the other links between rows."""
    tree = linkage(distances, "single")
    links, rows = tree[:, 2], len(tree) + 1
    short = np.searchsorted(links, links, side="right")
    long = len(links) - np.searchsorted(links, 2 * links, side="right")
    middling = len(links) - short - long
    clear = (5 * middling <= np.minimum(short, long) - 4) | (links == 0)
    clear &= [look_like_subjects(rows - count, rows) for count in short]
    if not clear.any():
        return None
    cut = np.where(clear, np.minimum(short, long) / (middling + 1), 0).argmax()
    # Copies make about as many close pairs as chance does only where values are few.
    chance = 3 * (shuffled <= links[cut]).sum() + (4 if columns < 4 else 0)
    if chance >= (distances <= links[cut]).sum():
        return None
    return codes(fcluster(tree, links[cut], "distance"))


def _clusters(distances: Array, shuffled: Array, views: tuple[Array, Array]) -> Array | None:
    """Many small clusters that stand apart much better than fewer and larger ones do."""
    tree, square = linkage(distances, "ward"), squareform(distances)
    rows, heights = len(square), tree[::-1, 2]
    counts = np.unique(np.geomspace(2, 0.7 * rows, 14).astype(int))
    jumps = heights[counts[0] - 2 : counts[-1] - 1] / heights[1 : counts[-1]].clip(1e-6)
    # The sharpest jump in each range of counts is the likeliest cut in it.
    counts = np.array(
        [low + jumps[low - 2 : high - 2].argmax() for low, high in itertools.pairwise(counts)]
    )
    widths = np.array([_silhouette(tree, square, count) for count in counts])
    count, width = counts[widths.argmax()], widths.max()
    if not look_like_subjects(count, rows) or (width < 0.35 and rows > 30 * count):
        return None  # large, loose clusters are kinds of things, however many there are
    coarser = _silhouette(tree, square, max(count // 3, 2))
    chance = _silhouette(linkage(shuffled, "ward"), squareform(shuffled), count)
    if width < max(coarser, chance) * (1.2 + 2 / np.sqrt(rows)):
        return None
    # Rows that follow a few factors closely have near neighbours too, without being repeats.
    scores = components(np.hstack([filled(view) / view.shape[1] ** 0.5 for view in views]), 200)
    smooth = pdist(np.random.default_rng(0).permuted(scores, axis=0))
    if width < _silhouette(linkage(smooth, "ward"), squareform(smooth), count) * 1.5:
        return None
    return codes(fcluster(tree, count, "maxclust"))


def _silhouette(tree: Array, distances: Array, count: int) -> float:
    """As scikit-learn's, which loops over rows and is too slow to try at every cut."""
    groups = codes(fcluster(tree, count, "maxclust"))
    means, sizes = group_means(distances, groups), np.bincount(groups)[groups]
    rows = np.arange(len(groups))
    own = means[groups, rows] * sizes / (sizes - 1).clip(1)
    means[groups, rows] = distances.max()
    nearest = means.min(0)
    return float(np.mean((sizes > 1) * (nearest - own) / np.maximum(nearest, own).clip(1e-9)))
