"""The correlational network (Chandar, Khapra, Larochelle and Ravindran, 2016).

Both views feed one layer, h(x, y) = sigmoid(f(x) + g(y)), where a missing view adds nothing.

    loss = the squared error of both views, decoded from each of h(x, y), h(x) and h(y),
           - correlation * sum over units of corr(h(x), h(y))
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.corrnet.settings import CorrNetSettings
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.networks.coders import Decoder, Encoder, squared_error, start_all
from vcca_core.models.settings import Shapes


class CorrNetModel(TwoViewModel):
    shared_views = VIEWS

    def __init__(self, settings: CorrNetSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.weight = settings.correlation
        self.encoders, self.decoders = nn.ModuleDict(), nn.ModuleDict()
        for view, shape in zip(VIEWS, shapes, strict=True):
            self.encoders[view] = Encoder(shape, settings.hidden, self.sizes["z"], settings.dropout)
            self.decoders[view] = Decoder(shape, settings.hidden, self.sizes["z"])

    def start_from(self, x: Tensor, y: Tensor) -> None:
        start_all(x, y, self.encoders, self.decoders)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        f, g = self.encoders["x"](x), self.encoders["y"](y)
        codes = torch.stack([f + g, f, g]).sigmoid()  # (3, n, size)
        error = len(codes) * (
            squared_error(self.decode("x", codes, None).mean, x)
            + squared_error(self.decode("y", codes, None).mean, y)
        )
        centred = codes - codes.mean(1, keepdim=True)
        correlation = F.cosine_similarity(centred[1], centred[2], dim=0).sum()
        terms = {"squared_error": error, "correlation": correlation}
        return Pass({"loss": error - self.weight * correlation, **terms}, {"z": codes[1]})

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(self.encoders[view](values).sigmoid())

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return Gaussian.point(self.decoders[view](z - 0.5))
