"""Cross-validation that keeps groups whole, and what its held-out rows are evidence for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from vcca_core.arrays import Array

_RESAMPLES = 100


def deal(groups: Array, rng: np.random.Generator) -> Array:
    """Each row's fold, from groups numbered 0, 1, 2 and so on. Few rows get more folds."""
    count = 10 if len(groups) < 100 else 5
    folds: Array = (rng.permutation(groups.max() + 1) % count)[groups]
    return folds


def gain(guess: Array, truth: Array) -> Array:
    """How much nearer each row's guess is than 0, in squared error."""
    gains: Array = np.einsum("ij,ij->i", guess, 2 * truth - guess)
    return gains


@dataclass(frozen=True)
class Folds:
    """Of the rows that are scored. Arrays of `gains` are (rows, candidates)."""

    numbers: Array
    groups: Array

    @cached_property
    def rows(self) -> dict[int, Array]:
        return {fold: np.flatnonzero(self.numbers == fold) for fold in np.unique(self.numbers)}

    @property
    def group_count(self) -> int:
        return int(self._members.shape[0])

    def shows_gain(self, gains: Array) -> bool:
        """Whether one candidate's gain is too large for chance."""
        critical = special.stdtrit(self.group_count - 1, 0.975)
        return bool(gains.sum() > critical * self._error(gains[:, None])[0] + 1e-9)

    def fewest_factors(self, gains: Array, price: float) -> int:
        """From the gains of 0, 1, 2 ... factors, each of which must gain `price` to count.

        It is the smallest number within a paired standard error of the best.
        """
        gains = gains - max(price, 0) / len(gains) * np.arange(gains.shape[1])
        behind = gains[:, [gains.sum(0).argmax()]] - gains
        return int(np.argmax(behind.sum(0) <= self._error(behind)))

    def chances(self, gains: Array) -> Array:
        """How often each candidate is the best when the groups are resampled."""
        totals = self._resamples @ (self._members @ gains).astype(np.float32)
        return np.bincount(totals.argmax(1), minlength=gains.shape[1]) / _RESAMPLES

    def _error(self, gains: Array) -> Array:
        """The standard error of each candidate's total."""
        totals = self._members @ (gains - gains.mean(0))
        error: Array = np.sqrt((totals**2).sum(0) * len(totals) / max(1, len(totals) - 1))
        return error

    @cached_property
    def _members(self) -> sparse.csr_array:
        groups = np.unique(self.groups, return_inverse=True)[1]
        return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))

    @cached_property
    def _resamples(self) -> Array:
        shape = _RESAMPLES, self.group_count
        return np.random.default_rng(0).standard_exponential(shape, np.float32)
