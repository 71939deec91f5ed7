"""The closing linear CCA: which directions of the encoders' codes the two views agree on.

A direction that learnt nothing is a random function of the picture, and would leak what is private.
Both views have the same encoders, so one set of directions serves both: with S their pooled
covariance and K their symmetric cross-covariance, the eigenvectors of S^-1/2 K S^-1/2.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from vcca_core.arrays import Array

RIDGE = 0.01  # of the mean variance
FALSE_ALARMS = 0.001  # the chance that any direction of unrelated views passes the test
WEAKEST = 0.55  # of the strongest correlation, as mismatched pairs lower them all alike


class Directions(NamedTuple):
    """The strongest first."""

    mean: Array  # (codes,)
    weights: Array  # (codes, k): from a centred code to z
    axes: Array  # (k, codes): from z to a space that holds still while the encoders learn
    correlations: Array  # (k,), on the held-back rows


def shared_directions(learnt: tuple[Array, Array], held_back: tuple[Array, Array]) -> Directions:
    """Found on rows that the encoders have `learnt`, and may know by heart. Tested on others."""
    mean = np.concatenate(learnt).mean(0, dtype=np.float64)
    x, y = (codes - mean for codes in learnt)
    variances, principal = np.linalg.eigh((x.T @ x + y.T @ y) / (2 * len(x)))
    whitening = principal * (variances + RIDGE * variances.mean() + 1e-12) ** -0.5 @ principal.T
    axes = np.linalg.eigh(whitening @ (x.T @ y + y.T @ x) @ whitening)[1]

    rows = len(held_back[0])
    correlations = np.zeros(len(mean))
    if rows > 3:
        a, b = ((codes - codes.mean(0)) @ whitening @ axes for codes in held_back)
        correlations = (a * b).mean(0) / (a.std(0) * b.std(0) + 1e-9)
    chance = np.tanh(-ndtri(FALSE_ALARMS / len(mean)) / np.sqrt(max(rows - 3, 1)))  # Fisher's z
    order = np.argsort(-correlations)
    kept = order[correlations[order] > max(chance, WEAKEST * correlations.max())]
    scales = correlations[kept] / max(correlations.max(), chance)
    return Directions(mean, whitening @ axes[:, kept] * scales, axes[:, kept].T, correlations[kept])
