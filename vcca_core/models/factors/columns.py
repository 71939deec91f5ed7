"""Each column's centre, spread and range, found so that a few wild cells do not sway them."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets import wild

_SKEW = 1  # from which a log scale is worth trying
_PILE = 0.05  # of the cells, on the lowest or highest value, mark it as a limit of the scale


@dataclass(frozen=True)
class Columns:
    """The centre, spread and limits of a column with a knee are those of asinh(value / knee)."""

    centre: Array
    spread: Array
    fences: Array  # (2, columns): a cell outside them is wild, and counts as missing
    limits: Array  # (2, columns): predictions stay inside them, or are NaN for an empty column
    knees: Array  # above its knee a column is on a log scale; 0 leaves it straight

    @classmethod
    def of(cls, values: Array, knees: Array | None = None) -> Columns:
        ordered = np.sort(values, axis=0)  # NaN comes last
        fences, knees = wild.fences(ordered), np.zeros(values.shape[1]) if knees is None else knees
        tame = (ordered >= fences[0]) & (ordered <= fences[1])
        ordered = _logged(ordered, knees)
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
        return cls(centre, np.where(high > low, spread, 1), fences, limits, knees)

    def standard(self, values: Array) -> Array:
        """With mean 0 and variance 1, and NaN for wild cells."""
        standard = np.subtract(_logged(values, self.knees), self.centre, dtype=np.float32)
        standard /= self.spread.astype(np.float32)
        standard[(values < self.fences[0]) | (values > self.fences[1])] = np.nan
        return standard

    def restore(self, standard: Array) -> Array:
        values: Array = (standard * self.spread + self.centre).clip(self.limits[0], self.limits[1])
        logged = self.knees > 0
        values[:, logged] = np.sinh(values[:, logged].clip(-40, 40)) * self.knees[logged]
        return values

    def limited(self, standard: Array) -> Array:
        limited: Array = standard.clip(*(self.limits - self.centre) / self.spread)
        return limited

    def spread_at(self, values: Array) -> Array:
        """What one standard unit comes to near these values."""
        spread: Array = self.spread * np.where(self.knees > 0, np.hypot(self.knees, values), 1)
        return spread


def count_knees(values: Array, columns: Columns) -> Array:
    """The smallest positive value of each column that is skewed as counts are, and else 0."""
    standard = np.nan_to_num(columns.standard(values))
    is_skewed = np.einsum("ij,ij,ij->j", standard, standard, standard) > _SKEW * len(values)
    like_counts = is_skewed & (columns.limits[0] >= 0) & np.isinf(columns.limits[1])
    return np.where(like_counts, values.min(0, initial=np.inf, where=values > 0), 0)


def _logged(values: Array, knees: Array) -> Array:
    if not (logged := knees > 0).any():
        return values
    values = values.copy()
    values[:, logged] = np.arcsinh(values[:, logged] / knees[logged])
    return values
