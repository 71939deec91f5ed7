"""Linear maps, and the sums from which they are fitted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from vcca_core.arrays import Array


@dataclass(frozen=True)
class Linear:
    weights: Array
    offset: Array

    @classmethod
    def least_squares(cls, x: Array, y: Array) -> Self:
        weights = np.linalg.pinv(x - x.mean(0), rtol=1e-6) @ y
        return cls(weights, y.mean(0) - x.mean(0) @ weights)

    def __call__(self, x: Array) -> Array:
        result: Array = x @ self.weights + self.offset
        return result

    def then(self, other: Linear) -> Linear:
        return Linear(self.weights @ other.weights, other(self.offset))


@dataclass(frozen=True)
class Moments:
    """Sums over rows, which can be added up a chunk at a time."""

    count: int
    x: Array
    y: Array
    xx: Array
    xy: Array

    @classmethod
    def of(cls, x: Array, y: Array) -> Self:
        return cls(len(x), x.sum(0), y.sum(0), x.T @ x, x.T @ y)

    def __add__(self, other: Moments) -> Moments:
        return Moments(**{name: own + getattr(other, name) for name, own in vars(self).items()})

    def __sub__(self, other: Moments) -> Moments:
        return Moments(**{name: own - getattr(other, name) for name, own in vars(self).items()})

    @property
    def centred(self) -> tuple[Array, Array]:
        """X'X and X'Y about the means."""
        mean = self.x[:, None] / self.count
        return self.xx - mean * self.x, self.xy - mean * self.y

    def through_means(self, weights: Array) -> Linear:
        return Linear(weights, (self.y - self.x @ weights) / self.count)

    def solve(self, penalty: Array) -> Linear:
        gram, cross = self.centred
        root = cho_factor(gram + penalty, overwrite_a=True, check_finite=False)
        return self.through_means(cho_solve(root, cross, check_finite=False))
