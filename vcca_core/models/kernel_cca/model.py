"""Kernel CCA with a Gaussian kernel: CCA of each view's Nystroem features."""

import numpy as np
import torch
from torch import Tensor

from vcca_core.arrays import VIEWS, View, chunks, subsample
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.canonical import canonical
from vcca_core.models.distributions import Posterior
from vcca_core.models.kernel_cca.settings import KernelCCASettings
from vcca_core.models.networks.variates import Variates
from vcca_core.models.settings import Shapes

MAX_ROWS = 100_000  # to learn from, since their features are held in memory


class KernelCCAModel(TwoViewModel):
    shared_views = VIEWS
    decoded_views = ()

    def __init__(self, settings: KernelCCASettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings, count = settings, settings.n_landmarks
        self.variates = Variates((count, count), settings.n_components)
        for view, shape in zip(VIEWS, shapes, strict=True):
            self.hold(**{f"landmarks_{view}": (count, shape.columns), f"gamma_{view}": ()})
            self.hold(**{f"basis_{view}": (count, count)})

    def solve(self, pairs: Pairs, seed: int) -> None:
        from sklearn.kernel_approximation import Nystroem

        count, features = self.settings.n_landmarks, []
        for view in VIEWS:
            values = subsample(getattr(pairs, view), MAX_ROWS)
            # At bandwidth 1, two typical rows have a kernel of 1 / e.
            gamma = 1 / (2 * float(values.var(0).sum() or 1) * self.settings.bandwidth**2)
            found = Nystroem(gamma=gamma, n_components=min(count, len(values)), random_state=seed)
            chosen = np.random.default_rng(seed).permutation(len(values))[:count]
            found.fit(values[chosen].astype(float))
            missing = count - len(found.components_)
            landmarks = np.pad(found.components_, ((0, missing), (0, 0)))
            # Directions that single precision cannot resolve would be amplified noise.
            scales, axes = np.linalg.eigh(found.normalization_)
            basis = np.pad(axes * scales * (scales < 30), (0, missing))
            self.store(**{f"landmarks_{view}": landmarks, f"gamma_{view}": gamma})
            self.store(**{f"basis_{view}": basis})
            parts = (torch.tensor(chunk, device=self.device) for chunk in chunks(values, 2000))
            features.append(np.concatenate([self._features(view, p).cpu().numpy() for p in parts]))
        f, g = features
        self.variates.adopt(canonical(f, g, self.sizes["z"], self.settings.ridge))

    def shared(self, view: View, values: Tensor) -> Posterior:
        return self.variates.shared(view, self._features(view, values))

    def _features(self, view: View, values: Tensor) -> Tensor:
        distances = torch.cdist(values, self.get_buffer(f"landmarks_{view}"))
        kernel = (-self.get_buffer(f"gamma_{view}") * distances**2).exp()
        return kernel @ self.get_buffer(f"basis_{view}")
