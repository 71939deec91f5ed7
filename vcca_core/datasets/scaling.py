"""Bringing a view's columns to a scale that a network can learn from."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import (
    Array,
    Matrix,
    chunks,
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
        """To mean 0 and variance 1, ignoring NaN. A sparse view is not centred, to stay sparse."""
        # Counted from one of its own values, a column with a large offset loses no digits.
        origin = np.nan_to_num(np.fmin.reduce(subsample(values, 20)).astype(float))
        counts, sums, squares = np.zeros((3, len(origin)))
        for chunk in chunks(values, 1 + _CELLS // len(origin)):
            chunk = chunk - origin
            missing = np.isnan(chunk)
            chunk[missing] = 0
            counts += len(chunk) - missing.sum(0)
            sums += chunk.sum(0)
            squares += np.einsum("ij,ij->j", chunk, chunk)
        means = sums / counts.clip(1)
        spread = np.sqrt((squares / counts.clip(1) - means**2).clip(0))
        if not np.isfinite(spread).all():
            raise ValueError("Some values are too large to square. Rescale their column.")
        return cls((origin + means) * (not is_sparse(values)), np.where(spread > 0, spread, 1.0))

    def with_zero(self) -> Scaling:
        """The nearest scaling under which 0 stays 0, and whole numbers come back exactly.

        Only a column so far from 0 that single precision would blur it is still centred.
        """
        far = np.abs(self.centre) > 100 * self.spread
        return Scaling(np.where(far, self.centre, 0), np.exp2(np.log2(self.spread).round()))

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
