"""Walks through the latent spaces. `decode` maps rows of z and h to rows of pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array

Decode = Callable[[Array, Array], Array]

# The usual line between active and unused units (Burda, Grosse and Salakhutdinov, 2016).
UNUSED_VARIANCE = 0.01


def prior_samples(count: int, size: int, seed: int) -> Array:
    return np.random.RandomState(seed).standard_normal((count, size)).astype(np.float32)


def grid(decode: Decode, z: Array, h: Array) -> Array:
    """Figure 9: rows share z, columns share h. Gives (len(z), len(h), pixels)."""
    pixels = decode(np.repeat(z, len(h), axis=0), np.tile(h, (len(z), 1)))
    return pixels.reshape(len(z), len(h), -1)


def between(start: Array, end: Array, steps: int) -> Array:
    line: Array = np.linspace(start, end, steps)
    return line


@dataclass(frozen=True)
class Sweep:
    dimension: int
    images: Array  # (steps, pixels)
    effect: float  # the typical change in a pixel along the sweep
    unused: bool


def sweeps(
    decode: Callable[[Array], Array], point: Array, population: Array, steps: int = 9
) -> list[Sweep]:
    """Move each dimension of `point` alone, from -2 to 2 as the prior would. Strongest first."""
    size = len(point)
    walks = np.tile(point, (size, steps, 1))
    walks[np.arange(size), :, np.arange(size)] = np.linspace(-2, 2, steps)
    images = decode(walks.reshape(-1, size)).reshape(size, steps, -1)
    effects, unused = np.sqrt(images.var(1).mean(1)), population.var(0) < UNUSED_VARIANCE
    found = (Sweep(d, images[d], float(effects[d]), bool(unused[d])) for d in range(size))
    return sorted(found, key=lambda sweep: -sweep.effect)


@dataclass(frozen=True)
class RotationAxis:
    """The direction in h along which the angle of a digit changes."""

    per_degree: Array  # how h moves, on average, for each degree
    centre: Array  # h at an angle of 0
    reading: Array  # weights that read the angle from h - centre

    @classmethod
    def fit(cls, h: Array, angles: Array) -> RotationAxis:
        h = h.astype(np.float64)
        per_degree, centre = np.polyfit(angles, h, 1)
        reading = np.linalg.lstsq(h - centre, angles)[0]
        return cls(per_degree, centre, reading / (reading @ per_degree))

    def turned(self, h: Array, degrees: Array | float) -> Array:
        """Rows of h, moved along the axis until they read as `degrees`."""
        shift = degrees - (h - self.centre) @ self.reading
        moved: Array = h + shift[:, None] * self.per_degree
        return moved
