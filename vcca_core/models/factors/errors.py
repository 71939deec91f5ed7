"""How far a view's held-out rows fell from their predictions, which gives the intervals."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from vcca_core.arrays import Array

_DEVIATES = np.arange(0, 3.6, 0.2)  # of a normal distribution: the levels at which errors are kept


@dataclass(frozen=True)
class Errors:
    sizes: Array  # (levels, columns): the error that is not exceeded at each level
    doubt: Array  # the variance that missing inputs added to them, as a share of theirs

    @classmethod
    def of(cls, errors: Array, doubt: Array) -> Self:
        """The k-th smallest of n errors bounds a new one with a chance of k / (n + 1)."""
        ordered = np.sort(np.abs(errors), axis=0)
        count = (~np.isnan(errors)).sum(0).clip(1)
        levels = special.erf(_DEVIATES / 2**0.5)[:, None]
        place = (levels * (count + 1) - 1).clip(0, count - 1)
        below, above = (
            np.take_along_axis(ordered, end(place).astype(int), 0) for end in (np.floor, np.ceil)
        )
        sizes = below + (above - below) * (place % 1)
        # Past the largest error seen, the tail is taken to fall off exponentially.
        sizes *= (-np.log1p(-levels) / np.log(count + 1)).clip(1)
        variance = np.sum(errors**2, 0, where=~np.isnan(errors)) / count
        return cls(sizes.astype(np.float32), (doubt / variance.clip(1e-12)).clip(0, 0.9))

    def reach(self, level: float, doubt: Array) -> Array:
        """Half the width of an interval, where missing inputs add the variance `doubt`."""
        deviate = 2**0.5 * special.erfinv(level)
        step = min(int(deviate / _DEVIATES[1]), len(_DEVIATES) - 2)
        below, above = self.sizes[step : step + 2]
        size = below + (above - below) * (deviate - _DEVIATES[step]) / _DEVIATES[1]
        reach: Array = np.sqrt(size**2 * (1 - self.doubt) + deviate**2 * doubt)
        return reach
