"""Each column's centre, spread and range, found so that a few wild cells do not sway them."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array

_WILD_GAP = 10  # times the range of the other cells
_WILD_SHARE = 0.1  # of a column's cells, at most, at either end
_PILE = 0.05  # of the cells, on the lowest or highest value, mark it as a limit of the scale


@dataclass(frozen=True)
class Columns:
    centre: Array
    spread: Array
    fences: Array  # (2, columns): a cell outside them is wild, and counts as missing
    limits: Array  # (2, columns): predictions stay inside them, or are NaN for an empty column

    @classmethod
    def of(cls, values: Array) -> Columns:
        ordered = np.sort(values, axis=0)  # NaN comes last
        fences = _fences(ordered)
        tame = (ordered >= fences[0]) & (ordered <= fences[1])
        count = tame.sum(0).clip(1)
        centre = ordered.sum(0, np.float64, where=tame) / count
        spread = np.sqrt(np.sum((ordered - centre) ** 2, 0, where=tame) / count)
        low = ordered.min(0, initial=np.inf, where=tame)
        high = ordered.max(0, initial=-np.inf, where=tame)

        at_low, at_high = (ordered == low).sum(0), (ordered == high).sum(0)
        two_values, pile = at_low + at_high >= count, np.maximum(3, _PILE * count)
        floor = np.where(low >= 0, 0, -np.inf)
        floor = np.where(two_values | (at_low >= pile), low, floor)
        ceiling = np.where(two_values | (at_high >= pile), high, np.inf)
        limits = np.where(low <= high, [floor, ceiling], np.nan)
        return cls(centre, np.where(high > low, spread, 1), fences, limits)

    def standard(self, values: Array) -> Array:
        """With mean 0 and variance 1, and NaN for wild cells."""
        standard = np.subtract(values, self.centre, dtype=np.float32)
        standard /= self.spread.astype(np.float32)
        standard[self.wild(values)] = np.nan
        return standard

    def wild(self, values: Array) -> Array:
        outside: Array = (values < self.fences[0]) | (values > self.fences[1])
        return outside

    def restore(self, standard: Array) -> Array:
        return self.limited(standard * self.spread + self.centre)

    def limited(self, values: Array) -> Array:
        return values.clip(self.limits[0], self.limits[1])


def _fences(ordered: Array) -> Array:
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
    return np.nan_to_num([low - margin, high + margin], nan=0, posinf=np.inf, neginf=-np.inf)


def _last_before_gap(falling: Array, far_end: Array) -> Array:
    """The highest of each column's top cells that no wide gap parts from those below it."""
    after_gap = -np.diff(falling, axis=0) > _WILD_GAP * (falling[1:] - far_end)
    highest: Array = np.vstack([falling[:1], np.where(after_gap, falling[1:], np.inf)]).min(0)
    return highest
