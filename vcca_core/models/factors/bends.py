"""What a straight line misses: a kernel ridge regression of its residuals, kept if it helps."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np

from vcca_core.arrays import Array
from vcca_core.models.factors.folds import Folds, gain
from vcca_core.models.factors.linear import Linear, Moments

_LANDMARKS = 200
_RIDGES = (0.003, 0.1, 0.5, 3, 20, 200)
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
        if len(inputs) < _FEWEST_ROWS or len(folds.rows) < 2 or width[0] < 1e-6:
            return nothing
        landmarks = inputs[: min(_LANDMARKS, len(inputs) // 3) if surface else 0]
        features = _features(inputs, landmarks, width)
        # Penalised like this, the fit is that of the kernel itself, by Nystroem's approximation.
        count, penalty = len(landmarks), np.eye(features.shape[1])
        penalty[:count, :count] = features[:count, :count] + 1e-4 * np.eye(count)
        if not surface:
            penalty *= inputs.shape[1]
        sums = {fold: Moments.of(features[at], residuals[at]) for fold, at in folds.rows.items()}
        total = reduce(add, sums.values())
        held_out = np.empty((len(_RIDGES), *residuals.shape))
        for fold, rows in folds.rows.items():
            others, tested = total - sums[fold], features[rows]
            for at, ridge in enumerate(_RIDGES):
                held_out[at, rows] = others.solve(ridge * penalty)(tested)
        gains = np.array([gain(guess, residuals) for guess in held_out])
        best = gains.sum(1).argmax()
        negligible = gains[best].sum() < _NEGLIGIBLE * np.sum(residuals**2)
        if negligible or not folds.shows_gain(gains[best]):
            return nothing
        return cls(landmarks, width, total.solve(_RIDGES[best] * penalty)), held_out[best]

    def __bool__(self) -> bool:
        return bool(self.output.weights.size)

    def __call__(self, inputs: Array) -> Array:
        return self.output(_features(inputs, self.landmarks, self.width) if self else inputs[:, :0])


def _features(inputs: Array, landmarks: Array, width: Array) -> Array:
    """The inputs are among them, so that a bend can take back some of the straight line."""
    if not len(landmarks):
        curves = np.tanh(inputs), np.abs(np.arcsinh(inputs)), np.sqrt(1 + inputs**2)
        return np.hstack([inputs / 2, *curves])
    inputs, landmarks = inputs / width, landmarks / width
    closeness = inputs @ landmarks.T
    closeness -= (inputs**2).sum(1)[:, None] / 2
    closeness -= (landmarks**2).sum(1) / 2
    return np.hstack([np.exp(closeness, out=closeness), inputs])
