"""Two tables whose factors are known."""

from typing import NamedTuple

import numpy as np

from vcca_core.arrays import Array


class Simulation(NamedTuple):
    x: Array
    y: Array
    z: Array
    h_x: Array
    h_y: Array


def simulate(
    rows: int = 2000,
    shared: int = 3,
    private: tuple[int, int] = (3, 2),
    columns: tuple[int, int] = (60, 40),
    *,
    bent: bool = False,
    noise: float = 0.5,
    seed: int = 0,
) -> Simulation:
    """Each column is a random mix, of about unit variance, of normal factors, plus noise.

    In `bent` data half of view 2's mixes pass through a tanh and half through an absolute value.
    """
    rng = np.random.default_rng(seed)
    z, h_x, h_y = (rng.standard_normal((rows, size)) for size in (shared, *private))
    x, y = (
        factors @ rng.standard_normal((factors.shape[1], count)) / max(1, factors.shape[1]) ** 0.5
        for factors, count in zip((np.hstack([z, h_x]), np.hstack([z, h_y])), columns, strict=True)
    )
    if bent:
        y[:, ::2], y[:, 1::2] = np.tanh(y[:, ::2]), np.abs(y[:, 1::2])
    x, y = (view + noise * rng.standard_normal(view.shape) for view in (x, y))
    return Simulation(x, y, z, h_x, h_y)


def with_holes(values: Array, share: float, seed: int = 0) -> Array:
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def recovered(truth: Array, found: Array) -> Array:
    """R² of each true factor from the found ones."""
    design = np.column_stack([np.ones(len(found)), found])
    left = truth - design @ np.linalg.lstsq(design, truth)[0]
    r2: Array = 1 - left.var(0) / truth.var(0)
    return r2


def r2(truth: Array, predicted: Array) -> float:
    """The mean R² of the columns, over their known cells."""
    return float(1 - np.mean(np.nanmean((truth - predicted) ** 2, 0) / np.nanvar(truth, 0)))
