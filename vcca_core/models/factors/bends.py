"""What a straight line misses: a kernel ridge regression of its residuals, if that predicts them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from vcca_core.arrays import Array
from vcca_core.models.factors.folds import Folds
from vcca_core.models.factors.ridge import Linear, fit_ridge

_LANDMARKS = 200
_FEWEST_ROWS = 30
_NEGLIGIBLE = 0.002  # of the residuals' variance


@dataclass(frozen=True)
class Bend:
    """With landmarks it is a smooth surface over all inputs, and without, a curve for each."""

    landmarks: Array  # (landmarks, inputs)
    width: Array
    output: Linear  # of the `_features`; it has no weights if nothing was learnt

    @classmethod
    def none(cls, outputs: int) -> Self:
        return cls(np.zeros((0, 0)), np.ones(1), Linear(np.zeros((0, outputs)), np.zeros(outputs)))

    @classmethod
    def of(
        cls, inputs: Array, residuals: Array, folds: Folds, *, surface: bool
    ) -> tuple[Bend, Array]:
        """The bend and its held-out predictions, from rows in random order."""
        nothing = cls.none(residuals.shape[1]), np.zeros_like(residuals)
        width = np.sqrt(inputs.var(0).sum(keepdims=True))
        if len(inputs) < _FEWEST_ROWS or width[0] < 1e-6:
            return nothing
        landmarks = inputs[: min(_LANDMARKS, len(inputs) // 3) if surface else 0]
        features = _features(inputs, landmarks, width)
        # Whitening the similarities makes a ridge on them the kernel's own penalty (Nystroem).
        count, whiten = len(landmarks), np.eye(features.shape[1])
        root = np.linalg.cholesky(features[:count, :count] + 1e-4 * np.eye(count))
        whiten[:count, :count] = solve_triangular(root, np.eye(count), lower=True).T
        found = fit_ridge(features @ whiten, residuals, folds)
        gains = np.einsum("ij,ij->i", found.held_out, 2 * residuals - found.held_out)
        if not folds.shows_gain(gains) or gains.sum() < _NEGLIGIBLE * np.sum(residuals**2):
            return nothing
        output = Linear(whiten @ found.predictor.weights, found.predictor.offset)
        return cls(landmarks, width, output), found.held_out

    def __bool__(self) -> bool:
        return bool(self.output.weights.size)

    def __call__(self, inputs: Array) -> Array:
        return self.output(_features(inputs, self.landmarks, self.width) if self else inputs[:, :0])


def _features(inputs: Array, landmarks: Array, width: Array) -> Array:
    """The inputs are among them, so that a bend can take back some of the straight line."""
    if not len(landmarks):
        return np.hstack([inputs, 2 * np.tanh(inputs), 2 * np.abs(np.arcsinh(inputs))])
    inputs, landmarks = inputs / width, landmarks / width
    closeness = inputs @ landmarks.T - (inputs**2).sum(1)[:, None] / 2 - (landmarks**2).sum(1) / 2
    return np.hstack([np.exp(closeness), inputs])
