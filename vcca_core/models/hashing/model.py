"""Deep cross-modal hashing (Jiang and Li, 2017). A view's code is the signs of its outputs.

    p(x and y are similar) = sigmoid(f(x)' g(y) / 2),   B = sign(f(x) + g(y))

    loss = -log p of the known similarities, over every x and y of the batch
           + quantisation (|B - f(x)|^2 + |B - g(y)|^2) / bits
           + balance (|mean of f|^2 + |mean of g|^2) / bits

Similar and dissimilar pairs weigh a half each, or the few similar ones would be ignored.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.distributions import Posterior
from vcca_core.models.hashing.settings import HashingSettings
from vcca_core.models.networks.coders import Encoder, start_all
from vcca_core.models.settings import Shapes


def signs(outputs: Tensor) -> Tensor:
    """Unlike torch's sign, never 0."""
    return 2 * (outputs >= 0).to(outputs.dtype) - 1


def similar(labels: Tensor) -> Tensor:
    """Which rows have the same class, if there is one column, and else which share a tag."""
    alike = labels == labels.T if labels.shape[1] == 1 else labels @ labels.T > 0
    return (alike | torch.eye(len(labels), dtype=torch.bool, device=labels.device)).float()


class HashingModel(TwoViewModel):
    shared_views = VIEWS
    decoded_views = ()

    def __init__(self, settings: HashingSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings, self.columns_y, self.encoders = settings, shapes[1].columns, nn.ModuleDict()
        for view, shape in zip(VIEWS, shapes, strict=True):
            self.encoders[view] = Encoder(shape, settings.hidden, self.sizes["z"], settings.dropout)

    def start_from(self, x: Tensor, y: Tensor) -> None:
        start_all(x, y[:, : self.columns_y], self.encoders)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        """Any labels follow the columns of view 2."""
        f, g = self.encoders["x"](x), self.encoders["y"](y[:, : self.columns_y])
        alike, logits = similar(y[:, self.columns_y :]), (f @ g.T).to(f.dtype) / 2
        weights = alike / alike.sum() + (1 - alike) / (1 - alike).sum().clamp_min(1)
        outputs = torch.stack([f, g])
        terms = {
            "similarity": (weights * (F.softplus(logits) - alike * logits)).sum() / 2,
            "quantisation": (signs(f + g) - outputs).square().sum(0).mean(),
            "balance": outputs.mean(1).square().sum(0).mean(),
        }
        loss = terms["similarity"] + self.settings.quantisation * terms["quantisation"]
        loss = loss + self.settings.balance * terms["balance"]
        return Pass({"loss": loss, **terms}, {"z": signs(f)})

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(signs(self.encoders[view](values)))
