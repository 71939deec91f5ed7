"""How much of a known factor can be read from a latent variable."""

import numpy as np

from vcca_core.arrays import Array


def linear_r2(features: Array, factor: Array, test_features: Array, test_factor: Array) -> float:
    """R² on held-out rows of a least-squares fit."""
    from sklearn.linear_model import LinearRegression

    line = LinearRegression().fit(features.astype(np.float64), factor)
    return float(line.score(test_features, test_factor))
