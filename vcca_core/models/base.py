"""What the training loop, the estimators and the pages may ask of any model."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from vcca_core.data.pairs import View
from vcca_core.models.distributions import Likelihood, Posterior


class Pass(NamedTuple):
    """What one batch gives."""

    terms: dict[str, Tensor]  # "loss", which is minimised, and its parts; nats a sample
    means: dict[str, Tensor]  # posterior means of "z" and, where they exist, "h_x" and "h_y"


def warmed_up(progress: Tensor | float, share: float) -> Tensor:
    """A weight that rises from 0 to 1 over the first `share` of the training."""
    return torch.as_tensor(progress / share).clamp(max=1)


class TwoViewModel(nn.Module, ABC):
    shared_views: tuple[View, ...]  # the views from which z can be inferred
    sizes: dict[str, int]  # of "z", "h_x" and "h_y"; 0 for one that the model lacks

    def start_from(self, x: Tensor, y: Tensor) -> None:
        """Suit the starting weights to some training rows."""

    @abstractmethod
    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        """The loss of a batch, when the fraction `progress` of the training is done."""

    @abstractmethod
    def shared(self, view: View, values: Tensor) -> Posterior:
        """q(z | x) or q(z | y)."""

    @abstractmethod
    def private(self, view: View, values: Tensor) -> Posterior:
        """q(h_x | x) or q(h_y | y)."""

    @abstractmethod
    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        """p(x | z, h_x) or p(y | z, h_y)."""
