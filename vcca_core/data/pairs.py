"""Paired samples, the form in which every data set reaches a model."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
View = Literal["x", "y"]
VIEWS: tuple[View, View] = ("x", "y")


@dataclass(frozen=True)
class Pairs:
    """Two views of the same samples. Labels and angles only ever score a model."""

    x: Array  # (n, columns of view 1), float32
    y: Array  # (n, columns of view 2), float32
    labels: Array | None = None  # (n,)
    angles: Array | None = None  # (n,), degrees anticlockwise

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice | Array) -> "Pairs":
        labels, angles = (None if a is None else a[rows] for a in (self.labels, self.angles))
        return Pairs(self.x[rows], self.y[rows], labels, angles)


def in_unit_interval(values: Array) -> bool:
    return bool(np.min(values) >= 0 and np.max(values) <= 1)
