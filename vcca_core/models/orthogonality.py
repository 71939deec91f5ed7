"""How far shared and private variables overlap (appendix C of the paper)."""

from torch import Tensor


def orthogonality_score(z: Tensor, h: Tensor) -> Tensor:
    """Equation 15, on uncentred posterior means: 0 when orthogonal, and at most 1."""
    overlap = (h.T @ z).square().sum()
    return overlap / (h.square().sum() * z.square().sum()).clamp_min(1e-30)


def squared_correlations(z: Tensor, h: Tensor) -> Tensor:
    """The sum over all pairs of columns. Unlike equation 15, it cannot be met by rescaling."""
    z, h = ((a - a.mean(0)) * (a.var(0, correction=0) + 1e-4).rsqrt() for a in (z, h))
    return (h.T @ z / len(z)).square().sum()
