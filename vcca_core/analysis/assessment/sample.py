"""The rows that are assessed: those with both views, and of a large table only some."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from vcca_core.analysis.assessment.features import tamed
from vcca_core.analysis.assessment.layout import Layout
from vcca_core.analysis.assessment.repeats import repeated_rows
from vcca_core.arrays import Array, Matrix, dense, has_values

MIN_ROWS = 10
MAX_ROWS = 10_000
_MAX_VALUES = 2_000_000  # which allows wide views fewer rows
_FEWEST_ROWS = 600  # however wide they are
_FEWEST_GROUPS = 200
_SEARCHED_ROWS = 1_200  # for repeats, at a cost that grows with the square
_REPEATED_ROWS = 2_500  # once near repeats are known to be there


@dataclass(frozen=True)
class Sample:
    rows: Array  # places in the whole table
    x: Array
    y: Array
    tamed_x: Array
    tamed_y: Array
    layout: Layout
    paired: int  # rows of the whole table that have both views

    @classmethod
    def of(
        cls,
        x: Matrix,
        y: Matrix,
        groups: Array | None,
        classes: int,
        random: np.random.Generator,
        order: Array | None = None,
    ) -> Sample:
        """`classes` is how many the labels have: as many clusters are no sign of repeats."""
        order = np.arange(x.shape[0]) if order is None else order
        times = np.flatnonzero((has_values(x) & has_values(y))[order])
        paired = order[times]
        if len(paired) < MIN_ROWS:
            raise ValueError(
                f"An assessment needs {MIN_ROWS} rows with both views, and there are {len(paired)}."
            )
        limit = int(np.clip(_MAX_VALUES // (x.shape[1] + y.shape[1]), _FEWEST_ROWS, MAX_ROWS))
        named = None if groups is None else _numbered(groups[paired])
        chosen = _at_most(limit, len(paired), named, random)
        tame = [tamed(dense(view[paired[chosen]])) for view in (x, y)]
        kept, repeats = _repeats(tame[0], tame[1], random)
        if repeats is not None and repeats.max() + 1 <= 1.5 * classes:
            repeats = None
        chosen, tame_x, tame_y = chosen[kept], tame[0][kept], tame[1][kept]
        rows, named = paired[chosen], None if named is None else named[chosen]
        layout = Layout.of(tame_x, tame_y, named, repeats, times[chosen])
        return cls(rows, dense(x[rows]), dense(y[rows]), tame_x, tame_y, layout, len(paired))


def _numbered(groups: Array) -> Array | None:
    """A row with no group stands alone. One group of all the rows is no grouping."""
    numbers: Array = pd.factorize(groups)[0]
    alone = numbers < 0
    numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
    return numbers if numbers.any() else None


def _at_most(limit: int, total: int, groups: Array | None, random: np.random.Generator) -> Array:
    """Whole groups, which are thinned in turn if too few of them would fit."""
    if groups is None or total <= limit:
        return _spaced(limit, total)
    sizes = np.bincount(groups)
    order = random.permutation(len(sizes))
    count = max(int(np.searchsorted(sizes[order].cumsum(), limit)), _FEWEST_GROUPS)
    rows = np.flatnonzero(np.isin(groups, order[:count]))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return np.sort(rows[_spaced(limit, len(rows))])


def _spaced(limit: int, total: int) -> Array:
    """Even steps keep drift as it is. A slip now and then keeps them out of step with a cycle."""
    step = -(-total // limit)
    places = np.arange(0, total, step)
    if step > 1:
        places += np.arange(len(places)) // 100
    return places[places < total]


def _repeats(x: Array, y: Array, random: np.random.Generator) -> tuple[Array, Array | None]:
    """The rows to keep, and which of them repeat one another."""
    everything = np.arange(len(x))
    searched = np.sort(random.permutation(everything)[:_SEARCHED_ROWS])
    found = repeated_rows(x[searched], y[searched])
    if found is None or len(searched) == len(x):
        return everything, found
    copies = pd.factorize(np.array([row.tobytes() for row in np.hstack([x, y])], object))[0]
    if len(np.unique(copies[searched])) <= 1.02 * (found.max() + 1):
        return everything, copies
    kept = _spaced(_REPEATED_ROWS, len(x))
    return kept, repeated_rows(x[kept], y[kept])
