"""Cells so far from the rest of their column that they must be slips, or codes for "missing"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array, Matrix, is_sparse, subsample

_WILD_GAP = 10  # times the range of the other cells
_WILD_SHARE = 0.1  # of a column's cells, at most, at either end
_NAMED = 4


@dataclass(frozen=True)
class WildCells:
    values: Matrix
    rows: Array
    columns: Array

    @classmethod
    def of(cls, values: Matrix) -> WildCells:
        if is_sparse(values):
            return cls(values, *np.empty((2, 0), int))
        low, high = fences(np.sort(subsample(values, 10_000), axis=0))
        return cls(values, *((values < low) | (values > high)).nonzero())

    def as_missing(self) -> Matrix:
        if not len(self.rows):
            return self.values
        values = self.values.copy()
        values[self.rows, self.columns] = np.nan
        return values

    def notes(
        self,
        view: str,
        ids: Sequence[object] | Array | None,
        names: Sequence[object] | None,
        fate: str = "taken as missing",
        in_own_units: Callable[[Array], Array] = np.asarray,
    ) -> list[str]:
        """A sentence that names the first of them, if there are any."""
        named = [
            f"{in_own_units(self.values[row])[column]:g} in column "
            f"{names[column] if names else column!r} of row {row if ids is None else ids[row]}"
            for row, column in zip(
                self.rows[:_NAMED].tolist(), self.columns[:_NAMED].tolist(), strict=True
            )
        ]
        if not named:
            return []
        return [
            f"Cells of {view} that lie very far from the rest of their column ({len(self.rows):,}) "
            f"were {fate}: {', '.join(named)}{' and more' if len(self.rows) > _NAMED else ''}."
        ]


def fences(ordered: Array) -> Array:
    """Far beyond a column's cells, but short of any that a wide gap cuts off from the rest.

    A long tail has no such gap. A column that is mostly one value has no range to judge by.
    """
    last = (~np.isnan(ordered)).sum(0).clip(1) - 1
    steps = np.arange(int(_WILD_SHARE * len(ordered)) + 1)[:, None]
    steps = np.minimum(steps, (_WILD_SHARE * last).astype(int))
    lows, highs = (np.take_along_axis(ordered, at, 0) for at in (steps, last - steps))
    low, high = -_last_before_gap(-lows, -highs[-1]), _last_before_gap(highs, lows[-1])
    quartiles = np.take_along_axis(ordered, np.array([last // 4, last - last // 4]), 0)
    margin = np.where(quartiles[1] > quartiles[0], _WILD_GAP * (high - low), np.inf)
    ends = np.stack([low - margin, high + margin])
    ends[np.isnan(ends)] = 0
    return ends


def _last_before_gap(falling: Array, far_end: Array) -> Array:
    """The highest of each column's top cells that no wide gap parts from those below it."""
    after_gap = -np.diff(falling, axis=0) > _WILD_GAP * (falling[1:] - far_end)
    highest: Array = np.vstack([falling[:1], np.where(after_gap, falling[1:], np.inf)]).min(0)
    return highest
