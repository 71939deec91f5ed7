"""What features are good for: a linear model learns on one split, is tuned on a second, and is
scored on a third."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vcca_core.analysis.svm import LinearSVM
from vcca_core.arrays import Array

RETRIEVAL_ROWS = 1000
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


def r2_by_column(truth: Array, predicted: Array) -> Array:
    """Between 0 and 1. A constant column counts as unexplained."""
    variance = truth.var(0, dtype=np.float64)
    error = np.square(truth - predicted).mean(0)
    shares: Array = np.where(variance > 1e-12, 1 - error / variance.clip(1e-12), 0).clip(0, 1)
    return shares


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
    return LinearSVM.fit(scaled.train, labels).predict(scaled.test)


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


def recall(similarities: Array, top: int) -> float:
    """How often a row's own partner is among its `top` matches. Ties are broken at random."""
    own = similarities.diagonal()[:, None]
    above, level = (similarities > own + 1e-9).sum(1), (abs(similarities - own) <= 1e-9).sum(1)
    return float(((top - above) / level).clip(0, 1).mean())


def pairing_p_value(predictions: Sequence[Array], truth: Array, shuffles: int = 999) -> float:
    """How often shuffled pairs agree with one of the predictions as well as the real pairs do."""
    random, rows, truth = np.random.default_rng(0), np.arange(len(truth)), truth - truth.mean(0)
    orders = np.stack([rows, *(random.permutation(rows) for _ in range(shuffles))])
    best = np.full(len(orders), -np.inf)
    for predicted in predictions:
        agreement = ((predicted - predicted.mean(0)) @ truth.T)[rows, orders].sum(1)
        best = np.maximum(best, agreement / (agreement.std() or 1))
    return float(np.mean(best >= best[0] - 1e-9))


def retrieval_top(candidates: int) -> int:
    return 10 if candidates >= 100 else 1
