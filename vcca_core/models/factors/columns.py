"""Each column's centre, spread and range, found so that a few wild cells do not sway them."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets import wild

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
        fences = wild.fences(ordered)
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
        standard[(values < self.fences[0]) | (values > self.fences[1])] = np.nan
        return standard

    def restore(self, standard: Array) -> Array:
        return self.limited(standard * self.spread + self.centre)

    def limited(self, values: Array) -> Array:
        return values.clip(self.limits[0], self.limits[1])
