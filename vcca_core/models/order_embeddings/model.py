"""Order embeddings (Vendrov, Kiros, Fidler and Urtasun, 2016).

Embeddings are never negative, and the more general an item, the nearer it is to the origin. How
far y is from lying above x is

    E(x, y) = |max(0, g(y) - f(x))|^2

    loss = max(0, margin + E(pair) - E(mismatch)), both ways      for pictures and captions
    loss = E(pair) + max(0, margin - E(mismatch)) / 2             within one hierarchy

The first has embeddings of length 1, and the second one encoder for both views. Its mismatches
weigh a half, because some are true links that were not given, such as any item with the root.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.distributions import Posterior
from vcca_core.models.networks.coders import Encoder, start_all
from vcca_core.models.order_embeddings.settings import OrderSettings
from vcca_core.models.settings import Shapes


def violation(specific: Tensor, general: Tensor) -> Tensor:
    return (general - specific).relu().square().sum(-1)


class OrderModel(TwoViewModel):
    shared_views = VIEWS
    decoded_views = ()

    def __init__(self, settings: OrderSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings, self.encoders = settings, nn.ModuleDict()
        for view, shape in zip(VIEWS[:1] if settings.hierarchy else VIEWS, shapes, strict=False):
            self.encoders[view] = Encoder(shape, settings.hidden, self.sizes["z"], settings.dropout)

    def start_from(self, x: Tensor, y: Tensor) -> None:
        start_all(x, y, self.encoders)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        f, g, margin = self.shared("x", x).mean, self.shared("y", y).mean, self.settings.margin
        paired = violation(f, g)[:, None]
        if self.settings.hierarchy:  # a mismatch has any item in the place of one of the pair
            items = torch.cat([f, g])
            wrong = torch.stack([violation(f[:, None], items), violation(items, g[:, None])])
            loss = paired.mean() + (margin - wrong).relu().mean() / 2
        else:
            wrong = violation(f[:, None], g)  # (n, n), with the pairs on its diagonal
            hinges = (margin + paired - wrong).relu() + (margin + paired.T - wrong).relu()
            loss = (hinges.sum() - hinges.diagonal().sum()) / max(len(f) * (len(f) - 1), 1)
        return Pass({"loss": loss}, {"z": f})

    def shared(self, view: View, values: Tensor) -> Posterior:
        if self.settings.hierarchy:
            return Posterior.point(self.encoders["x"](values).abs())
        return Posterior.point(F.normalize(self.encoders[view](values).abs(), dim=-1))
