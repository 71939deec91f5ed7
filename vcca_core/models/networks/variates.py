"""A solution of CCA as a layer. Linear, deep and kernel CCA all end in one.

With canonical weights U and correlations P, the most likely probabilistic model has

    E[z | x] = P^1/2 U' (x - mean),   Var[z | x] = I - P,   E[x | z] = mean + Sxx U P^1/2 z.

In plain CCA z is view 1's variates U' (x - mean), and the views are regressed on them.
"""

import torch
from torch import Tensor

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import TwoViewModel
from vcca_core.models.canonical import Solution
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior


class Variates(TwoViewModel):
    shared_views = VIEWS
    correlations: Tensor

    def __init__(self, columns: tuple[int, int], size: int, probabilistic: bool = False) -> None:
        super().__init__(size)
        self.probabilistic = probabilistic
        self.hold(correlations=(size,), ridge=(), cross_validated=())
        for view, count in zip(VIEWS, columns, strict=True):
            self.hold(**{f"{name}_{view}": (count,) for name in ("mean", "variance")})
            self.hold(**{f"{name}_{view}": (count, size) for name in ("weights", "loadings")})

    def adopt(self, found: Solution) -> None:
        for view, side in zip(VIEWS, (found.x, found.y), strict=True):
            self.store(**{f"{name}_{view}": array for name, array in vars(side).items()})
        self.store(
            correlations=found.correlations,
            ridge=found.ridge,
            cross_validated=found.cross_validated,
        )

    def shared(self, view: View, values: Tensor) -> Posterior:
        variates = (values - self.get_buffer(f"mean_{view}")) @ self.get_buffer(f"weights_{view}")
        if not self.probabilistic:
            return Posterior.point(variates)
        return Posterior(variates * self._rho.sqrt(), torch.log1p(-self._rho).expand_as(variates))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        power = 0.5 if self.probabilistic else VIEWS.index(view)
        loadings = self.get_buffer(f"loadings_{view}") * self._rho**power
        left = self.get_buffer(f"variance_{view}") - loadings.square().sum(1)
        return Gaussian(self.get_buffer(f"mean_{view}") + z @ loadings.T, left.clamp_min(1e-12))

    @property
    def _rho(self) -> Tensor:
        return self.correlations.clamp(1e-6, 1)  # a held-out correlation can be negative
