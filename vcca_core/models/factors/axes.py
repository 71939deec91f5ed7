"""Principal axes of a table, and how many of them stand out from noise."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from vcca_core.arrays import Array


def principal_axes(values: Array, at_most: int) -> tuple[Array, Array]:
    """The variances, largest first, and the axes (columns, axes) of a centred table."""
    rows, columns = values.shape
    if min(rows, columns) > 10 * at_most + 100:
        _, lengths, axes = randomized_svd(values, at_most, n_iter=3, random_state=0)
        return lengths**2 / rows, axes.T
    if columns <= rows:
        squares, axes = leading_eigenvectors(values.T @ values, at_most)
        return squares / rows, axes.astype(values.dtype)
    squares, mixes = leading_eigenvectors(values @ values.T, at_most)
    real = squares > 1e-6 * squares[0]  # the others are rounding errors
    real[0] = True
    mixes = mixes[:, real] / np.sqrt(squares[real].clip(1e-12))
    return squares[real] / rows, values.T @ mixes.astype(values.dtype)


def leading_eigenvectors(gram: Array, at_most: int) -> tuple[Array, Array]:
    squares, vectors = np.linalg.eigh(gram.astype(np.float64))
    return squares[::-1][:at_most].clip(0), vectors[:, ::-1][:, :at_most].copy()


def noise_edge(rows: int, columns: int) -> float:
    """What the first axis of independent columns of variance 1 rarely exceeds (Johnstone, 2001)."""
    reach = rows**0.5 + columns**0.5
    return float(reach * (reach + 2 * (rows**-0.5 + columns**-0.5) ** (1 / 3)) / rows)
