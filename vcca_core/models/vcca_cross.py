"""VCCA-cross, our variant of VCCA-private for images: z learns only by predicting view 2.

In the paper's bound z also earns by reconstructing view 1, so it keeps that view's rotation.
Here the loss has two halves that meet only through a z whose gradient is stopped:

    view 2:  cross_weight |y - mean(z, h_y)|^2 + KL(z) + KL(h_y)
    view 1:  -log p(x | z, h_x) + private_kl_weight KL(h_x) + decorrelation corr(z, h_x)^2

On most rows h_y comes from its prior, so the mean of view 2 has nothing but z to go by (the idea
of MMVAE+; Palumbo, Daunhawer and Vogt, 2023). The loss is not a bound on the likelihood.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from vcca_core.data.pairs import View
from vcca_core.models.base import Pass, TwoViewModel, warmed_up
from vcca_core.models.distributions import Bernoulli, Gaussian, Likelihood, Posterior
from vcca_core.models.networks import MLP, ConvNet
from vcca_core.models.orthogonality import squared_correlations
from vcca_core.models.settings import CrossSettings, Shapes

POSTERIOR_SHARE = 0.25  # of a batch's rows take h_y from q(h_y | y)
WARM_UP = 0.12  # of the training passes before KL(z) has its full weight
MIN_STD = 0.02


class CrossModel(TwoViewModel):
    shared_views = ("x",)

    def __init__(self, settings: CrossSettings, shapes: Shapes) -> None:
        super().__init__()
        x, y = (shape.columns for shape in shapes)
        self.side = math.isqrt(x)
        if self.side**2 != x or not all(shape.unit_interval for shape in shapes):
            raise ValueError(
                "VCCA-cross needs square images as view 1, and values in [0, 1] in both views. "
                "For other data use VCCA."
            )
        self.settings = settings
        z, h_x, h_y = settings.n_components, settings.n_private, settings.n_private_y
        self.sizes = {"z": z, "h_x": h_x, "h_y": h_y}
        hidden = settings.hidden
        self.z_encoder = ConvNet(self.side, settings.convolutions, 2 * z)
        self.h_x_encoder = MLP([x + z, *hidden, 2 * h_x])
        self.h_y_encoder = MLP([y, *hidden, 2 * h_y])
        self.x_decoder = MLP([z + h_x, *hidden, x])
        self.y_decoder = MLP([z + h_y, *hidden, y])
        self.y_spread = MLP([z + h_y, hidden[0] // 2 + 1, y])

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        settings = self.settings
        q_z = self.shared("x", x)
        z = q_z.sample(1)[0]

        seen = math.ceil(POSTERIOR_SHARE * len(y)) if self.training else len(y)
        q_y = self.private("y", y[:seen])
        h_y = torch.cat([q_y.sample(1)[0], y.new_empty(len(y) - seen, self.sizes["h_y"]).normal_()])
        latents = torch.cat([z, h_y], -1)
        mean_y = self.y_decoder(latents).sigmoid()
        # The spread only describes the residual: training the mean through it is erratic.
        p_y = self._around(mean_y[:seen].detach(), latents[:seen].detach())

        z, z_mean = z.detach(), q_z.mean.detach()
        q_x = self._private_x(x, z)
        terms = {
            "squared_error_y": F.mse_loss(mean_y, y, reduction="sum") / len(y),
            "log_p_x": self.decode("x", z, q_x.sample(1)[0]).log_prob(x).mean(),
            "log_p_y": p_y.log_prob(y[:seen]).mean(),
            "kl_z": q_z.kl(),
            "kl_h_x": q_x.kl(),
            "kl_h_y": q_y.kl(),
            "penalty": settings.decorrelation * squared_correlations(z_mean, q_x.mean),
        }
        loss = (
            settings.cross_weight * terms["squared_error_y"]
            + warmed_up(progress, WARM_UP) * terms["kl_z"]
            + seen / len(y) * terms["kl_h_y"]
            - terms["log_p_y"]
            - terms["log_p_x"]
            + settings.private_kl_weight * terms["kl_h_x"]
            + terms["penalty"]
        )
        return Pass({"loss": loss, **terms}, {"z": q_z.mean, "h_x": q_x.mean, "h_y": q_y.mean})

    def shared(self, view: View, values: Tensor) -> Posterior:
        images = values.view(-1, 1, self.side, self.side)
        if self.training and self.settings.jitter:
            images = jitter(images, self.settings.jitter)
        return Posterior.from_outputs(self.z_encoder(images))

    def private(self, view: View, values: Tensor) -> Posterior:
        if view == "x":
            return self._private_x(values, self.shared("x", values).mean)
        return Posterior.from_outputs(self.h_y_encoder(values - 0.5))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        assert h is not None
        latents = torch.cat([z, h], -1)
        if view == "x":
            return Bernoulli(self.x_decoder(latents))
        return self._around(self.y_decoder(latents).sigmoid(), latents)

    def _private_x(self, x: Tensor, z: Tensor) -> Posterior:
        """h_x is told z, so it has no need to say which digit it sees."""
        return Posterior.from_outputs(self.h_x_encoder(torch.cat([x, z], -1)))

    def _around(self, mean_y: Tensor, latents: Tensor) -> Gaussian:
        return Gaussian.learnt(mean_y, self.y_spread(latents), MIN_STD)


def jitter(images: Tensor, strength: float) -> Tensor:
    """At strength 1: up to 12 degrees, 10% in size, and 6% of the width in position."""
    turn, zoom, right, down = images.new_empty(4, len(images)).uniform_(-strength, strength)
    angle, scale = math.radians(12) * turn, 1 + 0.1 * zoom
    cos, sin = scale * angle.cos(), scale * angle.sin()
    affine = torch.stack([cos, -sin, 0.12 * right, sin, cos, 0.12 * down], -1).view(-1, 2, 3)
    with torch.autocast(images.device.type, enabled=False):  # bfloat16 cannot address a pixel
        grid = F.affine_grid(affine, list(images.shape), align_corners=False)
        return F.grid_sample(images, grid, align_corners=False)
