"""The bimodal deep autoencoder (Ngiam et al., 2011), stacked from denoising autoencoders.

Each view has a stack of layers, and a joint layer averages the stacks of the views that are given.
First each layer learns alone, to redraw its input from a corrupted copy. Then all learn together:

    loss = the error of both views, decoded from each of z(x, y), z(x) and z(y)
"""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import JointModel, Pass
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.networks.coders import squared_error
from vcca_core.models.networks.dropout import dropout
from vcca_core.models.settings import Shapes, ViewShape
from vcca_core.models.stacked_autoencoder.settings import StackedSettings


class Stack(nn.Module):
    """One view's layers up to its share of the joint layer, each with a decoder back down."""

    centre: Tensor

    def __init__(self, shape: ViewShape, hidden: tuple[int, ...], size: int) -> None:
        super().__init__()
        widths = list(pairwise([shape.columns, *hidden, size]))
        self.encoders = nn.ModuleList(nn.Linear(below, above) for below, above in widths)
        self.decoders = nn.ModuleList(nn.Linear(above, below) for below, above in widths)
        self.top, self.squash = len(widths), shape.unit_interval
        self.register_buffer("centre", torch.zeros(shape.columns))

    @torch.no_grad()
    def start_from(self, values: Tensor) -> None:
        self.centre.copy_(values.mean(0))
        bias = self.decoders.get_parameter("0.bias")
        bias.copy_(self.centre.logit(1e-3) if self.squash else self.centre)

    def up(self, units: Tensor, start: int, stop: int) -> Tensor:
        """From the layer `start` to the layer `stop`, where the view itself is layer 0."""
        for depth in range(start, stop):
            units = self.encoders[depth](units if depth else units - self.centre)
            units = units.relu() if depth + 1 < self.top else units
        return units.float()

    def down(self, units: Tensor, start: int, stop: int) -> Tensor:
        for depth in reversed(range(stop, start)):
            # Unlike a plain ReLU's, a leaky unit that starts off can still learn its target.
            units = F.leaky_relu(self.decoders[depth](units)) if depth else self.decoders[0](units)
        return units.float().sigmoid() if self.squash and not stop else units.float()


class StackedModel(JointModel):
    def __init__(self, settings: StackedSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings, self.has_phases = settings, settings.pretraining > 0
        self.stack_x, self.stack_y = (Stack(s, settings.hidden, self.sizes["z"]) for s in shapes)
        self.stacks: dict[View, Stack] = {"x": self.stack_x, "y": self.stack_y}
        self.top = self.stack_x.top

    def start_from(self, x: Tensor, y: Tensor) -> None:
        self.stack_x.start_from(x)
        self.stack_y.start_from(y)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        depth = self.settings.layer_in_training(progress)
        start, stop = (0, self.top) if depth is None else (depth, depth + 1)
        with torch.no_grad():
            inputs = {"x": self.stack_x.up(x, 0, start), "y": self.stack_y.up(y, 0, start)}
        rate = self.settings.corruption if self.training else 0
        codes = {v: self.stacks[v].up(dropout(inputs[v], rate), start, stop) for v in VIEWS}
        z = codes["x"]
        if stop == self.top:  # the joint layer, from both views and from each alone
            codes = dict.fromkeys(VIEWS, torch.stack([(z + codes["y"]) / 2, z, codes["y"]]))
        errors = {
            f"error_{view}": squared_error(stack.down(codes[view], stop, start), inputs[view])
            for view, stack in self.stacks.items()
        }
        return Pass({"loss": errors["error_x"] + errors["error_y"], **errors}, {"z": z})

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(self.stacks[view].up(values, 0, self.top))

    def joint(self, x: Tensor, y: Tensor) -> Tensor:
        return (self.shared("x", x).mean + self.shared("y", y).mean) / 2

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return Gaussian.point(self.stacks[view].down(z, self.top, 0))
