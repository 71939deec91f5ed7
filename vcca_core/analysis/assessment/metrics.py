"""Scores as sums over held-out rows, from which their intervals and differences follow."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist

from vcca_core.analysis.assessment.features import centre_and_spread, filled
from vcca_core.arrays import Array

CANDIDATES = 500  # at most, among which a row's partner is sought
# Folds share training rows, so their scores vary more than their rows suggest. This is Nadeau and
# Bengio's correction for five folds.
_OVERLAP = 1.5


@dataclass(frozen=True)
class Tally:
    """A score that is what the rows earned, over what they could have."""

    earned: Array
    possible: Array
    units: Array

    @property
    def value(self) -> float:
        return float(self.earned.sum() / self.possible.sum()) if self.possible.any() else 0.0

    @property
    def count(self) -> int:
        return len(np.unique(self.units[self.possible > 0]))

    @property
    def margin(self) -> float:
        """Half of the 95% interval, with each unit as one observation."""
        if self.count < 2:
            return 1.0
        errors = np.bincount(self.units, self.earned - self.value * self.possible)
        error = np.sqrt(np.square(errors).sum() * self.count / (self.count - 1))
        return float(stats.t.isf(0.025, self.count - 1) * error / self.possible.sum())

    def interval(self, *, proportion: bool) -> tuple[float, float]:
        value, margin = self.value, self.margin
        if not proportion:
            return value - margin, min(value + margin, 1)
        # Wilson's interval, which does not shrink to nothing at 0 and 1.
        spread = value * (1 - value)
        width = margin**2 / spread if spread > 1e-9 else 0
        width = max(width, 1.96**2 / (np.count_nonzero(self.possible) if width else self.count))
        centre, half = value + width / 2, np.sqrt(max(width * spread + width**2 / 4, 0))
        return max((centre - half) / (1 + width), 0), min((centre + half) / (1 + width), 1)

    def lead_over(self, other: Tally) -> tuple[float, float]:
        """The paired difference, and half of its interval."""
        difference = Tally(self.earned - other.earned, self.possible, self.units)
        return difference.value, _OVERLAP * difference.margin


def r2(truth: Array, predicted: Array, units: Array) -> Tally:
    """Of the known cells of all columns together."""
    total, error = (
        np.square(filled(truth - guess)).sum(1, dtype=np.float64)
        for guess in (centre_and_spread(truth)[0], predicted)
    )
    return Tally(total - error, total, units)


def accuracy(truth: Array, predicted: Array, units: Array) -> Tally:
    return Tally((truth == predicted)[:, 0].astype(float), np.ones(len(truth)), units)


def mean_average_precision(truth: Array, scores: Array, units: Array) -> Tally:
    """Each row that has a label earns the precision at its rank."""
    ranks = stats.rankdata(-scores, "max", axis=0)
    hits = stats.rankdata(np.where(truth == 1, -scores, np.inf), "max", axis=0)
    weights = truth / truth.sum(0).clip(1)
    return Tally((weights * hits / ranks).sum(1), weights.sum(1), units)


def chance_average_precision(truth: Array) -> float:
    """What a random ranking earns on average, which is a little over a label's frequency."""
    rows, counts = len(truth), truth.sum(0)[truth.any(0)]
    others, first = (counts - 1) / max(rows - 1, 1), np.mean(1 / np.arange(1, rows + 1))
    return float(np.mean(others + (1 - others) * first)) if len(counts) else 0.0


def retrieval(truth: Array, predicted: Array, folds: Array, units: Array, top: int) -> Tally:
    """How often a row's own view 2 is among the `top` matches, in its fold, of its prediction."""
    earned, possible = np.zeros((2, len(truth)))
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), CANDIDATES)).astype(int)]
        guesses, partners = predicted[rows], filled(truth[rows])
        if truth.shape[1] < 3:  # too few columns for a direction to tell rows apart
            distances = cdist(guesses, partners)
        else:
            distances = -guesses @ (partners.T / np.linalg.norm(partners, axis=1).clip(1e-9))
        own = distances.diagonal()[:, None]
        level = np.isclose(distances, own, rtol=1e-5, atol=1e-9)
        nearer = ((distances < own) & ~level).sum(1)
        earned[rows], possible[rows] = ((top - nearer) / level.sum(1)).clip(0, 1), 1
    return Tally(earned, possible, units)
