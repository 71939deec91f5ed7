"""The rows of a fit: a sample that is held in memory and scored, and sums over all of them."""

from collections.abc import Mapping

import numpy as np

from vcca_core.arrays import OTHER, VIEWS, Array, Matrix, View, chunks, codes, dense
from vcca_core.models.factors.columns import count_knees
from vcca_core.models.factors.folds import Folds, deal
from vcca_core.models.factors.linear import Moments
from vcca_core.models.factors.reading import Reading, present
from vcca_core.models.factors.ridge import fit_ridge

_FEWEST_PAIRS = 3
_MOST_ROWS, _CELLS, _FEWEST_ROWS = 10_000, 20_000_000, 2000  # of the sample
_SKEWED_SHARE = 0.25  # of the columns; a few skewed ones are left to the bends
_CHUNK_CELLS = 2**19


class Sample:
    """A view's `values` and `scores` hold its `pairs` paired rows first, then unpaired ones."""

    def __init__(
        self,
        views: Mapping[View, Matrix],
        groups: Array | None,
        rng: np.random.Generator,
    ) -> None:
        columns = sum(values.shape[1] for values in views.values())
        self._views, self._chunk = views, max(200, _CHUNK_CELLS // columns)
        has = {v: np.concatenate([*map(present, chunks(views[v], self._chunk))]) for v in VIEWS}
        self._paired = np.flatnonzero(has["x"] & has["y"])
        if len(self._paired) < _FEWEST_PAIRS:
            raise ValueError(
                f"Only {len(self._paired)} samples have both views; {_FEWEST_PAIRS} are needed."
            )
        units = np.arange(len(self._paired)) if groups is None else codes(groups[self._paired])
        if not units.any():
            raise ValueError("All paired rows are in one group, so none can be held out.")
        self._numbers = deal(units, rng)

        most = int(np.clip(_CELLS // columns, _FEWEST_ROWS, _MOST_ROWS))
        chosen = rng.permutation(len(units))[:most]
        self.pairs, self.folds = len(chosen), Folds(self._numbers[chosen], units[chosen])
        self.values: dict[View, Array] = {}
        for view in VIEWS:
            alone = rng.permutation(np.flatnonzero(has[view] & ~has[OTHER[view]]))[:most]
            self.values[view] = dense(views[view][np.concatenate([self._paired[chosen], alone])])
        self.readings = {v: Reading.of(self.values[v], rng) for v in VIEWS}
        self.scores = {v: self.readings[v].scores(self.values[v]) for v in VIEWS}
        self._try_log_scale(rng)

    def _try_log_scale(self, rng: np.random.Generator) -> None:
        """Of view 1's counts, if that predicts better. View 2 is predicted in its own units."""
        values, y = self.values["x"], self.scores["y"][: self.pairs]
        knees = count_knees(values, self.readings["x"].columns)
        if np.mean(knees > 0) < _SKEWED_SHARE:
            return
        reading = Reading.of(values, rng, knees)
        scores = reading.scores(values)
        straight, logged = (
            np.square(y - fit_ridge(x[: self.pairs], y, self.folds).held_out).sum()
            for x in (self.scores["x"], scores)
        )
        if logged < straight:
            self.readings["x"], self.scores["x"] = reading, scores

    def sums(self) -> dict[View, dict[int, Moments] | None]:
        """Each fold's moments over all paired rows, by the view that predicts the other."""
        if self.pairs == len(self._paired):
            return dict.fromkeys(VIEWS)
        sums: dict[View, dict[int, Moments]] = {view: {} for view in VIEWS}
        for fold in np.unique(self._numbers):
            for rows in chunks(self._paired[self._numbers == fold], self._chunk):
                scores = {v: self.readings[v].scores(dense(self._views[v][rows])) for v in VIEWS}
                for view, of_folds in sums.items():
                    part = Moments.of(scores[view], scores[OTHER[view]])
                    of_folds[fold] = of_folds[fold] + part if fold in of_folds else part
        return {**sums}
