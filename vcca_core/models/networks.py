"""The networks from which the models are put together."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.models import cpu_layers

START_SPREAD = 0.1


class MLP(nn.Module):
    """Linear layers with ReLUs between them and dropout before each, the first included."""

    def __init__(self, widths: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(widths))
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
        drop, path = (cpu_layers.dropout, self.on_cpu) if inputs.is_cpu else (F.dropout, self.plain)
        units = drop(inputs.flatten(0, -2), rate)
        outputs = path(units if centre is None else units - centre, rate)
        # What follows a network is sums of logarithms, which need full precision.
        return outputs.to(inputs.dtype).view(*inputs.shape[:-1], -1)

    def plain(self, units: Tensor, rate: float) -> Tensor:
        for depth, layer in enumerate(self.layers):
            units = layer(F.dropout(units.relu(), rate) if depth else units)
        return units

    def on_cpu(self, units: Tensor, rate: float) -> Tensor:
        for depth, layer in enumerate(self.layers, start=1):
            assert isinstance(layer, nn.Linear)
            hidden = depth < len(self.layers)
            units = cpu_layers.dense(units, layer.weight, layer.bias, hidden, rate)
        return units


class ConvNet(nn.Module):
    """Batch-normalised convolutions, each given as (channels, stride), and a dense head."""

    HEAD = 256

    def __init__(self, side: int, convolutions: Sequence[tuple[int, int]], outputs: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        before = 1
        for channels, stride in convolutions:
            kernel = 3 if layers else 5
            layers += [
                nn.Conv2d(before, channels, kernel, stride, kernel // 2, bias=False),
                nn.BatchNorm2d(channels),
                nn.ReLU(inplace=True),
            ]
            before, side = channels, -(-side // stride)
        self.features = nn.Sequential(*layers)
        self.features.to(memory_format=torch.channels_last)
        self.head = nn.Sequential(
            MLP([before * side * side, self.HEAD]),
            nn.BatchNorm1d(self.HEAD),
            nn.ReLU(),
            MLP([self.HEAD, outputs]),
        )

    def forward(self, images: Tensor) -> Tensor:  # (n, 1, side, side)
        features = self.features(images).permute(0, 2, 3, 1).flatten(1)  # a view, not a copy
        outputs: Tensor = self.head(features)
        return outputs.to(images.dtype)
