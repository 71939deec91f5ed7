"""The Multi-View LSTM (Rajagopalan, Morency, Baltrusaitis and Goecke, 2016), as a classifier.

Each view has its own part of an LSTM's memory and gates, fed by that view's channels. A part
hears a fraction alpha of its own last outputs and a fraction beta of each other part's, which
amounts to fixed masks on the weights of an ordinary LSTM.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.distributions import Posterior
from vcca_core.models.multi_view_lstm import TOPOLOGIES


class MultiViewLSTMModel(TwoViewModel):
    """To the training loop, view 1 is a flattened sequence and view 2 is its class."""

    input_mask: Tensor
    recurrent_mask: Tensor

    def __init__(self, channels: Sequence[int], units: int, topology: str, classes: int) -> None:
        size = units * len(channels)
        super().__init__(size)
        self.lstm = nn.LSTM(sum(channels), size, batch_first=True)
        self.head = nn.Linear(size, classes)
        views = torch.arange(len(channels))
        part = views.repeat_interleave(units).repeat(4)[:, None]  # of each row of the four gates
        inputs, recurrent = torch.ones(4 * size, sum(channels)), torch.ones(4 * size, size)
        if fractions := TOPOLOGIES[topology]:
            own, others = (round(fraction * units) for fraction in fractions)
            place = torch.arange(size) % units
            inputs *= part == views.repeat_interleave(torch.tensor(channels))
            recurrent *= torch.where(part == part[:size].T, place < own, place >= units - others)
        self.register_buffer("input_mask", inputs)
        self.register_buffer("recurrent_mask", recurrent)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        z = self.shared("x", x).mean
        return Pass({"loss": F.cross_entropy(self.head(z), y[:, 0].long())}, {"z": z})

    def shared(self, view: View, values: Tensor) -> Posterior:
        """The outputs, averaged over time."""
        masked = {
            "weight_ih_l0": self.lstm.get_parameter("weight_ih_l0") * self.input_mask,
            "weight_hh_l0": self.lstm.get_parameter("weight_hh_l0") * self.recurrent_mask,
        }
        steps = values.view(len(values), -1, self.lstm.input_size)
        outputs, _ = torch.func.functional_call(self.lstm, masked, steps)
        return Posterior.point(outputs.mean(1))
