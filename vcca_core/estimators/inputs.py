"""Checking arrays, sparse matrices and data frames at the door."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from vcca_core.arrays import VIEWS, Matrix, View
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.scaling import Scaling
from vcca_core.runs.config import RunConfig


def column_names(values: Any) -> tuple[str, ...] | None:
    """A data frame's column names, if they are text and tell the columns apart."""
    names = tuple(getattr(values, "columns", ()))
    usable = names and all(isinstance(n, str) for n in names) and len(set(names)) == len(names)
    return names if usable else None


def second_view(X: Any, y: Any, Y: Any) -> Any:
    """View 2, under either of its names, with its rows in the order of X's index."""
    if y is not None and Y is not None:
        raise TypeError("y and Y are two names for view 2. Give only one.")
    y = Y if y is None else y
    if not (hasattr(X, "iloc") and hasattr(y, "iloc")) or X.index.equals(y.index):
        return y
    left, right = X.index, y.index
    lone = left.symmetric_difference(right, sort=False)
    if lone.empty and left.is_unique and right.is_unique:
        return y.iloc[right.get_indexer(left)]
    counts_rows = any(list(index) == list(range(len(index))) for index in (left, right))
    if counts_rows and left.intersection(right).empty:
        return y  # row numbers beside names say nothing of the order
    fault = f"{list(lone[:3])} are in only one" if len(lone) else "labels repeat in another order"
    raise ValueError(
        f"The indexes of X and Y do not name the same rows: {fault}. To pair the rows by "
        "position, pass Y.to_numpy()."
    )


def unmasked(values: Any, what: str, missing: bool = False) -> Any:
    """A masked array's masked cells are missing values, whatever lies under the mask."""
    if not np.ma.isMaskedArray(values):
        return values
    if np.ma.is_masked(values) and not missing:
        raise ValueError(f"{what} has masked cells, and this method takes no missing values.")
    return values.astype(float).filled(np.nan) if missing else values.data


def as_matrix(
    values: Any,
    what: str,
    *,
    names: Sequence[str] | None = None,
    min_rows: int = 1,
    missing: bool = False,
) -> Matrix:
    """Finite floats, or NaN if values may be `missing`. A frame's columns are put as in `names`."""
    if type(values) is np.ndarray and _is_small_and_sound(values, min_rows):
        return values
    if values is None:
        raise ValueError(
            f"{what} is missing. It needs a row for each sample"
            + (": this requires y to be passed, but the target y is None." if what == "Y" else ".")
        )
    if names and (given := column_names(values)):
        if not set(names) <= set(given):
            from vcca_core.estimators.categories import with_indicators

            values = with_indicators(values, what, names)
        if lacking := sorted(set(names) - set(values.columns)):
            raise ValueError(f"{what} lacks columns that the model learnt from: {lacking[:5]}.")
        values = values[list(names)]
    small_integers = getattr(values, "dtype", None) in (np.bool_, np.uint8, np.int8)
    matrix = check_array(
        unmasked(values, what, missing),
        accept_sparse="csr",
        dtype=np.float32 if small_integers else [np.float64, np.float32],
        input_name=what,
        ensure_2d=what != "Y",
        ensure_all_finite="allow-nan" if missing else True,
        ensure_min_samples=min_rows,
        ensure_min_features=0 if what in ("z", "h") else 1,
    )
    matrix = matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix
    return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix


@dataclass(frozen=True)
class NewRows:
    """Brings rows to the form in which a fitted model takes them."""

    estimator: str  # its name, for messages
    config: RunConfig
    scalings: Mapping[View, Scaling]

    def view(self, view: View, values: Any) -> Matrix:
        index, what, config = VIEWS.index(view), view.upper(), self.config
        missing = config.recipe.model.takes_missing
        matrix = as_matrix(values, what, names=config.columns[index], missing=missing)
        config.views[index].require_like(
            self.sized(matrix, what, config.views[index].columns), what
        )
        return self.scalings[view].apply(matrix)

    def pairs(self, X: Any, Y: Any) -> Pairs:
        x, y = self.view("x", X), self.view("y", Y)
        require_same_rows(X=x, Y=y)
        return Pairs((x, y))

    def sized(self, matrix: Matrix, what: str, columns: int) -> Matrix:
        if matrix.shape[1] != columns:  # in scikit-learn's words, which its checks look for
            raise ValueError(
                f"{what} has {matrix.shape[1]} features, but {self.estimator} is expecting "
                f"{columns} features as input."
            )
        return matrix


def _is_small_and_sound(values: Matrix, min_rows: int) -> bool:
    """Then scikit-learn's check, which takes a tenth of a small fit, has nothing to add."""
    table = values.dtype.char in "fd" and values.ndim == 2 and len(values) >= min_rows
    return table and 0 < values.size < 100_000 and bool(np.isfinite(values).all())


def require_same_rows(**matrices: Matrix) -> None:
    if len({matrix.shape[0] for matrix in matrices.values()}) > 1:
        counts = " and ".join(f"{name} has {m.shape[0]} rows" for name, m in matrices.items())
        raise ValueError(f"Rows pair by position, but {counts}.")
