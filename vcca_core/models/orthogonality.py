"""How far shared and private variables overlap (appendix C of the paper)."""

import torch
from torch import Tensor


def orthogonality_score(z: Tensor, h: Tensor) -> Tensor:
    """Equation 15, on uncentred posterior means: 0 when orthogonal, and at most 1."""
    overlap = (h.T @ z).square().sum()
    return overlap / (h.square().sum() * z.square().sum()).clamp_min(1e-30)


def squared_correlations(z: Tensor, h: Tensor) -> Tensor:
    """The sum over all pairs of columns. Unlike equation 15, it cannot be met by rescaling."""
    z, h = ((a - a.mean(0)) * (a.var(0, correction=0) + 1e-4).rsqrt() for a in (z, h))
    return (h.T @ z / len(z)).square().sum()


def dependence(z: Tensor, h: Tensor) -> Tensor:
    """How far the z of a row agrees with that of the rows near it in h. Near 0 if independent.

    Unlike a correlation it also sees a link that is bent, as a probe by neighbours does.
    """
    z, squares = z - z.mean(0), h.square().sum(1)
    nearness = h @ h.T - squares / 2 - 1e4 * torch.eye(len(h), device=h.device)
    return (nearness.softmax(1) @ z * z).sum(1).mean()
