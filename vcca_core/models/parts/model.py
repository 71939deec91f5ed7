"""View 1 as a sum of parts: k-means and the NMF family. z is how much of each part a row has."""

from itertools import islice

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from vcca_core.arrays import View, subsample
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.parts import factorisations
from vcca_core.models.parts.settings import Factorisation
from vcca_core.models.settings import Shapes

MAX_ROWS, MAX_CONVEX_ROWS = 20_000, 3_000  # to find the parts in
_SWEEPS = 50  # to find the codes of a new row


class PartsModel(TwoViewModel):
    decoded_views = ("x",)
    parts: Tensor
    objectives: Tensor  # after each round; scikit-learn's two methods only tell the last

    def __init__(self, settings: Factorisation, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings = settings
        rounds = 1 if settings.method in ("k-means", "nmf") else settings.rounds
        self.hold(parts=(settings.n_components, shapes[0].columns), objectives=(rounds,))

    def solve(self, pairs: Pairs, seed: int) -> None:
        method = self.settings.method
        x = subsample(pairs.x, MAX_CONVEX_ROWS if method == "convex-nmf" else MAX_ROWS)
        steps = factorisations.BY_METHOD[method](x.astype(float), self.settings, seed)
        objectives = []
        for parts, objective in islice(steps, self.settings.rounds):
            objectives.append(objective / len(x))
            self.store(parts=np.ascontiguousarray(parts))
        self.store(objectives=objectives)

    def shared(self, view: View, values: Tensor) -> Posterior:
        if self.settings.method == "k-means":
            nearest = torch.cdist(values, self.parts).argmin(1)
            return Posterior.point(F.one_hot(nearest, len(self.parts)).to(values.dtype))
        x, parts = (tensor.cpu().double().numpy() for tensor in (values, self.parts))
        fit, gram = x @ parts.T, parts @ parts.T
        codes = np.zeros(fit.shape, order="F")
        for _ in range(_SWEEPS):
            factorisations.improve_codes(codes, fit, gram)
        return Posterior.point(values.new_tensor(codes))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return Gaussian.point(z @ self.parts)
