"""From [z, h] to a view: a class for each likelihood."""

import torch
from torch import Tensor, nn

from vcca_core.models.distributions import Bernoulli, Gaussian
from vcca_core.models.networks import MLP
from vcca_core.models.settings import ViewShape
from vcca_core.models.vcca.settings import VCCASettings


class Decoder(nn.Module):
    outputs_a_column = 1

    def __init__(self, settings: VCCASettings, index: int, shape: ViewShape) -> None:
        super().__init__()
        self.squash, self.min_std = shape.unit_interval, settings.min_std
        self.std = settings.stds[index] or 0.0
        widths = [settings.n_components + settings.n_private, *settings.hidden]
        self.network = MLP([*widths, self.outputs_a_column * shape.columns], settings.dropout)

    def outputs_for(self, values: Tensor) -> Tensor:
        """Those that describe each column of `values` with no regard to the latents."""
        return values.mean(0).logit(1e-3) if self.squash else values.mean(0)

    def _mean(self, outputs: Tensor) -> Tensor:
        return outputs.sigmoid() if self.squash else outputs


class BernoulliDecoder(Decoder):
    def forward(self, latents: Tensor) -> Bernoulli:
        return Bernoulli(self.network(latents))


class FixedGaussianDecoder(Decoder):
    def forward(self, latents: Tensor) -> Gaussian:
        return Gaussian(self._mean(self.network(latents)), latents.new_full((), self.std**2))


class LearntGaussianDecoder(Decoder):
    outputs_a_column = 2

    def outputs_for(self, values: Tensor) -> Tensor:
        return torch.cat([super().outputs_for(values), (values.var(0) + self.min_std**2).log()])

    def forward(self, latents: Tensor) -> Gaussian:
        outputs, log_var = self.network(latents).chunk(2, dim=-1)
        return Gaussian.learnt(self._mean(outputs), log_var, self.min_std)


def decoder(settings: VCCASettings, index: int, shape: ViewShape) -> Decoder:
    if settings.likelihood(index, shape) == "Bernoulli":
        return BernoulliDecoder(settings, index, shape)
    kind = FixedGaussianDecoder if settings.stds[index] else LearntGaussianDecoder
    return kind(settings, index, shape)
