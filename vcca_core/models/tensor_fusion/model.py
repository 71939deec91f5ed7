"""The tensor fusion network (Zadeh, Chen, Poria, Cambria and Morency, 2017), for two views.

    fused = [f(x), 1] (outer product) [g(y), 1],   loss = the cross-entropy of head(fused)

The ones keep each view's own features in the tensor, beside all their products. The head learns
the classes, if there are labels. Without any, it learns whether x and y are a pair.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import JointModel, Pass
from vcca_core.models.distributions import Posterior
from vcca_core.models.networks import MLP
from vcca_core.models.networks.coders import Encoder, start_all
from vcca_core.models.settings import Shapes
from vcca_core.models.tensor_fusion.settings import FusionSettings

MISMATCHES = 4  # for each pair


def fuse(f: Tensor, g: Tensor) -> Tensor:
    f, g = (F.pad(features, (0, 1), value=1) for features in (f, g))
    return (f[..., :, None] * g[..., None, :]).flatten(-2)


class FusionModel(JointModel):
    decoded_views = ()

    def __init__(self, settings: FusionSettings, shapes: Shapes) -> None:
        size = settings.n_components
        super().__init__(size)
        self.n_classes, self.columns_y = len(settings.classes), shapes[1].columns
        self.encoders = nn.ModuleDict()
        for view, shape in zip(VIEWS, shapes, strict=True):
            self.encoders[view] = Encoder(shape, settings.hidden, size, settings.dropout)
        self.head = MLP([(size + 1) ** 2, *settings.head, self.n_classes or 1])

    def start_from(self, x: Tensor, y: Tensor) -> None:
        if self.n_classes and y.shape[1] == self.columns_y:
            raise ValueError("classes is set only by TensorFusion.fit, from its labels.")
        start_all(x, y[:, : self.columns_y], self.encoders)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        """With classes, the number of each row's class follows the columns of view 2."""
        f, g = self.encoders["x"](x), self.encoders["y"](y[:, : self.columns_y])
        if self.n_classes:
            return Pass({"loss": F.cross_entropy(self.head(fuse(f, g)), y[:, -1].long())}, {"z": f})
        # The shifts span the batch, since in a sorted table each row resembles the next.
        shifts = [0, *(1 + step * (len(g) - 1) // MISMATCHES for step in range(MISMATCHES))]
        logits = self.match(f, torch.stack([g.roll(shift, 0) for shift in shifts]))
        loss = (F.softplus(-logits[0]).mean() + F.softplus(logits[1:]).mean()) / 2
        return Pass({"loss": loss}, {"z": f})

    def match(self, f: Tensor, g: Tensor) -> Tensor:
        """The log-odds that features of the two views come from a pair."""
        logits: Tensor = self.head(fuse(f, g))
        return logits[..., 0]

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(self.encoders[view](values))

    def joint(self, x: Tensor, y: Tensor) -> Tensor:
        return fuse(self.encoders["x"](x), self.encoders["y"](y))
