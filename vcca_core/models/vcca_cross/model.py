"""VCCA-cross, our variant of VCCA-private for images: z learns only by predicting view 2.

In the paper's bound z also earns by reconstructing view 1, so it keeps that view's rotation.
Here the loss has two halves that meet only through a z whose gradient is stopped:

    view 2:  cross_weight |y - mean(z, h_y)|^2 + KL(z) + KL(h_y)
             + matching (the cross-entropy of picking y out of the batch by z)
    view 1:  -log p(x | z, h_x) + private_kl_weight KL(h_x)
             + decorrelation corr(z, h_x)^2 + consistency |z - z of a variant|^2

On most rows h_y comes from its prior, so the mean of view 2 has nothing but z to go by (the idea
of MMVAE+; Palumbo, Daunhawer and Vogt, 2023). The loss is not a bound on the likelihood.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from vcca_core.arrays import View
from vcca_core.models.base import Pass, TwoViewModel, warmed_up
from vcca_core.models.distributions import Bernoulli, Gaussian, Likelihood, Posterior
from vcca_core.models.networks import MLP, ConvNet
from vcca_core.models.networks.warps import jitter, warp
from vcca_core.models.orthogonality import squared_correlations
from vcca_core.models.settings import Shapes
from vcca_core.models.vcca_cross.settings import CrossSettings

POSTERIOR_SHARE = 1 / 4  # of a batch's rows take h_y from q(h_y | y)
VARIANT_SHARE = 1 / 10  # of them are redrawn in a random style and encoded again
Z_WARM_UP, H_WARM_UP = 0.12, 0.25  # of the training, until the restraints have their full weight
MIN_STD = 0.02
KEY_DROPOUT, SHARPNESS = 0.1, 5.0  # of the matching term


class CrossModel(TwoViewModel):
    def __init__(self, settings: CrossSettings, shapes: Shapes) -> None:
        z, h_x, h_y = settings.n_components, settings.n_private, settings.n_private_y
        super().__init__(z, h_x, h_y)
        x, y = (shape.columns for shape in shapes)
        self.settings, self.image = settings, settings.image(shapes[0])
        self.z_encoder = ConvNet(self.image, settings.convolutions, 2 * z)
        self.h_x_encoder = MLP([x + z, *settings.hidden, 2 * h_x])
        self.x_decoder = MLP([z + h_x, *settings.hidden, x])
        self.x_pose = MLP([h_x, 6])
        self.h_y_encoder = MLP([y, *settings.hidden_y, 2 * h_y])
        self.y_decoder = MLP([z + h_y, *settings.hidden_y, y])
        self.y_key = MLP([y, *settings.hidden_y, z], KEY_DROPOUT)
        self.y_spread = MLP([z + h_y, settings.hidden_y[0], y])

    def start_from(self, x: Tensor, y: Tensor) -> None:
        self.h_x_encoder.start_near(0.0)
        self.x_pose.start_near(0.0)
        self.x_decoder.start_near(x.mean().logit(1e-3))

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        settings = self.settings
        q_z = self.shared("x", x)
        z = q_z.sample(1)[0]

        seen = math.ceil(POSTERIOR_SHARE * len(y)) if self.training else len(y)
        q_y = self.private("y", y[:seen])
        latents = torch.cat([z, torch.cat([q_y.sample(1)[0], self._prior("h_y", y[seen:])])], -1)
        mean_y = self.y_decoder(latents).sigmoid()
        # The spread only describes the residual: training the mean through it is erratic.
        p_y = self._around(mean_y[:seen].detach(), latents[:seen].detach())
        mismatch = self._mismatch(z, y)

        z, z_mean = z.detach(), q_z.mean.detach()
        q_x = self._private_x(x, z)
        terms = {
            "squared_error_y": F.mse_loss(mean_y, y, reduction="sum") / len(y),
            "mismatch": mismatch,
            "log_p_x": self.decode("x", z, q_x.sample(1)[0]).log_prob(x).mean(),
            "log_p_y": p_y.log_prob(y[:seen]).mean(),
            "kl_z": q_z.kl(),
            "kl_h_x": q_x.kl(),
            "kl_h_y": q_y.kl(),
            "penalty": settings.decorrelation * squared_correlations(z_mean, q_x.mean),
        }
        if settings.consistency:
            drift = self._drift(z_mean[: math.ceil(VARIANT_SHARE * len(x))])
            terms["penalty"] = terms["penalty"] + settings.consistency * drift
        view_2 = (
            settings.cross_weight * terms["squared_error_y"]
            + settings.matching * mismatch
            + warmed_up(progress, Z_WARM_UP) * terms["kl_z"]
            + seen / len(y) * terms["kl_h_y"]
            - terms["log_p_y"]
        )
        restraint = settings.private_kl_weight * terms["kl_h_x"] + terms["penalty"]
        view_1 = warmed_up(progress, H_WARM_UP) * restraint - terms["log_p_x"]
        means = {"z": q_z.mean, "h_x": q_x.mean, "h_y": q_y.mean}
        return Pass({"loss": view_1 + view_2, **terms}, means)

    def shared(self, view: View, values: Tensor) -> Posterior:
        images = self._images(values)
        if self.training and self.settings.jitter:
            images = jitter(images, self.settings.jitter)
        return Posterior.from_outputs(self.z_encoder(images))

    def private(self, view: View, values: Tensor) -> Posterior:
        if view == "x":
            return self._private_x(values, self.shared("x", values).mean)
        return Posterior.from_outputs(self.h_y_encoder(values - 0.5))

    def latents(self, x: Tensor) -> Tensor:
        z = self.shared("x", x).mean
        return torch.cat([z, self._private_x(x, z).mean], -1)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        assert h is not None
        if view == "x":
            # Drawn first and then posed: a network alone smears thin strokes as it turns them.
            drawn = self._images(self.x_decoder(torch.cat([_direction(z), h], -1)))
            return Bernoulli(warp(drawn, self.x_pose(h)).flatten(1))
        latents = torch.cat([z, h], -1)
        return self._around(self.y_decoder(latents).sigmoid(), latents)

    def _private_x(self, x: Tensor, z: Tensor) -> Posterior:
        """h_x is told z, so it has no need to say which digit it sees."""
        return Posterior.from_outputs(self.h_x_encoder(torch.cat([x, _direction(z)], -1)))

    def _drift(self, z: Tensor) -> Tensor:
        """How far z moves when it is redrawn in a random style. Only the decoder learns from it."""
        variants = self._images(self.decode("x", z, self._prior("h_x", z)).mean)
        frozen = {name: weights.detach() for name, weights in self.z_encoder.named_parameters()}
        self.z_encoder.eval()
        again = Posterior.from_outputs(torch.func.functional_call(self.z_encoder, frozen, variants))
        self.z_encoder.train(self.training)
        return (_direction(again.mean) - _direction(z)).square().sum(-1).mean()

    def _mismatch(self, z: Tensor, y: Tensor) -> Tensor:
        """Unlike the squared error, this cares as much for a 4 against a 9 as against a 0."""
        keys = self.y_key(y, y.new_full((), 0.5))
        likeness = SHARPNESS * F.normalize(z, dim=-1) @ F.normalize(keys, dim=-1).T
        return F.cross_entropy(likeness, torch.arange(len(z), device=z.device))

    def _around(self, mean_y: Tensor, latents: Tensor) -> Gaussian:
        return Gaussian.learnt(mean_y, self.y_spread(latents), MIN_STD)

    def _prior(self, name: str, rows: Tensor) -> Tensor:
        return rows.new_empty(len(rows), self.sizes[name]).normal_()

    def _images(self, rows: Tensor) -> Tensor:
        return rows.reshape(-1, *self.image)


def _direction(z: Tensor) -> Tensor:
    """The length of z says how clear a digit is, which the view 1 networks should not draw."""
    return F.normalize(z, dim=-1) * math.sqrt(z.shape[-1])
