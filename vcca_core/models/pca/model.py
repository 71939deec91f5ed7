"""The two baselines that every method should beat: view 1 as it is, and its PCA."""

import numpy as np
from torch import Tensor

from vcca_core.arrays import View, is_sparse
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.pca.settings import PCASettings, RawSettings
from vcca_core.models.settings import Shapes


class RawModel(TwoViewModel):
    decoded_views = ("x",)

    def __init__(self, settings: RawSettings, shapes: Shapes) -> None:
        super().__init__(shapes[0].columns)

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(values)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return Gaussian.point(z)


class PCAModel(TwoViewModel):
    decoded_views = ("x",)
    mean: Tensor
    parts: Tensor

    def __init__(self, settings: PCASettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.hold(mean=(shapes[0].columns,), parts=(settings.n_components, shapes[0].columns))

    def solve(self, pairs: Pairs, seed: int) -> None:
        from sklearn.decomposition import PCA

        # Centred first, or scikit-learn's float32 covariance loses a large offset's digits.
        mean = 0 if is_sparse(pairs.x) else pairs.x.mean(0, dtype=np.float64).astype(np.float32)
        solver = "covariance_eigh" if self.sizes["z"] == pairs.x.shape[1] else "auto"
        pca = PCA(self.sizes["z"], svd_solver=solver, random_state=seed).fit(pairs.x - mean)
        self.store(mean=mean + pca.mean_, parts=pca.components_.copy())

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point((values - self.mean) @ self.parts.T)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return Gaussian.point(self.mean + z @ self.parts)
