"""The multi-view contrastive loss (Hermann and Blunsom, 2014; section 4 of the paper).

    loss = max(0, margin + dis(f(x), g(y)) - dis(f(x), g(another y))),   dis = 1 - cosine

Every other row of the batch serves as the random negative: the same loss, with less noise.
"""

import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.contrastive.settings import ContrastiveSettings
from vcca_core.models.distributions import Posterior
from vcca_core.models.networks.coders import Encoder, start_all
from vcca_core.models.settings import Shapes


class ContrastiveModel(TwoViewModel):
    shared_views = VIEWS
    decoded_views = ()

    def __init__(self, settings: ContrastiveSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.margin, self.encoders = settings.margin, nn.ModuleDict()
        for view, shape in zip(VIEWS, shapes, strict=True):
            self.encoders[view] = Encoder(shape, settings.hidden, self.sizes["z"], settings.dropout)

    def start_from(self, x: Tensor, y: Tensor) -> None:
        start_all(x, y, self.encoders)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        f, g = self.shared("x", x).mean, self.shared("y", y).mean
        cosines = (f @ g.T).to(f.dtype)
        hinges = (self.margin - cosines.diagonal()[:, None] + cosines).relu()
        loss = (hinges.sum() - hinges.diagonal().sum()) / max(len(f) * (len(f) - 1), 1)
        return Pass({"loss": loss}, {"z": f})

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(F.normalize(self.encoders[view](values), dim=-1))
