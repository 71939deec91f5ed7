"""The encoders and decoders of the deep baselines, which are not probabilistic."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.models.networks import MLP
from vcca_core.models.settings import ViewShape


class Encoder(nn.Module):
    centre: Tensor

    def __init__(self, shape: ViewShape, hidden: Sequence[int], size: int, dropout: float) -> None:
        super().__init__()
        self.network = MLP([shape.columns, *hidden, size], dropout)
        self.register_buffer("centre", torch.zeros(shape.columns))

    def start_from(self, values: Tensor) -> None:
        self.centre.copy_(values.mean(0))

    def forward(self, values: Tensor) -> Tensor:
        codes: Tensor = self.network(values, self.centre)
        return codes


class Decoder(nn.Module):
    """The mirror of an encoder. It has no dropout, which would blank whole codes."""

    def __init__(self, shape: ViewShape, hidden: Sequence[int], size: int) -> None:
        super().__init__()
        self.network = MLP([size, *reversed(hidden), shape.columns])
        self.squash = shape.unit_interval

    def start_from(self, values: Tensor) -> None:
        self.network.start_near(values.mean(0).logit(1e-3) if self.squash else values.mean(0))

    def forward(self, codes: Tensor) -> Tensor:
        outputs: Tensor = self.network(codes)
        return outputs.sigmoid() if self.squash else outputs


def squared_error(decoded: Tensor, values: Tensor) -> Tensor:
    """Summed over the columns, and averaged over the rows."""
    return F.mse_loss(decoded, values.expand_as(decoded)) * values.shape[-1]


def start_all(x: Tensor, y: Tensor, *by_view: nn.ModuleDict) -> None:
    for networks in by_view:
        for view, network in networks.items():
            assert isinstance(network, Encoder | Decoder)
            network.start_from(x if view == "x" else y)
