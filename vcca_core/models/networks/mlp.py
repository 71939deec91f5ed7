"""The fully connected network."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.models.networks.dropout import dropout

START_SPREAD = 0.1


class MLP(nn.Module):
    """Linear layers with ReLUs between them and dropout before each, the first included.

    With `layer_norm`, LayerNorm and SiLU take the place of each ReLU.
    """

    def __init__(
        self, widths: Sequence[int], dropout: float = 0.0, layer_norm: bool = False
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(widths))
        self.norms = nn.ModuleList(map(nn.LayerNorm, widths[1:-1] if layer_norm else ()))
        self.dropout = dropout

    @torch.no_grad()
    def start_near(self, outputs: Tensor | float, spread: float = START_SPREAD) -> None:
        """He's initialisation, but the last layer is scaled by `spread` to start near `outputs`."""
        for layer in self.layers:
            assert isinstance(layer, nn.Linear)
            last = layer is self.layers[-1]
            nn.init.kaiming_uniform_(layer.weight).mul_(spread if last else 1)
            layer.bias.zero_().add_(outputs if last else 0)

    def forward(self, inputs: Tensor, centre: Tensor | None = None) -> Tensor:
        """`centre` is taken off after dropout, so a dropped pixel is black, as in the paper."""
        rate = self.dropout if self.training else 0.0
        units = dropout(inputs.flatten(0, -2), rate)
        units = units if centre is None else units - centre
        for depth, layer in enumerate(self.layers):
            if depth:
                active = F.silu(self.norms[depth - 1](units)) if self.norms else units.relu_()
                units = dropout(active, rate)
            units = layer(units)
        # What follows a network is sums of logarithms, which need full precision.
        return units.to(inputs.dtype).view(*inputs.shape[:-1], -1)
