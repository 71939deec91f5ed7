"""A trained model applied to arrays, a chunk of rows at a time."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from vcca_core.arrays import Array, Matrix, View, chunks
from vcca_core.models.base import TwoViewModel
from vcca_core.models.distributions import Likelihood
from vcca_core.models.threads import threads_for

CHUNK = 500


def shared_means(model: TwoViewModel, view: View, values: Matrix) -> Array:
    return by_chunks(model, lambda rows: model.shared(view, rows).mean, values)


def private_means(model: TwoViewModel, view: View, values: Matrix) -> Array:
    return by_chunks(model, lambda rows: model.private(view, rows).mean, values)


def latent_means(model: TwoViewModel, x: Matrix) -> tuple[Array, Array]:
    """z and h_x, which some models find faster together."""
    z, h = np.hsplit(by_chunks(model, model.latents, x), [model.sizes["z"]])
    return z.copy(), h.copy()


def decoded_means(model: TwoViewModel, view: View, z: Array, h: Array) -> Array:
    return by_chunks(model, lambda z, h: _decode(model, view, z, h).mean, z, h)


def decoded_stds(model: TwoViewModel, view: View, z: Array, h: Array) -> Array:
    return by_chunks(model, lambda z, h: _decode(model, view, z, h).std, z, h)


def expected_other(model: TwoViewModel, view: View, values: Matrix) -> Array:
    return by_chunks(model, lambda rows: model.expected_other(view, rows), values)


def _decode(model: TwoViewModel, view: View, z: Tensor, h: Tensor) -> Likelihood:
    return model.decode(view, z, h if h.shape[-1] else None)


@torch.no_grad()
def by_chunks(model: TwoViewModel, function: Callable[..., Tensor], *arrays: Matrix) -> Array:
    device, results = model.device, []
    with threads_for(model.n_weights * min(arrays[0].shape[0], CHUNK)):
        for parts in zip(*(chunks(array, CHUNK) for array in arrays), strict=True):
            tensors = (torch.from_numpy(np.array(part, np.float32)).to(device) for part in parts)
            results.append(function(*tensors).float().cpu().numpy())
    return np.concatenate(results)
