"""Dense and sparse arrays with a row a sample, and the names of the two views."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Matrix = Any  # an Array, or a SciPy CSR array, which stays sparse until a batch is cut from it
View = Literal["x", "y"]
VIEWS: tuple[View, View] = ("x", "y")
OTHER: dict[View, View] = {"x": "y", "y": "x"}


def is_sparse(values: Matrix) -> bool:
    return not isinstance(values, np.ndarray)


def dense(values: Matrix) -> Array:
    array: Array = values.toarray() if is_sparse(values) else values
    return array


def chunks(values: Matrix, rows: int) -> Iterator[Array]:
    return (dense(values[start : start + rows]) for start in range(0, values.shape[0], rows))


def subsample(values: Matrix, at_most: int) -> Array:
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


def has_values(values: Matrix) -> Array:
    """For each row, whether any of its cells is known."""
    rows = 1_000_000 // values.shape[1] + 1
    return np.concatenate([~np.isnan(chunk).all(1) for chunk in chunks(values, rows)])
