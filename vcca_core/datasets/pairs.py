"""Paired samples, the form in which every data set reaches a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from vcca_core.arrays import Array, Matrix

GROUPS = "groups"  # the one factor that a fit may use: which rows to hold out together


@dataclass(frozen=True)
class Pairs:
    """Views of the same samples. What else is known of them only ever scores a model."""

    views: tuple[Matrix, ...]  # each (n, its columns), float32
    factors: dict[str, Array] = field(default_factory=dict)  # each with n rows

    @classmethod
    def joined(cls, parts: Sequence[Pairs]) -> Pairs:
        """Of dense views."""
        if len(parts) == 1:
            return parts[0]
        views = tuple(map(np.concatenate, zip(*(part.views for part in parts), strict=True)))
        names = parts[0].factors
        return cls(views, {n: np.concatenate([p.factors[n] for p in parts]) for n in names})

    @property
    def x(self) -> Matrix:
        return self.views[0]

    @property
    def y(self) -> Matrix:
        return self.views[1]

    def __len__(self) -> int:
        return int(self.x.shape[0])

    def __getitem__(self, rows: slice | Array) -> Self:
        factors = {name: values[rows] for name, values in self.factors.items()}
        return replace(self, views=tuple(view[rows] for view in self.views), factors=factors)
