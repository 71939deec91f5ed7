"""What features are good for: a linear model learns on one split, is tuned on a second, and is
scored on a third."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vcca_core.analysis.svm import LinearSVM
from vcca_core.arrays import Array

RIDGES = (1e-9, 1e-4, 1e-3, 1e-2, 0.1, 1, 10, 1e3)  # for each training row


class Splits(NamedTuple):
    train: Array
    tune: Array
    test: Array

    def scaled(self) -> Splits:
        """Centred, with one scale for all columns, so that an unused dimension stays small."""
        centre = self.train.mean(0, dtype=np.float64)
        spread = (self.train - centre).std() or 1
        return Splits(*((part - centre) / spread for part in self))


def r2(truth: Array, predicted: Array) -> float:
    """Of all the columns together."""
    total = len(truth) * truth.var(0, dtype=np.float64).sum()
    return float(1 - np.square(truth - predicted).sum() / total) if total else 0.0


def mean_average_precision(truth: Array, scores: Array) -> float:
    """Over the labels that some row has."""
    from sklearn.metrics import average_precision_score

    present = np.flatnonzero(truth.any(0))
    precisions = [average_precision_score(truth[:, c], scores[:, c]) for c in present]
    return float(np.mean(precisions or [0]))


class Outcome(NamedTuple):
    tuning: float
    test: float
    predicted: Array  # for the test rows


def scaled_svm(features: Array, labels: Array, new: Array) -> Array:
    """An SVM's classes for `new` rows, whatever the units of the features."""
    scaled = Splits(features, features[:0], new).scaled()
    # On a few rows of pixels, the dual problem has the same answer ten times sooner.
    is_wide = features.shape[1] > max(100, len(features) / 2)
    return LinearSVM.fit(scaled.train, labels, dual=is_wide).predict(scaled.test)


def regression(
    features: Splits, targets: Splits, score: Callable[[Array, Array], float] = r2
) -> Outcome:
    """Ridge regression. One decomposition serves every ridge that is tried."""
    features, mean = features.scaled(), targets.train.mean(0, dtype=np.float64)
    left, sizes, right = np.linalg.svd(features.train, full_matrices=False)
    projected = left.T @ (targets.train - mean)

    def predict(rows: Array, ridge: float) -> Array:
        predicted: Array = rows @ right.T * (sizes / (sizes**2 + ridge * len(left))) @ projected
        predicted += mean
        return predicted

    tuning, ridge = max((score(targets.tune, predict(features.tune, r)), r) for r in RIDGES)
    predicted = predict(features.test, ridge)
    return Outcome(tuning, score(targets.test, predicted), predicted)


def cosines(first: Array, second: Array) -> Array:
    a, b = (v / np.linalg.norm(v, axis=1, keepdims=True).clip(1e-12) for v in (first, second))
    similarities: Array = a @ b.T
    return similarities
