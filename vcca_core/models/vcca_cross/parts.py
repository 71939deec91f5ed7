"""The parts of one view: a z encoder, an h encoder that is told z, and a decoder."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.models.distributions import Bernoulli, Gaussian, Likelihood, Posterior
from vcca_core.models.networks import MLP, ConvNet
from vcca_core.models.networks.voices import other_voices
from vcca_core.models.networks.warps import KNOTS, jitter, warp
from vcca_core.models.vcca_cross.settings import CrossSettings, ViewSettings

MIN_STD = 0.02
DENSE_DROPOUT = 0.1  # in a z encoder without convolutions, which would else memorise its rows
FIELD_WIDTH = 64


class ViewParts(nn.Module):
    def __init__(self, settings: CrossSettings, own: ViewSettings) -> None:
        super().__init__()
        self.settings, self.own = settings, own
        z, h, columns, hidden = settings.n_components, own.n_private, own.columns, own.hidden
        self.centre = 0.5 if own.likelihood == "gaussian" else 0.0
        self.learns_z_variance = own.infers_z and settings.z_from == "x"
        codes = 2 * z if self.learns_z_variance else z
        self.z_encoder: nn.Module = (
            ConvNet(own.image, own.convolutions, codes, pool_columns=own.pool_columns)
            if own.image and own.convolutions
            else MLP([columns, *hidden, codes], DENSE_DROPOUT)
        )
        told = z if own.infers_z else 0
        self.h_encoder = MLP([columns + told, *hidden, 2 * h], layer_norm=settings.layer_norm)
        self.decoder = MLP([z + h, *hidden, columns], layer_norm=settings.layer_norm)
        if own.warp != "none":
            self.pose = MLP([h, 6])
        if own.warp == "field":
            self.field = MLP([z + h, FIELD_WIDTH, 2 * KNOTS**2])
        if own.likelihood == "gaussian":
            self.spread = MLP([z + h, hidden[0], columns])

    def start_from(self, values: Tensor) -> None:
        self.h_encoder.start_near(0.0)
        self.decoder.start_near(values.mean().logit(1e-3))
        if self.own.warp != "none":
            self.pose.start_near(0.0)
        if self.own.warp == "field":
            self.field.start_near(0.0, spread=0)

    def shared(self, values: Tensor) -> Posterior:
        if self.training and self.own.jitter and self.own.jitter_kind == "voice":
            values = other_voices(self.images(values), self.own.jitter).flatten(1)
        elif self.training and self.own.jitter:
            images = jitter(self.images(values), self.own.jitter, self.settings.elasticity)
            values = images.flatten(1)
        return self._posterior(self.z_encoder(*self._inputs(values)))

    def shared_when_frozen(self, values: Tensor) -> Posterior:
        """A gradient reaches the values, but not the encoder."""
        frozen = {name: weights.detach() for name, weights in self.z_encoder.named_parameters()}
        self.z_encoder.eval()
        codes = torch.func.functional_call(self.z_encoder, frozen, self._inputs(values))
        self.z_encoder.train(self.training)
        return self._posterior(codes)

    def private(self, values: Tensor, z: Tensor) -> Posterior:
        """h is told z, so it has no need to say what the views share."""
        if self.own.pool_columns:  # sorted, each row keeps its values and loses their places
            values = self.images(values).sort(-1).values.flatten(1)
        inputs = (
            [values - self.centre, on_sphere(z)] if self.own.infers_z else [values - self.centre]
        )
        return Posterior.from_outputs(self.h_encoder(torch.cat(inputs, -1)))

    def logits(self, z: Tensor, h: Tensor) -> Tensor:
        """Drawn first and then warped: a network alone smears thin strokes as it moves them."""
        latents = self._latents(z, h)
        drawn: Tensor = self.decoder(latents)
        if self.own.warp == "none":
            return drawn
        field = self.field(latents) if self.own.warp == "field" else None
        return warp(self.images(drawn), self.pose(h), field).flatten(1)

    def decode(self, z: Tensor, h: Tensor) -> Likelihood:
        if self.own.likelihood == "bernoulli":
            return Bernoulli(self.logits(z, h))
        return self.around(self.logits(z, h).sigmoid(), z, h)

    def around(self, mean: Tensor, z: Tensor, h: Tensor) -> Gaussian:
        return Gaussian.learnt(mean, self.spread(self._latents(z, h)), MIN_STD)

    def images(self, rows: Tensor) -> Tensor:
        assert self.own.image
        return rows.reshape(-1, *self.own.image)

    def _latents(self, z: Tensor, h: Tensor) -> Tensor:
        return torch.cat([on_sphere(z) if self.own.infers_z else z, h], -1)

    def _inputs(self, values: Tensor) -> tuple[Tensor, ...]:
        if self.own.convolutions:
            return (self.images(values),)
        return values, values.new_full((), self.centre)

    def _posterior(self, codes: Tensor) -> Posterior:
        if self.learns_z_variance:
            return Posterior.from_outputs(codes)
        return Posterior(on_sphere(codes), codes.new_full((), 2 * math.log(self.settings.z_noise)))


def on_sphere(z: Tensor) -> Tensor:
    """At the length that a draw from N(0, I) has. A code's own length says only how clear it is."""
    return F.normalize(z, dim=-1) * math.sqrt(z.shape[-1])
