"""The posterior of a latent variable and the likelihoods of a view."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


class Posterior(NamedTuple):
    """q = N(mean, diag(exp(log_var))), one row a sample."""

    mean: Tensor
    log_var: Tensor

    @classmethod
    def from_outputs(cls, outputs: Tensor) -> Posterior:
        return cls(*outputs.chunk(2, dim=-1))

    @classmethod
    def point(cls, mean: Tensor) -> Posterior:
        """That of a method with no uncertainty."""
        return cls(mean, mean.new_full((), -math.inf))

    def kl(self) -> Tensor:
        """KL(q || N(0, I)) in closed form, averaged over the rows."""
        return 0.5 * (self.log_var.exp() + self.mean**2 - 1 - self.log_var).sum(-1).mean()

    def at(self, noise: Tensor) -> Tensor:
        """The reparameterisation of equation 5, whose sigma is the standard deviation."""
        return self.mean + (0.5 * self.log_var).exp() * noise

    def sample(self, n_samples: int) -> Tensor:  # (L, n, d)
        return self.at(torch.randn_like(self.mean.expand(n_samples, -1, -1)))


class Bernoulli(NamedTuple):
    """Independent Bernoulli columns. Grey values count as probabilities, as in the paper."""

    logits: Tensor

    @property
    def mean(self) -> Tensor:
        return self.logits.sigmoid()

    @property
    def std(self) -> Tensor:
        return (self.mean * (1 - self.mean)).sqrt()

    def log_prob(self, values: Tensor) -> Tensor:
        targets = values.expand_as(self.logits)
        return -F.binary_cross_entropy_with_logits(self.logits, targets, reduction="none").sum(-1)


class Gaussian(NamedTuple):
    """Independent Gaussian columns."""

    mean: Tensor
    var: Tensor

    @classmethod
    def point(cls, mean: Tensor) -> Gaussian:
        return cls(mean, mean.new_zeros(()))

    @classmethod
    def learnt(cls, mean: Tensor, log_var: Tensor, min_std: float) -> Gaussian:
        """Without a floor, a value that repeats exactly (a clipped pixel) has no finite optimum."""
        return cls(mean, log_var.exp() + min_std**2)

    @property
    def std(self) -> Tensor:
        return self.var.sqrt().expand_as(self.mean)

    def log_prob(self, values: Tensor) -> Tensor:
        residual = values - self.mean
        per_column = residual * residual / self.var + self.var.log()
        return -0.5 * (per_column.sum(-1) + values.shape[-1] * math.log(2 * math.pi))


Likelihood = Bernoulli | Gaussian
