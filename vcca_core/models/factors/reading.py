"""A view's cells as complete scores on its principal axes, where all the fitting is done."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vcca_core.arrays import Array
from vcca_core.models.factors.axes import principal_axes
from vcca_core.models.factors.columns import Columns
from vcca_core.models.factors.gaps import Gaps

_MOST_AXES = 1000


@dataclass(frozen=True)
class Reading:
    columns: Columns
    gaps: Gaps
    axes: Array  # (columns, axes): a rotation that loses nothing, unless the table is huge

    @classmethod
    def of(cls, values: Array, rng: np.random.Generator, knees: Array | None = None) -> Self:
        """From this view alone, so that nothing of the other leaks into held-out rows."""
        columns = Columns.of(values, knees)
        standard = columns.standard(values)
        gaps = Gaps.of(standard, rng)
        whole = gaps.fill(standard)
        rows = len(whole) if whole.shape[1] <= 2 * _MOST_AXES else 2 * _MOST_AXES
        return cls(columns, gaps, principal_axes(whole[:rows], _MOST_AXES)[1])

    def scores(self, values: Array, draws: Array | None = None) -> Array:
        scores: Array = self.gaps.fill(self.columns.standard(values), draws) @ self.axes
        return scores.astype(np.float64)

    def standard(self, scores: Array) -> Array:
        """Back from scores to standardised columns."""
        standard: Array = scores.astype(np.float32) @ self.axes.T
        return standard


def present(values: Array) -> Array:
    """Which rows have this view."""
    found: Array = ~np.isnan(values).all(1)
    return found
