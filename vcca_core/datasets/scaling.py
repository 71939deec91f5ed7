"""Bringing a view's columns to a scale that a network can learn from."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import (
    Array,
    Matrix,
    chunks,
    dense,
    in_unit_interval,
    is_binary,
    is_sparse,
    subsample,
)

_CELLS = 2**20  # of a chunk in double precision
_LEAST_PIXELS = 36


@dataclass(frozen=True)
class Scaling:
    centre: Array
    spread: Array

    @classmethod
    def identity(cls, columns: int) -> Scaling:
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def standard(cls, values: Matrix) -> Scaling:
        """To mean 0 and variance 1. A sparse view is not centred, which would fill it."""
        origin = subsample(values, 1)[0].astype(float)  # so that a large offset costs no digits
        sums, squares = np.zeros((2, len(origin)))
        for chunk in chunks(values, 1 + _CELLS // len(origin)):
            chunk = chunk - origin
            sums += chunk.sum(0)
            squares += np.einsum("ij,ij->j", chunk, chunk)
        means = sums / values.shape[0]
        spread = np.sqrt((squares / values.shape[0] - means**2).clip(0))
        if np.isnan(spread).any():  # some values are missing
            known = np.ma.masked_invalid(dense(values).astype(float))
            origin, means, spread = 0, known.mean(0).filled(0), known.std(0).filled(1)
        if not np.isfinite(spread).all():
            raise ValueError("Some values are too large to square. Rescale their column.")
        return cls((origin + means) * (not is_sparse(values)), np.where(spread > 0, spread, 1.0))

    @property
    def is_identity(self) -> bool:
        return not self.centre.any() and bool((self.spread == 1).all())

    def apply(self, values: Matrix) -> Matrix:
        if is_sparse(values) and not self.centre.any():
            scaled = values.astype(np.float32)
            scaled.data /= self.spread[scaled.indices]
            return scaled
        if self.is_identity:
            return np.require(values, np.float32, ["C", "W"])
        scaled, rows = np.empty(values.shape, np.float32), 1 + _CELLS // len(self.centre)
        for number, chunk in enumerate(chunks(values, rows)):
            np.divide(chunk - self.centre, self.spread, out=scaled[number * rows :][:rows])
        return scaled

    def undo(self, values: Array) -> Array:
        return values if self.is_identity else values * self.spread + self.centre


def like_pixels_or_tags(values: Matrix) -> bool:
    """Zeros and ones, or plainly images: many columns, which use the whole of [0, 1] and reach its
    ends. One measurement of a narrow range among them, and the view must be standardised."""
    if not in_unit_interval(values):
        return False
    sample = subsample(values, 2000)
    at_an_end = ((sample == 0) | (sample == 1)).mean(0, dtype=np.float32)
    if at_an_end.min() == 1:
        return is_binary(values)
    spans = np.ptp(sample, axis=0)
    wide, background = spans > 0.5, (at_an_end > 0.1) | (spans == 0)
    shaded = np.count_nonzero(wide & (at_an_end < 1))
    many = len(spans) >= _LEAST_PIXELS and shaded > len(spans) / 4
    return bool(many and at_an_end.mean() > 0.01 and (wide | background).all())
