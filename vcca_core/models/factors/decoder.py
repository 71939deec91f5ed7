"""The part of a view's scores that z gives."""

from dataclasses import dataclass
from typing import Self

from vcca_core.arrays import Array
from vcca_core.models.factors.bends import Bend
from vcca_core.models.factors.folds import Folds
from vcca_core.models.factors.linear import Linear


@dataclass(frozen=True)
class Decoder:
    line: Linear
    bend: Bend

    @classmethod
    def of(cls, z: Array, scores: Array, folds: Folds, *, may_bend: bool) -> Self:
        line = Linear.least_squares(z, scores)
        if not may_bend:
            return cls(line, Bend.none(scores.shape[1]))
        return cls(line, Bend.of(z, scores - line(z), folds, surface=True)[0])

    def __call__(self, z: Array) -> Array:
        scores: Array = self.line(z) + self.bend(z)
        return scores
