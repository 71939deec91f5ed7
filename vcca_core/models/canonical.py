"""Canonical correlation analysis of two matrices.

With each view whitened, the canonical directions are the singular vectors of their
cross-covariance:  T = Sxx^-1/2 Sxy Syy^-1/2 = A diag(rho) B',  U = Sxx^-1/2 A,  V = Syy^-1/2 B.

Any whitening gives the same variates. Cholesky's is the fastest, and serves where there are many
rows and no ridge. Principal axes serve for the rest, since they are found once for every ridge.
"""

from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas, lapack

from vcca_core.arrays import Array, Matrix, chunks, dense, subsample
from vcca_core.blas import one_blas_thread

RIDGES = 10.0 ** np.arange(-3, 2.1, 0.5)  # as shares of a view's mean variance
FOLDS = 5
_NEGLIGIBLE = 1e-11  # of the largest variance: below it, a direction is rounding error
_CHUNK = 8192
_SMALL = 1e9  # products in a covariance, below which one thread is the fastest
_LARGE = 1e10  # and past which single precision is tried first
_SOUND = 1e-4  # the least eigenvalue of a correlation matrix that it is trusted with


@dataclass(frozen=True)
class Side:
    """One view's half of a solution."""

    mean: Array  # (d,)
    variance: Array  # (d,)
    weights: Array  # (d, k): from the centred view to variates of variance 1
    loadings: Array  # (d, k): covariances of the columns with the variates

    def variates(self, values: Matrix) -> Array:
        variates: Array = values @ self.weights - self.mean @ self.weights
        return variates


@dataclass(frozen=True)
class Solution:
    x: Side
    y: Side
    correlations: Array  # (k,)
    ridge: float = 0.0
    cross_validated: bool = False  # whether the correlations are those of held-out rows

    def descending(self) -> Solution:
        """A ridge ranks the pairs by a mix of correlation and variance, so they need sorting."""
        if not self.ridge:
            return self
        order = np.argsort(-self.correlations, kind="stable")
        x, y = (
            replace(side, weights=side.weights[:, order], loadings=side.loadings[:, order])
            for side in (self.x, self.y)
        )
        return replace(self, x=x, y=y, correlations=self.correlations[order])


@dataclass(frozen=True)
class _Axes:
    """A view's principal axes, without those along which it does not vary."""

    mean: Array
    directions: Array  # (d, rank)
    variances: Array  # (rank,)

    def whitening(self, ridge: float) -> Array:
        scales: Array = (self.variances + ridge * self.variances.sum() / len(self.mean)) ** -0.5
        return scales

    def side(self, turned: Array, size: int) -> Side:
        """Components past the rank are left at zero."""
        turned = _padded(turned / np.sqrt(self.variances @ turned**2), size)
        spread = self.directions * self.variances
        variance = np.einsum("ij,ij->i", spread, self.directions)
        return Side(self.mean, variance, self.directions @ turned, spread @ turned)


class _Cholesky:
    """A view's covariance as L L', over a largest set of its columns that are independent."""

    def __init__(self, mean: Array, covariance: Array) -> None:
        self.mean, self.covariance = mean, covariance
        least = _NEGLIGIBLE * covariance.diagonal().max()
        factor, order, rank, _ = lapack.dpstrf(covariance.T, least, lower=True)
        self.kept, self.dependent = order[:rank] - 1, order[rank:] - 1
        self.factor, self.rest = np.asfortranarray(factor[:rank, :rank]), factor[rank:, :rank]

    def side(self, turned: Array, size: int) -> Side:
        """Of all the weights that give these variates, the least, which dependent columns share."""
        weights = np.zeros((len(self.mean), size))
        kept = blas.dtrsm(1, self.factor, turned, lower=True, trans_a=True)
        if self.rest.any():
            mixes = blas.dtrsm(1, self.factor, self.rest.T, lower=True, trans_a=True)
            shares = np.linalg.solve(np.eye(len(self.rest)) + mixes.T @ mixes, mixes.T @ kept)
            weights[self.dependent, : turned.shape[1]], kept = shares, kept - mixes @ shares
        weights[self.kept, : turned.shape[1]] = kept
        return Side(
            self.mean, self.covariance.diagonal().copy(), weights, self.covariance @ weights
        )


def _without_ridge(x: Matrix, y: Matrix, size: int) -> Solution:
    split, (mean, joint) = x.shape[1], _moments(x, y)
    first = _Cholesky(mean[:split], joint[:split, :split])
    second = _Cholesky(mean[split:], joint[split:, split:])
    cross = joint[split + second.kept][:, first.kept].T
    cross = blas.dtrsm(1, first.factor, cross, lower=True)
    cross = blas.dtrsm(1, second.factor, cross, side=1, lower=True, trans_a=True)
    left, correlations, right = _leading(cross, size)
    return Solution(first.side(left, size), second.side(right, size), _padded(correlations, size))


class _Covariances:
    """All that CCA needs of the data, from which it is cheap to solve for any ridge."""

    def __init__(self, x: Matrix, y: Matrix) -> None:
        rows, split = x.shape[0], x.shape[1]
        if rows < max(x.shape[1], y.shape[1]):
            means = [np.asarray(view.mean(0, dtype=np.float64)) for view in (x, y)]
            centred = [
                (dense(v) - m) / np.sqrt(rows - 1) for v, m in zip((x, y), means, strict=True)
            ]
            self.x, self.y = map(_axes_of_rows, means, centred, strict=True)
            self.cross = (centred[0] @ self.x.directions).T @ (centred[1] @ self.y.directions)
            return
        mean, joint = _moments(x, y)
        self.x = _axes(mean[:split], joint[:split, :split])
        self.y = _axes(mean[split:], joint[split:, split:])
        self.cross = self.x.directions.T @ joint[:split, split:] @ self.y.directions

    @property
    def rank(self) -> int:
        return sum(self.cross.shape)

    def solve(self, size: int, ridge: float) -> Solution:
        x, y = self.x.whitening(ridge)[:, None], self.y.whitening(ridge)[:, None]
        left, _, right = _leading(x * self.cross * y.T, size)
        u, v = x * left, y * right
        variances = (self.x.variances @ u**2) * (self.y.variances @ v**2)
        correlations = np.einsum("ik,ik->k", u, self.cross @ v) / np.sqrt(variances)
        correlations = _padded(correlations.clip(0, 1), size)
        return Solution(self.x.side(u, size), self.y.side(v, size), correlations, ridge)


def canonical(x: Matrix, y: Matrix, size: int, ridge: float = 0.0) -> Solution:
    """The `size` most correlated pairs of directions, with their correlations on these rows."""
    with one_blas_thread() if _products(x, y) < _SMALL else nullcontext():
        if not ridge and _has_many_rows(x, y):
            return _without_ridge(x, y, size)
        return _Covariances(x, y).solve(size, ridge).descending()


def careful_canonical(x: Matrix, y: Matrix, size: int, ridge: float | None, seed: int) -> Solution:
    """The same, unless there are under two rows for each independent column.

    Then even unrelated views can be made to correlate almost perfectly. So a ridge is chosen, if
    none is given, and the correlations are measured, by cross-validation.
    """
    if _has_many_rows(x, y):
        return canonical(x, y, size, ridge or 0.0)
    rows, covariances = x.shape[0], _Covariances(x, y)
    if rows > 2 * covariances.rank or (ridge == 0 and rows > covariances.rank):
        return covariances.solve(size, ridge or 0.0).descending()
    if ridge == 0 or rows < 2 * FOLDS:
        raise ValueError(
            f"With {rows} rows and {x.shape[1]} + {y.shape[1]} columns, CCA finds correlations "
            f"near 1 in any data. It needs a ridge (ridge=None chooses one) and {2 * FOLDS} rows."
        )
    ridges = [ridge] if ridge else list(RIDGES)
    held_out = _cross_validate(x, y, size, ridges, seed)
    best = int(held_out.sum(1).argmax())
    found = covariances.solve(size, ridges[best])
    return replace(found, correlations=held_out[best], cross_validated=True).descending()


def _has_many_rows(x: Matrix, y: Matrix) -> bool:
    return bool(x.shape[0] > 2 * (x.shape[1] + y.shape[1]))


def _products(x: Matrix, y: Matrix) -> int:
    return int(x.shape[0] * (x.shape[1] + y.shape[1]) ** 2)


def _cross_validate(x: Matrix, y: Matrix, size: int, ridges: list[float], seed: int) -> Array:
    folds = np.random.default_rng(seed).permutation(x.shape[0]) % FOLDS
    products = np.zeros((3, len(ridges), size))
    for fold in range(FOLDS):
        learnt, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        covariances = _Covariances(x[learnt], y[learnt])
        for index, ridge in enumerate(ridges):
            found = covariances.solve(size, ridge)
            u, v = found.x.variates(x[held]), found.y.variates(y[held])
            products[:, index] += np.sum([u * v, u * u, v * v], 1)
    correlations: Array = products[0] / np.sqrt(products[1] * products[2]).clip(1e-300)
    return correlations


def _moments(x: Matrix, y: Matrix) -> tuple[Array, Array]:
    """The mean and covariance of both views side by side."""
    split = x.shape[1]
    if _products(x, y) > _LARGE:
        mean, joint = _joint(x, y, np.float32)
        if _is_sound(joint[:split, :split]) and _is_sound(joint[split:, split:]):
            return mean, joint
    return _joint(x, y, np.float64)


def _joint(x: Matrix, y: Matrix, kind: type[np.floating]) -> tuple[Array, Array]:
    """The moments in one pass, with products in `kind`.

    Rows are measured from a rough mean, and a column of ones sums up what that is off by.
    """
    rows, split = x.shape
    glance = np.hstack([subsample(view, 64) for view in (x, y)])
    rough = (glance.sum(0, dtype=np.float64) / len(glance)).astype(kind)
    sums = np.zeros((len(rough) + 1,) * 2)
    both = np.empty((min(rows, _CHUNK), len(sums)), kind)
    both[:, -1] = 1
    for left, right in zip(chunks(x, _CHUNK), chunks(y, _CHUNK), strict=True):
        part = both[: len(left)]
        np.subtract(left, rough[:split], out=part[:, :split])
        np.subtract(right, rough[split:], out=part[:, split:-1])
        sums += part.T @ part
    off = sums[-1] / rows
    sums -= np.outer(rows * off, off)
    sums /= rows - 1
    return rough + off[:-1], sums[:-1, :-1]


def _is_sound(covariance: Array) -> bool:
    """Whether its columns are far enough from collinear for single precision to tell."""
    lowered, variances = covariance.copy(), covariance.diagonal()
    np.fill_diagonal(lowered, np.where(variances > 0, (1 - _SOUND) * variances, 1))
    return not lapack.dpotrf(lowered.T, lower=True, overwrite_a=True, clean=False)[1]


def _leading(matrix: Array, size: int) -> tuple[Array, Array, Array]:
    """The first left singular vectors, values and right vectors. Rounding never passes 1."""
    count = min(matrix.shape)
    if count <= 2 * size:
        return _leading_by_svd(matrix, size)
    if len(matrix) > count:
        return _leading(matrix.T, size)[::-1]
    # Finding only some eigenvectors pays when they are a small share of all.
    products = blas.dsyrk(1, matrix)
    if count > 10 * size:
        some = {"range": "I", "il": count - size + 1, "iu": count}
        squares, span, found, _, failed = lapack.dsyevr(products, **some)
    else:
        (squares, span, failed), found = lapack.dsyevd(products), count
    squares, left = squares[:found][::-1][:size], span[:, :found][:, ::-1][:, :size].copy()
    if failed or found < size or squares[-1] <= 1e-8 * squares[0]:
        return _leading_by_svd(matrix, size)  # squaring has lost the digits of the least of them
    values = np.sqrt(squares)
    return left, values.clip(max=1), matrix.T @ left / values


def _leading_by_svd(matrix: Array, size: int) -> tuple[Array, Array, Array]:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left[:, :size], values[:size].clip(max=1), right[:size].T


def _axes(mean: Array, covariance: Array) -> _Axes:
    variances, directions = np.linalg.eigh(covariance)
    kept = variances > _NEGLIGIBLE * max(variances[-1], 1e-300)
    return _Axes(mean, directions[:, kept], variances[kept])


def _axes_of_rows(mean: Array, centred: Array) -> _Axes:
    """Through the rows' own inner products, if there are fewer rows than columns."""
    if len(centred) >= len(mean):
        return _axes(mean, centred.T @ centred)
    dual = _axes(mean, centred @ centred.T)
    return _Axes(mean, centred.T @ dual.directions / np.sqrt(dual.variances), dual.variances)


def _padded(values: Array, size: int) -> Array:
    padded = np.zeros((*values.shape[:-1], size))
    padded[..., : values.shape[-1]] = values
    return padded
