"""The multimodal deep Boltzmann machine (Srivastava and Salakhutdinov, 2012).

Its layers form a chain, with binary hidden units and no direction:

    x - hidden layers of x - the joint layer, z - hidden layers of y - y

    energy = -sum over neighbours of s_j' W s_i - sum of b' s_i  (+ |s|^2 / 2 for Gaussian units)

The gradient of the likelihood is the statistics s_j s_i' under the data, found by mean field, less
those under the model, from persistent Gibbs chains. Before that, each pair of neighbours learns as
a restricted Boltzmann machine by one step of contrastive divergence. Every state s is measured
from its layer's centre, which gives the same distributions and better gradients.
"""

from collections.abc import Iterable
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import OTHER, VIEWS, View
from vcca_core.models.base import JointModel, Pass
from vcca_core.models.boltzmann.settings import BoltzmannSettings
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.networks.coders import squared_error
from vcca_core.models.settings import Shapes

States = dict[int, Tensor]  # of some layers, by their place in the chain
ANNEALED = 0.8  # the share of a sample's steps in which the weights are still rising


class Layer(nn.Module):
    """Binary units, or Gaussian ones with the standard deviation `std`."""

    centre: Tensor
    chains: Tensor

    def __init__(self, width: int, n_chains: int, std: float | None = None) -> None:
        super().__init__()
        self.std, self.bias = std, nn.Parameter(torch.zeros(width))
        self.register_buffer("centre", torch.full((width,), 0.5))
        self.register_buffer("chains", torch.zeros(n_chains, width))

    @torch.no_grad()
    def start_from(self, values: Tensor) -> None:
        self.centre.copy_(values.mean(0))
        if not self.std:
            self.bias.copy_(self.centre.logit(1e-3))

    def state(self, values: Tensor) -> Tensor:
        return (values - self.centre) / (self.std or 1)

    def values(self, state: Tensor) -> Tensor:
        return state * (self.std or 1) + self.centre

    def expected(self, heard: Tensor) -> Tensor:
        return heard + self.bias if self.std else (heard + self.bias).sigmoid() - self.centre

    def sample(self, expected: Tensor) -> Tensor:
        if self.std:
            return expected + torch.randn_like(expected)
        return (torch.rand_like(expected) < expected + self.centre).to(expected.dtype) - self.centre


class BoltzmannModel(JointModel):
    def __init__(self, settings: BoltzmannSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings, self.has_phases = settings, settings.pretraining > 0
        widths = [*settings.hidden, settings.n_components, *reversed(settings.hidden)]
        x, y = (
            Layer(shape.columns, settings.n_chains, None if shape.unit_interval else settings.std)
            for shape in shapes
        )
        self.layers = nn.ModuleList([x, *(Layer(width, settings.n_chains) for width in widths), y])
        self.links = nn.ParameterList(
            0.01 * torch.randn(after, before)
            for before, after in pairwise([shapes[0].columns, *widths, shapes[1].columns])
        )
        self.middle, self.places = len(settings.hidden) + 1, {"x": 0, "y": len(widths) + 1}

    def start_from(self, x: Tensor, y: Tensor) -> None:
        for view, values in zip(VIEWS, (x, y), strict=True):
            self._layer(self.places[view]).start_from(values)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        """The likelihood has a gradient but no tractable value. So the loss has that gradient,
        and as its value the squared error of the views, redrawn from the layers next to them."""
        depth = self.settings.layer_in_training(progress)
        with torch.no_grad():
            seen = self._clamp("x", x) | self._clamp("y", y)
            states = self._mean_field(seen, self.settings.sweeps if depth is None else 1)
            loss = x.new_zeros(())
            for place, state in self._given(states, seen).items():
                layer = self._layer(place)
                loss = loss + squared_error(layer.values(state), layer.values(seen[place]))
        if not self.training:
            return Pass({"loss": loss}, {"z": self.shared("x", x).mean})
        if depth is None:
            gap = self._energy_gap(states, self._advance_chains(), states)
        else:
            gap = self._contrastive_divergence(states, depth)
            self._set_chains(states)  # so that they start near the data
        return Pass({"loss": loss + (gap - gap.detach())}, {"z": self._values(states, self.middle)})

    def shared(self, view: View, values: Tensor) -> Posterior:
        """The chance that each joint unit is on, when the other view is missing."""
        return Posterior.point(self._infer(self._clamp(view, values), self.middle))

    def joint(self, x: Tensor, y: Tensor) -> Tensor:
        return self._infer(self._clamp("x", x) | self._clamp("y", y), self.middle)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        joint = {self.middle: self._layer(self.middle).state(z)}
        return Gaussian.point(self._infer(joint, self.places[view]))

    def expected_other(self, view: View, values: Tensor) -> Tensor:
        return self._infer(self._clamp(view, values), self.places[OTHER[view]])

    def sample_other(self, view: View, values: Tensor, steps: int) -> Tensor:
        """The other view's mean, given hidden units that Gibbs sampling drew to fit this one.

        The weights rise from nothing to their full strength, or every chain would stay with the
        first answer that fits.
        """
        seen, place = self._clamp(view, values), self.places[OTHER[view]]
        states = self._mean_field(seen, 1)
        for step in range(1, steps + 1):
            states = self._gibbs(states, seen, strength=min(step / (ANNEALED * steps), 1))
        return self._values(self._given(states, [place]), place)

    def _given(self, states: States, places: Iterable[int]) -> States:
        """The expected states of some layers, given their neighbours among `states`."""
        return {place: self._expected(place, self._heard(place, states)) for place in places}

    def _heard(self, place: int, states: States) -> list[Tensor]:
        before = [F.linear(states[place - 1], self.links[place - 1])] if place - 1 in states else []
        return before + ([states[place + 1] @ self.links[place]] if place + 1 in states else [])

    def _expected(self, place: int, heard: list[Tensor]) -> Tensor:
        """A hidden layer that hears only one of its neighbours doubles it, to make up for both."""
        total = heard[0] if place in self.places.values() else heard[0] + heard[-1]
        return self._layer(place).expected(total)

    def _mean_field(self, seen: States, sweeps: int) -> States:
        """Each sweep moves away from what is seen, so the first is a plain pass of a network."""
        hidden = [place for place in range(len(self.layers)) if place not in seen]
        hidden.sort(key=lambda place: min(abs(place - other) for other in seen))
        constant = {place: self._heard(place, seen) for place in hidden}
        states: States = {}
        for place in sweeps * hidden:
            states[place] = self._expected(place, constant[place] + self._heard(place, states))
        return seen | states

    def _gibbs(self, states: States, seen: States, strength: float = 1) -> States:
        """No two odd layers are neighbours, so they are drawn at once, and then the even ones."""
        for first in (1, 0):
            places = (place for place in range(first, len(self.layers), 2) if place not in seen)
            heard = states if strength == 1 else {p: strength * s for p, s in states.items()}
            states = states | self._sample(self._given(heard, places))
        return states

    @torch.no_grad()
    def _advance_chains(self) -> States:
        chains = {place: self._layer(place).chains for place in range(len(self.layers))}
        for _ in range(self.settings.gibbs_steps):
            chains = self._gibbs(chains, {})
        self._set_chains(chains)
        return chains

    def _set_chains(self, states: States) -> None:
        for place, state in states.items():
            chains = self._layer(place).chains
            chains.copy_(state[torch.arange(len(chains), device=state.device) % len(state)])

    def _contrastive_divergence(self, states: States, depth: int) -> Tensor:
        """Between the layers that are `depth` from each view and the next ones inwards."""
        outer, inner = ({place, self.places["y"] - place} for place in (depth, depth + 1))
        data = {place: states[place] for place in outer | inner}
        with torch.no_grad():
            redrawn = self._given(self._sample({place: data[place] for place in inner}), outer)
            redrawn |= self._given(redrawn, inner)
        # An outer layer that is hidden has its bias from the machine before, and keeps it.
        return self._energy_gap(data, redrawn, inner if depth else data)

    def _energy_gap(self, data: States, model: States, biased: Iterable[int]) -> Tensor:
        """The data's mean energy less that of the model's samples, in the terms with weights."""
        gaps = [self._layer(p).bias * (model[p].mean(0) - data[p].mean(0)) for p in biased]
        for place in sorted(data.keys() & {place - 1 for place in data}):
            # One product, so that in half precision the two are subtracted before any rounding.
            shares = [model[place] / len(model[place]), data[place] / -len(data[place])]
            statistics = torch.cat([model[place + 1], data[place + 1]]).T @ torch.cat(shares)
            gaps.append(self.links[place] * statistics)
        return torch.stack([gap.sum() for gap in gaps]).sum()

    def _infer(self, seen: States, place: int) -> Tensor:
        return self._values(self._mean_field(seen, self.settings.sweeps), place)

    def _sample(self, expected: States) -> States:
        return {place: self._layer(place).sample(state) for place, state in expected.items()}

    def _clamp(self, view: View, values: Tensor) -> States:
        return {self.places[view]: self._layer(self.places[view]).state(values)}

    def _values(self, states: States, place: int) -> Tensor:
        return self._layer(place).values(states[place])

    def _layer(self, place: int) -> Layer:
        layer = self.layers[place]
        assert isinstance(layer, Layer)
        return layer
