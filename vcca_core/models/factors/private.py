"""The private factors h: the patterns that a view's columns still have in common once z is gone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vcca_core.arrays import Array
from vcca_core.models.factors.axes import noise_edge, principal_axes
from vcca_core.models.factors.linear import Linear
from vcca_core.models.factors.loadings import correlations, signs
from vcca_core.models.factors.reading import Reading

_MOST_FACTORS = 20


@dataclass(frozen=True)
class Private:
    shared_part: Linear  # of the scores, from the z of the same view
    weights: Array  # (axes, factors), for what is left
    patterns: Array  # (factors, axes): what each factor adds to the scores

    @classmethod
    def of(
        cls, reading: Reading, scores: Array, z: Array, z_weights: Array, count: int | None
    ) -> Self:
        """`z_weights` are the linear part of how z comes from the scores."""
        shared_part = Linear.least_squares(z, scores)
        left = scores - shared_part(z)
        cells = reading.standard(left)
        # z is made of these same columns and takes some of their noise along. Without allowing for
        # that, what is left of independent columns would seem to have a pattern.
        taken = np.sum(reading.standard(z_weights.T) * reading.standard(shared_part.weights), 0)
        spread = np.sqrt((cells**2).mean(0) / (1 - taken.clip(0, 0.9))).clip(0.03)
        sizes, axes = principal_axes(cells / spread, max(_MOST_FACTORS, count or 0))
        if count is None:
            edge = noise_edge(max(1, len(z) - z.shape[1] - 1), len(spread))
            count = min(int(np.sum(sizes > edge)), _identifiable(len(spread) - z.shape[1]))
        weights = reading.axes.T @ (axes[:, :count] / spread[:, None])
        weights = np.pad(weights, [(0, 0), (0, count - weights.shape[1])])
        h = left @ weights
        weights, h = weights / h.std(0).clip(1e-6), h / h.std(0).clip(1e-6)
        loadings = correlations(reading.standard(scores), h)
        turn = np.diag(signs(loadings))[:, np.argsort(-(loadings**2).sum(0), stable=True)]
        return cls(shared_part, weights @ turn, (h @ turn).T @ left / len(h))

    def __call__(self, scores: Array, z: Array) -> Array:
        h: Array = (scores - self.shared_part(z)) @ self.weights
        return h


def _identifiable(columns: int) -> int:
    """The most factors that the correlations among so many columns can tell (Ledermann, 1937)."""
    return int((2 * columns + 1 - (8 * columns + 1) ** 0.5) / 2) if columns > 0 else 0
