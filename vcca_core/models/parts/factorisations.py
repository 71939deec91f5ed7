"""Ways to write X, a row a sample, as codes G times parts F, with G never negative.

    k-means         each row of G has a single 1
    NMF             F is not negative either
    Semi-NMF        F is free                           (Ding, Li and Jordan, 2010)
    Convex-NMF      F = W X, with W not negative        (the same)
    Deep Semi-NMF   F = F_m ... F_1, a layer at a time  (Trigeorgis et al., 2014)

Each yields its parts and |X - G F|^2 after every round. A round only takes steps that minimise
that objective, or a bound that touches it, so it never rises.
"""

import warnings
from collections.abc import Iterator
from functools import reduce
from itertools import islice

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from vcca_core.arrays import Array
from vcca_core.models.parts.settings import Factorisation

Rounds = Iterator[tuple[Array, float]]
_LAYER_ROUNDS = 30


def improve_codes(codes: Array, fit: Array, gram: Array) -> None:
    """One sweep of exact coordinate descent, in place. `fit` is X F', and `gram` is F F'."""
    for part in np.flatnonzero(gram.diagonal() > 0):
        step = (fit[:, part] - codes @ gram[part]) / gram[part, part]
        codes[:, part] = np.maximum(codes[:, part] + step, 0)


def k_means(x: Array, settings: Factorisation, seed: int) -> Rounds:
    found = KMeans(settings.n_components, max_iter=settings.rounds, random_state=seed).fit(x)
    yield found.cluster_centers_, float(found.inertia_)


def nmf(x: Array, settings: Factorisation, seed: int) -> Rounds:
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        found = NMF(settings.n_components, max_iter=settings.rounds, random_state=seed).fit(x)
    yield found.components_, float(found.reconstruction_err_) ** 2


def deep_semi_nmf(x: Array, settings: Factorisation, seed: int) -> Rounds:
    """With one layer it is Semi-NMF. Each layer starts as a Semi-NMF of the codes below it."""
    layers, codes, sizes = [], x, settings.layers
    for size in sizes:
        below, codes = codes, _clusters(codes, size, seed)
        layers.append(np.zeros((size, below.shape[1])))
        for _ in islice(_refine(below, codes, layers[-1:]), _LAYER_ROUNDS if len(sizes) > 1 else 0):
            pass
    return _refine(x, codes, layers)


def convex_nmf(x: Array, settings: Factorisation, seed: int) -> Rounds:
    """W has an entry for each part and row, and its update needs all the rows' inner products."""
    codes, kernel = _clusters(x, settings.n_components, seed), x @ x.T
    mixes = (codes / codes.sum(0)).T
    codes /= codes.sum(1, keepdims=True)  # or the first sweep would zero some parts for good
    above, below = kernel.clip(0), (-kernel).clip(0) if kernel.min() < 0 else None
    while True:
        gram = codes.T @ codes
        up, down = codes.T @ above, gram @ (mixes @ above)
        if below is not None:
            up, down = up + gram @ (mixes @ below), down + codes.T @ below
        mixes *= np.sqrt(up / down.clip(1e-300))
        parts = mixes @ x
        yield parts, _recode(x, codes, parts)


BY_METHOD = {"k-means": k_means, "nmf": nmf, "convex-nmf": convex_nmf}
BY_METHOD |= {"semi-nmf": deep_semi_nmf, "deep-semi-nmf": deep_semi_nmf}


def _refine(x: Array, codes: Array, layers: list[Array]) -> Rounds:
    """Each layer by least squares given the others, then the codes. Both change in place."""
    while True:
        for depth, layer in enumerate(layers):
            before = reduce(np.matmul, layers[:depth:-1], codes)
            wanted = _inverse(before.T @ before) @ (before.T @ x)
            if depth:
                after = reduce(np.matmul, layers[depth - 1 :: -1])
                wanted = wanted @ after.T @ _inverse(after @ after.T)
            layer[:] = wanted
        parts = reduce(np.matmul, layers[::-1]).copy()
        yield parts, _recode(x, codes, parts)


def _recode(x: Array, codes: Array, parts: Array) -> float:
    fit, gram = x @ parts.T, parts @ parts.T
    improve_codes(codes, fit, gram)
    return float(np.vdot(x, x) + np.sum(codes * (codes @ gram - 2 * fit)))


def _clusters(x: Array, size: int, seed: int) -> Array:
    """Ding, Li and Jordan's start: k-means, softened."""
    codes: Array = np.eye(size)[KMeans(size, max_iter=20, random_state=seed).fit_predict(x)] + 0.2
    return codes


def _inverse(gram: Array) -> Array:
    return np.linalg.pinv(gram, 1e-12, hermitian=True)
