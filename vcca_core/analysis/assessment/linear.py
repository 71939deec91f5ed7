"""The linear models that score features and serve as baselines. Each tunes its own ridge."""

from collections.abc import Callable, Iterator

import numpy as np

from vcca_core.analysis.assessment.features import axes, filled, group_means
from vcca_core.arrays import Array

RIDGES = (1e-4, 1e-3, 1e-2, 0.03, 0.1, 0.3, 1, 3, 10, 100, 1e4)  # times a feature's mean square

# Given training features, their targets, new features and ridges: a prediction for each ridge.
Learner = Callable[[Array, Array, Array, tuple[float, ...]], Iterator[Array]]


def shrunk(squares: Array, ridge: float) -> Array:
    return squares + ridge * float(squares.sum()) / max(len(squares), 1)


def regress(known: Array, targets: Array, new: Array, ridges: tuple[float, ...]) -> Iterator[Array]:
    """Ridge regression. A missing target counts as its column's mean."""
    centre, counts = known.mean(0), (~np.isnan(targets)).sum(0, dtype=np.float32).clip(1)
    means = filled(targets).sum(0) / counts
    directions, squares = axes(known - centre)
    crossed = ((known - centre) @ directions).T @ filled(targets - means) * (len(known) / counts)
    new = (new - centre) @ directions
    return (new / shrunk(squares, ridge) @ crossed + means for ridge in ridges)


def classify(
    known: Array, classes: Array, new: Array, ridges: tuple[float, ...]
) -> Iterator[Array]:
    """Linear discriminant analysis, with the ridge added to the spread within classes."""
    seen, classes, counts = np.unique(classes[:, 0], return_inverse=True, return_counts=True)
    known = known.astype(float)  # a small ridge magnifies rounding
    centre = known.mean(0)
    means = group_means(known, classes)
    directions, squares = axes(known - means[classes])
    means, new = means - centre, new - centre
    scale, along = np.square(known - centre).sum() / max(len(centre), 1) + 1e-12, means @ directions
    for ridge in ridges:
        explained = along * (squares / (squares + ridge * scale)) @ directions.T
        weights = len(known) * (means - explained) / (ridge * scale)
        fits = new @ weights.T - (means * weights).sum(1) / 2 + np.log(counts)
        yield seen[fits.argmax(1), None]


def best_ridge(learner: Learner, known: Array, targets: Array, folds: Array) -> float:
    """By cross-validation on the folds of the training rows; of many rows, one fold is enough."""
    errors = np.zeros(len(RIDGES))
    for fold in np.unique(folds)[: 1 if len(folds) > 1000 else None]:
        held = folds == fold
        if held.all():
            return 1
        for index, guess in enumerate(learner(known[~held], targets[~held], known[held], RIDGES)):
            wrong = filled(guess - targets[held])
            errors[index] += (
                np.count_nonzero(wrong) if learner is classify else np.square(wrong).sum()
            )
    return RIDGES[len(RIDGES) - 1 - errors[::-1].argmin()]


def canonical_directions(x: Array, y: Array, count: int, ridge: float) -> Array:
    """View 1's weights in ridge-regularised CCA of centred views."""
    bases = [axes(view) for view in (x, y)]
    left, right = (directions / np.sqrt(shrunk(squares, ridge)) for directions, squares in bases)
    weights: Array = left @ axes((y @ right).T @ (x @ left))[0][:, :count]
    return weights
