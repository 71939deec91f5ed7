"""Checking arrays, sparse matrices and data frames at the door."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from vcca_core.arrays import VIEWS, Matrix, View
from vcca_core.datasets.scaling import Scaling
from vcca_core.runs.config import RunConfig


def column_names(values: Any) -> tuple[str, ...] | None:
    """A data frame's column names, if they are text and tell the columns apart."""
    names = tuple(getattr(values, "columns", ()))
    usable = names and all(isinstance(n, str) for n in names) and len(set(names)) == len(names)
    return names if usable else None


def as_matrix(
    values: Any,
    what: str,
    *,
    columns: int | None = None,
    names: Sequence[str] | None = None,
    min_rows: int = 1,
) -> Matrix:
    """Finite floats, a row a sample. A data frame's columns are matched to `names`."""
    if values is None:
        raise ValueError(f"{what} is missing. It needs a row for each sample.")
    given = column_names(values)
    if names and given:
        if missing := sorted(set(names) - set(given)):
            raise ValueError(f"{what} lacks columns that the model learnt from: {missing[:5]}.")
        values = values[list(names)]
    small_integers = getattr(values, "dtype", None) in (np.bool_, np.uint8, np.int8)
    matrix = check_array(
        values,
        accept_sparse="csr",
        dtype=np.float32 if small_integers else [np.float64, np.float32],
        input_name=what,
        ensure_2d=what != "Y",
        ensure_min_samples=min_rows,
        ensure_min_features=0 if columns == 0 else 1,
    )
    matrix = matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix
    if columns is not None and matrix.shape[1] != columns:
        raise ValueError(f"{what} has {matrix.shape[1]} columns; the model needs {columns}.")
    return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix


def scaled(view: View, values: Any, config: RunConfig, scalings: Mapping[View, Scaling]) -> Matrix:
    """New rows of a view, as the model of a run takes them."""
    index = VIEWS.index(view)
    shape = config.views[index]
    matrix = as_matrix(values, view.upper(), columns=shape.columns, names=config.columns[index])
    shape.require_like(matrix, view.upper())
    return scalings[view].apply(matrix)


def require_same_rows(**matrices: Matrix) -> None:
    if len({matrix.shape[0] for matrix in matrices.values()}) > 1:
        counts = " and ".join(f"{name} has {m.shape[0]} rows" for name, m in matrices.items())
        raise ValueError(f"Rows pair by position, but {counts}.")
