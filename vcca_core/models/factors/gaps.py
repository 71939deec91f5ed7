"""Missing cells, inferred from the rest of their row by factor analysis:

cells = loadings f + noise,   f ~ N(0, I),   noise ~ N(0, diag(noise))
"""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array
from vcca_core.models.factors.axes import principal_axes

_FACTORS = 24
_ROWS = 3000
_LEAST_NOISE = 0.005  # of a column's variance


@dataclass(frozen=True)
class Gaps:
    loadings: Array  # (columns, factors)
    noise: Array

    @classmethod
    def of(cls, values: Array, rng: np.random.Generator) -> Gaps:
        """By stochastic EM, from centred rows in random order."""
        values = values[:_ROWS]
        (rows, columns), missing = values.shape, np.isnan(values)
        known = np.where(missing, 0, values)
        variance = np.einsum("ij,ij->j", known, known) / (~missing).sum(0).clip(1)
        variance = variance.clip(1e-8).astype(np.float32)
        gaps = cls(np.zeros((columns, 0), np.float32), variance)
        # Many columns pin the factors down at once.
        for _ in range((8 if columns < 100 else 2) + missing.any()):
            whole = values
            if missing.any():
                draws = rng.standard_normal((rows, columns + _FACTORS), np.float32)
                whole = gaps.fill(values, draws)
            scale = np.sqrt(gaps.noise)
            sizes, axes = principal_axes(whole / scale, min(_FACTORS, max(1, rows // 4)))
            real = sizes > (1 + (columns / rows) ** 0.5) ** 2
            loadings = axes[:, real] * np.sqrt(sizes[real] - 1).astype(np.float32) * scale[:, None]
            left = np.einsum("ij,ij->j", whole, whole) / rows - (loadings**2).sum(1)
            left *= rows / max(1, rows - int(real.sum()))
            gaps = cls(loadings, left.clip(_LEAST_NOISE * variance))
        return gaps

    def fill(self, values: Array, draws: Array | None = None) -> Array:
        """With each NaN at its expected value, or drawn around it by standard normal `draws`."""
        missing = np.isnan(values)
        holed = missing.any(1)
        if not holed.any():
            return values
        missing, filled = missing[holed], values.copy()
        (columns, size), known = self.loadings.shape, np.where(missing, 0, values[holed])
        weighted = self.loadings / self.noise[:, None]
        products = (weighted[:, :, None] * self.loadings[:, None]).reshape(columns, size**2)
        precision = (~missing @ products).reshape(len(known), size, size) + np.eye(size)
        evidence, guess = known @ weighted, np.zeros_like(known)
        if draws is not None:
            draws = np.broadcast_to(draws, (len(values), draws.shape[-1]))[holed]
            guess = draws[:, :columns] * np.sqrt(self.noise)
            # Perturbing the known cells and the prior turns the posterior mean into a draw.
            evidence += (guess * ~missing) @ weighted + draws[:, columns : columns + size]
        factors = np.linalg.solve(precision, evidence[..., None])[..., 0].astype(np.float32)
        filled[holed] = np.where(missing, guess + factors @ self.loadings.T, known)
        return filled
