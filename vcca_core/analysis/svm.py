"""The paper's yardstick: a linear one-versus-all SVM on the learnt features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vcca_core.arrays import Array

C_GRID = (0.1, 1.0, 10.0)
_FEW_ROWS = 1000  # up to which the dual is solved exactly, and sooner than by liblinear
_FEW_COLUMNS = 48  # and up to which the primal is


@dataclass(frozen=True)
class LinearSVM:
    """Plain arrays, so that it is stored without a pickle and predicts without scikit-learn."""

    weights: Array  # (classes, d), or (1, d) for two classes
    offsets: Array
    classes: Array

    @classmethod
    def fit(cls, features: Array, labels: Array, c: float = 1.0, dual: bool = False) -> LinearSVM:
        classes, counts = np.unique(labels, return_counts=True)
        if len(classes) == 1 or not features.shape[1]:  # it can only name the commonest
            return cls(
                np.zeros((1, features.shape[1])), np.zeros(1), classes[[counts.argmax()] * 2]
            )
        if solve := _exact_solver(features, dual):
            signs = np.where(labels == classes[int(len(classes) == 2) :, None], 1.0, -1.0)
            return cls(*solve(features, signs, c), classes)
        svm = _svm(c, dual).fit(features, labels)
        return cls(svm.coef_, svm.intercept_, svm.classes_)

    @classmethod
    def tuned(
        cls, features: Array, labels: Array, tuning_features: Array, tuning_labels: Array
    ) -> LinearSVM:
        """With the C that does best on the tuning split."""
        candidates = (cls.fit(features, labels, c) for c in C_GRID)
        return max(candidates, key=lambda svm: svm.accuracy(tuning_features, tuning_labels))

    def margins(self, features: Array) -> Array:  # (n, classes)
        margins: Array = features @ self.weights.T + self.offsets
        return np.hstack([-margins, margins]) if len(self.weights) == 1 else margins

    def predict(self, features: Array) -> Array:
        predicted: Array = self.classes[self.margins(features).argmax(1)]
        return predicted

    def accuracy(self, features: Array, labels: Array) -> float:
        return float(np.mean(self.predict(features) == labels))


def one_versus_one(
    features: Array, labels: Array, tuning_features: Array, tuning_labels: Array
) -> Callable[[Array], Array]:
    """A vote among SVMs for each two classes. It can draw borders that one-versus-all cannot."""
    from sklearn.multiclass import OneVsOneClassifier

    voters = (OneVsOneClassifier(_svm(c)).fit(features, labels) for c in C_GRID)
    best = max(voters, key=lambda voter: voter.score(tuning_features, tuning_labels))
    predict: Callable[[Array], Array] = best.predict
    return predict


def _exact_solver(
    features: Array, dual: bool
) -> Callable[[Array, Array, float], tuple[Array, Array]] | None:
    rows, columns = features.shape
    if dual:
        return _by_gram_matrix if rows <= _FEW_ROWS else None
    return _by_covariance if columns <= _FEW_COLUMNS else None


def _by_gram_matrix(features: Array, signs: Array, c: float) -> tuple[Array, Array]:
    """liblinear's weights and offsets for each row of `signs`, by Newton's method.

    With the squared hinge, an SVM is a ridge regression on the rows that lie inside its margin.
    """
    from scipy.linalg import cho_factor, cho_solve

    features = features.astype(np.float64)
    gram = features @ features.T + 1 + np.eye(len(features)) / (2 * c)
    shares, first = np.zeros_like(signs), cho_solve(cho_factor(gram), signs.T).T
    for share, sign, start in zip(shares, signs, first, strict=True):
        inside = start * sign > 0
        for _ in range(50):
            share[:] = 0
            share[inside] = cho_solve(cho_factor(gram[inside][:, inside]), sign[inside])
            now = np.where(inside, share * sign > 0, gram @ share * sign < 1)
            if (now == inside).all():
                break
            inside = now
    return shares @ features, shares.sum(1)


def _by_covariance(features: Array, signs: Array, c: float) -> tuple[Array, Array]:
    """The same for many rows of few columns. A step that overshoots is halved."""
    rows = np.column_stack([features, np.ones(len(features))])
    ridge = np.eye(rows.shape[1]) / (2 * c)
    found = np.linalg.solve(rows.T @ rows + ridge, (signs @ rows).T).T
    for weights, sign in zip(found, signs, strict=True):
        slack = 1 - sign * (rows @ weights)
        for _ in range(50):
            inside = np.flatnonzero(slack > 0)
            near = rows.take(inside, 0)
            step = np.linalg.solve(near.T @ near + ridge, sign[inside] @ near) - weights
            change, before = sign * (rows @ step), _cost(weights, slack, c)
            for share in 0.5 ** np.arange(30):
                if (after := _cost(weights + share * step, slack - share * change, c)) <= before:
                    break
            weights += share * step
            slack -= share * change
            if before - after <= 1e-6 * before:
                break
    return found[:, :-1], found[:, -1]


def _cost(weights: Array, slack: Array, c: float) -> float:
    over = np.maximum(slack, 0)
    return float(weights @ weights / 2 + c * (over @ over))


def _svm(c: float, dual: bool = False) -> Any:
    from sklearn.svm import LinearSVC

    # The two solvers measure their tolerance differently. 0.1 is liblinear's own for the dual.
    return LinearSVC(C=c, dual=dual, tol=0.1 if dual else 1e-3, random_state=0)


def balanced_rows(labels: Array, count: int) -> Array:
    """The first rows of each class, `count` in all, so that a larger set contains a smaller."""
    classes = np.unique(labels)
    return np.concatenate([np.flatnonzero(labels == c)[: count // len(classes)] for c in classes])
