"""Bringing a view's columns to a scale that a network can learn from."""

from dataclasses import dataclass

import numpy as np

from vcca_core.data.pairs import Array, in_unit_interval


@dataclass(frozen=True)
class Scaling:
    centre: Array
    spread: Array

    @classmethod
    def identity(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def fit(cls, values: Array) -> "Scaling":
        """Standardise each column, unless the whole view lies in [0, 1], as pixels and tags do."""
        if in_unit_interval(values):
            return cls.identity(values.shape[1])
        constant = values.min(0) == values.max(0)
        spread = np.where(constant, 1.0, values.std(0, dtype=np.float64))
        return cls(values.mean(0, dtype=np.float64), spread)

    @property
    def is_identity(self) -> bool:
        return not self.centre.any() and bool((self.spread == 1).all())

    def apply(self, values: Array) -> Array:
        if not self.is_identity:  # in double precision, where a large offset costs no digits
            values = (values - self.centre) / self.spread
        return np.require(values, np.float32, ["C", "W"])

    def undo(self, values: Array) -> Array:
        return values if self.is_identity else values * self.spread + self.centre
