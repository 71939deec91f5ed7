"""How columns go with factors."""

import numpy as np

from vcca_core.arrays import Array


def correlations(cells: Array, factors: Array) -> Array:
    """(columns, factors), over each column's known cells. A constant column has 0.

    Factors that overlap are first moved apart, each as little as it can be, so that a column's
    squared correlations add up to the share of it that they explain together.
    """
    factors = (factors - factors.mean(0)) / factors.std(0).clip(1e-9)
    rows, sizes, turn = np.linalg.svd(factors, full_matrices=False)
    factors = ((rows * (sizes > 1e-4)) @ turn).astype(np.float32)
    missing = np.isnan(cells)
    known, cells = (~missing).astype(np.float32), cells.copy()
    cells[missing] = 0
    cells -= known * (cells.sum(0) / known.sum(0).clip(1))
    lengths = np.einsum("ij,ij->j", cells, cells)[:, None] * (known.T @ factors**2)
    found: Array = cells.T @ factors / np.sqrt(lengths).clip(1e-3)
    return found


def signs(loadings: Array) -> Array:
    """What turns each factor so that its strong loadings are mostly positive."""
    turns: Array = np.where((loadings**3).sum(0) < 0, -1.0, 1.0)
    return turns
