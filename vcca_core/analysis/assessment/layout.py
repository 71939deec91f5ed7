"""Which rows are not independent of one another, and folds that keep those rows together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from vcca_core.analysis.assessment import drift
from vcca_core.analysis.assessment.features import group_means, within_groups
from vcca_core.analysis.assessment.repeats import look_like_subjects
from vcca_core.arrays import Array, codes

FOLDS = 5
_STRETCHES = 4  # of a fold, under drift


@dataclass(frozen=True)
class Layout:
    groups: Array  # numbered as they first occur; a row that stands alone is its own group
    named: bool  # by the user
    repeats: Array | None  # the same for rows that were found to repeat, named or not
    times: Array  # each row's place in the file
    runs: Array  # for each group, its run in a file that is sorted by class
    drifts: bool  # from group to group, in both views

    @classmethod
    def of(
        cls, x: Array, y: Array, named: Array | None, repeats: Array | None, times: Array
    ) -> Layout:
        groups = pd.factorize(_joined(named, repeats, len(x)))[0]
        runs, drifts = _order(group_means(x, groups), group_means(y, groups))
        if look_like_subjects(runs[-1] + 1, len(runs)):
            if named is None and not drifts:
                repeats = groups = runs[groups]
                drifts = drift.both_drift(group_means(x, groups), group_means(y, groups))
            else:
                drifts = True
            runs = np.zeros(groups.max() + 1, int)
        return cls(groups, named is not None, repeats, times, runs, drifts)

    def folds(self, classes: Array | None, random: np.random.Generator) -> tuple[Array, Array]:
        """Each row's fold, and its unit: the rows whose errors count as one observation."""
        sizes, first_rows = np.bincount(self.groups), np.unique(self.groups, return_index=True)[1]
        strata = self.runs if classes is None else classes[first_rows]
        if not self.drifts:
            order = np.lexsort([random.random(len(sizes)), sizes, strata])
            return (np.argsort(order) % FOLDS)[self.groups], self.groups
        if np.count_nonzero(np.diff(strata)) > 2 * len(np.unique(strata)):
            strata = self.runs  # the classes alternate, so every stretch has them anyway
        in_order = pd.Series(strata).groupby(strata)
        places = (in_order.cumcount() / in_order.transform("size")).to_numpy()
        stretches = (places * FOLDS * _STRETCHES).astype(int)[self.groups]
        return pd.factorize(stretches // _STRETCHES)[0], pd.factorize(stretches)[0]


def _order(x: Array, y: Array) -> tuple[Array, bool]:
    """Each row's run of one class or subject, and whether the rows drift apart from that."""
    one_run = np.zeros(len(x), int)
    if not drift.both_drift(x, y) or drift.sorted_by_a_column(x, y):
        return one_run, False
    runs = drift.level_runs(x, y)
    if runs is None:
        return one_run, True
    return runs, drift.both_drift(within_groups(x, runs), within_groups(y, runs))


def _joined(named: Array | None, repeats: Array | None, rows: int) -> Array:
    """Rows are together if either grouping says so, unless that would undo the named groups."""
    if named is None:
        return np.arange(rows) if repeats is None else repeats
    if repeats is None or repeats.max() < 2 * len(np.unique(named)):
        return named  # what was found is those groups again, less exactly
    named = codes(named)
    links = sparse.coo_array((np.ones(rows), (named, rows + repeats)), shape=(2 * rows, 2 * rows))
    joined: Array = connected_components(links, directed=False)[1][named]
    return joined if len(np.unique(joined)) > (named.max() + 1) / 2 else named
