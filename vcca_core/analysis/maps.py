"""Two-dimensional t-SNE maps of latent variables (Figures 4 and 6 of the paper)."""

from collections.abc import Callable

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets.factors import Factor

PERPLEXITY = 30
_EARLY, _LATE = 100, 400  # iterations with and without exaggeration


def tsne_map(
    latents: Array,
    perplexity: float = PERPLEXITY,
    on_progress: Callable[[float], None] = lambda progress: None,
) -> Array:
    """(n, 2) coordinates. The same latents give the same map."""
    from openTSNE import TSNE

    latents = latents[:, np.ptp(latents, axis=0) > 0]
    if not latents.size:  # collapsed, so that openTSNE would divide by zero
        return np.zeros((len(latents), 2), np.float32)
    if latents.shape[1] == 1:  # openTSNE starts from two principal components
        wobble = np.random.RandomState(0).normal(0, 1e-3 * latents.std(), latents.shape)
        latents = np.hstack([latents, wobble])
    done = 0

    def advance(*_: object) -> None:
        nonlocal done
        done += 25
        on_progress(done / (_EARLY + _LATE))

    tsne = TSNE(
        perplexity=min(perplexity, (len(latents) - 1) / 3),
        early_exaggeration_iter=_EARLY,
        n_iter=_LATE,
        neighbors="exact",
        n_jobs=1,  # its threads spin at every step, which is ruinous on a busy machine
        callbacks=advance,
        callbacks_every_iters=25,
        random_state=0,
    )
    return np.array(tsne.fit(latents.astype(np.float64)), np.float32)


def principal_plane(latents: Array, labels: Array) -> Array:
    """The two principal components, at unit scale: a map cheap enough to redraw many times.

    The labels only turn and mirror the plane, so that it holds still from one frame to the next.
    """
    centred = (latents - latents.mean(0)).astype(np.float64)
    centred = np.pad(centred, ((0, 0), (0, 1)))  # a second axis, even for one dimension
    plane = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    clock = 2 * np.pi * labels / (labels.max() + 1)
    left, _, right = np.linalg.svd(plane.T @ np.stack([np.sin(clock), np.cos(clock)], 1))
    turned: Array = plane @ left @ right / (plane.std() + 1e-12)
    return turned


def nearest(latents: Array, point: Array, count: int) -> Array:
    """The rows closest to `point`, the closest first."""
    return np.argsort(np.square(latents - point).sum(1))[:count]


def place(point: Array, latents: Array, coordinates: Array) -> Array:
    """Where a new point belongs on a map: at the most central of its ten nearest neighbours.

    Their average could fall in the empty space between two clusters.
    """
    spots = coordinates[nearest(latents[: len(coordinates)], point, 10)].astype(np.float32)
    spot: Array = spots[np.linalg.norm(spots[:, None] - spots, axis=2).sum(1).argmin()]
    return spot


def telling_plane(known: Array, factor: Factor, values: Array, new: Array) -> Array:
    """`new` rows in the plane that shows a factor best among the `known` ones, at unit scale.

    Classes are aimed at the hours of a clock, and numbers at an arc.
    """
    if factor.kind == "class":
        turns = values / len(factor.classes)
    elif factor.goes_round(values):
        turns = values / 360
    else:
        turns = 0.6 * ((values - values.min()) / (np.ptp(values) or 1) - 0.5)
    clock = np.stack([np.sin(2 * np.pi * turns), np.cos(2 * np.pi * turns)], 1)
    centred = (known - known.mean(0)).astype(np.float64)
    products = centred.T @ centred
    ridge = (0.05 * products.diagonal().max() + 1e-12) * np.eye(len(products))
    plane = (new - known.mean(0)) @ np.linalg.solve(products + ridge, centred.T @ clock)
    scaled: Array = (plane / (plane.std(0) + 1e-12)).clip(-99, 99)
    return scaled
