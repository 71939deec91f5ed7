"""Paired samples, the form in which every data set reaches a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Matrix = Any  # an Array, or a SciPy CSR array, which stays sparse until a batch is cut from it
View = Literal["x", "y"]
VIEWS: tuple[View, View] = ("x", "y")
OTHER: dict[View, View] = {"x": "y", "y": "x"}


@dataclass(frozen=True)
class Pairs:
    """Two views of the same samples. Labels and angles only ever score a model."""

    x: Matrix  # (n, columns of view 1), float32
    y: Matrix  # (n, columns of view 2), float32
    labels: Array | None = None  # (n,)
    angles: Array | None = None  # (n,), degrees anticlockwise

    def __len__(self) -> int:
        return int(self.x.shape[0])

    def __getitem__(self, rows: slice | Array) -> Pairs:
        labels, angles = (None if a is None else a[rows] for a in (self.labels, self.angles))
        return Pairs(self.x[rows], self.y[rows], labels, angles)


def is_sparse(values: Matrix) -> bool:
    return not isinstance(values, np.ndarray)


def dense(values: Matrix) -> Array:
    array: Array = values.toarray() if is_sparse(values) else values
    return array


def chunks(values: Matrix, rows: int) -> Iterator[Array]:
    return (dense(values[start : start + rows]) for start in range(0, values.shape[0], rows))


def thinned(values: Matrix, at_most: int) -> Array:
    """Evenly spaced rows."""
    return dense(values[:: -(-values.shape[0] // at_most)])


def in_unit_interval(values: Matrix) -> bool:
    return bool(values.min() >= 0 and values.max() <= 1)


def is_binary(values: Matrix) -> bool:
    stored = values.data if is_sparse(values) else values
    return in_unit_interval(values) and bool(((stored == 0) | (stored == 1)).all())


def codes(names: Array) -> Array:
    """0, 1, 2 and so on for the distinct names, in their sorted order."""
    sortable = names.astype(np.dtypes.StringDType()) if names.dtype == object else names
    numbers: Array = np.unique(sortable, return_inverse=True)[1]
    return numbers
