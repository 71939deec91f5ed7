"""What the training loop, the estimators and the pages may ask of any model."""

from abc import ABC, abstractmethod
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vcca_core.arrays import OTHER, VIEWS, Array, Matrix, View
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.distributions import Likelihood, Posterior

PREDICTION_DRAWS = 16


class Pass(NamedTuple):
    """What one batch gives."""

    terms: dict[str, Tensor]  # "loss", which is minimised, and its parts; nats a sample
    means: dict[str, Tensor]  # posterior means of "z" and, where they exist, "h_x" and "h_y"


def warmed_up(progress: Tensor | float, share: float) -> Tensor:
    """A weight that rises from 0 to 1 over the first `share` of the training."""
    return torch.as_tensor(progress / share).clamp(max=1)


class TwoViewModel(nn.Module, ABC):
    """A method learns in `forward`, by gradient, or in `solve`, or in one and then the other."""

    shared_views: tuple[View, ...] = ("x",)  # the views from which z can be inferred
    decoded_views: tuple[View, ...] = ("x", "y")  # and those that can be drawn from z
    min_batch = 2
    capturable = False  # as its settings declare
    has_phases = False  # some of its weights rest during a part of the training
    phase_ends: tuple[float, ...] = ()  # shares of the training, where its rate starts a new cycle

    def __init__(self, z: int, h_x: int = 0, h_y: int = 0) -> None:
        super().__init__()
        self.sizes = {"z": z, "h_x": h_x, "h_y": h_y}
        self.findings: list[str] = []

    @property
    def device(self) -> torch.device:
        return next(chain(self.parameters(), self.buffers()), torch.empty(0)).device

    @property
    def n_weights(self) -> int:
        return sum(tensor.numel() for tensor in chain(self.parameters(), self.buffers()))

    def start_from(self, x: Tensor, y: Tensor) -> None:
        """Suit the starting weights to some training rows."""

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        """The loss of a batch, when the fraction `progress` of the training is done."""
        return Pass({}, {"z": self.shared("x", x).mean})

    def learning_rows(self, count: int) -> Array:
        """Those of the training rows that steps may use. `review` may want others."""
        return np.arange(count)

    def review(self, pairs: Pairs, progress: float) -> None:
        """Before the first step and before each evaluation: refit what needs no gradient."""

    def solve(self, pairs: Pairs, seed: int) -> None:
        """Fit what needs no gradient, on all the training rows."""

    def learnt_settings(self) -> dict[str, Any]:
        """Sizes that the fit chose. Stored settings must have them, to build a model that fits."""
        return {}

    def diagnose(self, pairs: Pairs) -> None:
        """Look the fitted model over on the training rows, and add any fault to `findings`."""

    def remarks(self) -> list[str]:
        """What the user should know about how the fit went."""
        return self.findings

    def notes(self) -> list[str]:
        """What it decided of the data. Unlike a remark, this is no cause for a warning."""
        return []

    @abstractmethod
    def shared(self, view: View, values: Tensor) -> Posterior:
        """q(z | x) or q(z | y)."""

    def private(self, view: View, values: Tensor) -> Posterior:
        """q(h_x | x) or q(h_y | y)."""
        return Posterior.point(values[:, :0])

    def latents(self, x: Tensor) -> Tensor:
        """The posterior means of z and h_x, side by side."""
        return torch.cat([self.shared("x", x).mean, self.private("x", x).mean], -1)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        """p(x | z, h_x) or p(y | z, h_y), for the `decoded_views`."""
        raise NotImplementedError

    def expected_other(self, view: View, values: Tensor) -> Tensor:
        """E[y | x]: the mean of view 2, averaged over q(z | x) and the prior of h_y. Or E[x | y].

        Every row gets the same mirrored draws, so a row's result does not depend on its batch.
        """
        other, q_z = OTHER[view], self.shared(view, values)
        sizes = [self.sizes["z"], self.sizes[f"h_{other}"]]
        half = np.random.RandomState(0).standard_normal((PREDICTION_DRAWS // 2, sum(sizes)))
        total = values.new_zeros(())
        for draw in (*half, *-half):
            noise, h = values.new_tensor(draw).split(sizes)
            own = h.expand(len(values), -1) if len(h) else None
            total = total + self.decode(other, q_z.at(noise), own).mean
        return total / PREDICTION_DRAWS

    def interval(self, view: View, values: Matrix, level: float) -> tuple[Array, Array] | None:
        """The ends between which each cell of the other view lies with the chance `level`."""
        return None

    def filled(self, view: View, values: Matrix, other: Matrix) -> Array:
        """A view with each NaN inferred from the rest of its row, if the method takes them."""
        raise NotImplementedError

    def held_out_loadings(self) -> dict[str, Array]:
        """`loadings_x`, `private_loadings_x` and the same of y, if the fit has measured them."""
        return {}

    def hold(self, **shapes: tuple[int, ...]) -> None:
        """Make room for arrays that are saved with the weights but not trained."""
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def store(self, **arrays: object) -> None:
        for name, array in arrays.items():
            self.get_buffer(name).copy_(torch.as_tensor(array))


class JointModel(TwoViewModel):
    """One that also has a representation of both views together."""

    shared_views = VIEWS

    @abstractmethod
    def joint(self, x: Tensor, y: Tensor) -> Tensor:
        """A row for each pair."""
