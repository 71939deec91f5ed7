"""A trained model applied to arrays, a chunk of rows at a time."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from vcca_core.data.pairs import Array, View
from vcca_core.models.base import TwoViewModel
from vcca_core.models.distributions import Likelihood

CHUNK = 500
PREDICTION_DRAWS = 16


def shared_means(model: TwoViewModel, view: View, values: Array) -> Array:
    return _by_chunks(model, lambda rows: model.shared(view, rows).mean, values)


def private_means(model: TwoViewModel, view: View, values: Array) -> Array:
    return _by_chunks(model, lambda rows: model.private(view, rows).mean, values)


def decoded_means(model: TwoViewModel, view: View, z: Array, h: Array) -> Array:
    return _by_chunks(model, lambda z, h: _decode(model, view, z, h).mean, z, h)


def decoded_stds(model: TwoViewModel, view: View, z: Array, h: Array) -> Array:
    return _by_chunks(model, lambda z, h: _decode(model, view, z, h).std, z, h)


def expected_y(model: TwoViewModel, x: Array) -> Array:
    """E[y | x]: the mean of view 2, averaged over q(z | x) and the prior of h_y.

    Every row gets the same mirrored draws, so a row's result does not depend on its batch.
    """
    sizes = [model.sizes["z"], model.sizes["h_y"]]
    half = np.random.RandomState(0).standard_normal((PREDICTION_DRAWS // 2, sum(sizes)))

    def expect(rows: Tensor) -> Tensor:
        q_z = model.shared("x", rows)
        draws = (rows.new_tensor(draw).split(sizes) for draw in (*half, *-half))
        means = (_decode(model, "y", q_z.at(e), h.expand(len(rows), -1)).mean for e, h in draws)
        return sum(means, rows.new_zeros(())) / PREDICTION_DRAWS

    return _by_chunks(model, expect, x)


def _decode(model: TwoViewModel, view: View, z: Tensor, h: Tensor) -> Likelihood:
    return model.decode(view, z, h if h.shape[-1] else None)


@torch.no_grad()
def _by_chunks(model: TwoViewModel, function: Callable[..., Tensor], *arrays: Array) -> Array:
    device = next(model.parameters()).device
    results = []
    for start in range(0, len(arrays[0]), CHUNK):
        chunks = (np.array(array[start : start + CHUNK], np.float32) for array in arrays)
        results.append(function(*(torch.from_numpy(c).to(device) for c in chunks)).cpu().numpy())
    return np.concatenate(results)
