"""The parts of VCCA-cross, as both views of the Lab use them."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from vcca_core.models.distributions import Posterior
from vcca_core.models.lab.glimpses import GlimpseEncoders, Glimpses
from vcca_core.models.lab.settings import LabSettings
from vcca_core.models.networks import MLP
from vcca_core.models.networks.warps import warp
from vcca_core.models.vcca_cross.parts import FIELD_WIDTH, ViewParts, on_sphere
from vcca_core.models.vcca_cross.settings import ViewSettings

DRAWN_SIDE = 32  # at most. A larger picture is drawn small and then enlarged, which is quicker.


class LabParts(ViewParts):
    """Its encoders see glimpses. Its pose and ink follow z as well as h: either may hold them."""

    def __init__(self, settings: LabSettings, own: ViewSettings, told: int) -> None:
        assert own.image
        channels, height, width = self.image = own.image
        self.inks, shrink = settings.inks and channels > 1, math.ceil(max(own.image) / DRAWN_SIDE)
        drawn = 1 if self.inks else channels, -(-height // shrink), -(-width // shrink)
        super().__init__(
            settings.model_copy(update={"n_components": told}),
            own._replace(image=drawn, columns=math.prod(drawn), warp="pose", convolutions=()),
        )
        latents, seen = told + own.n_private, sum(Glimpses.columns(channels))
        self.z_encoder = GlimpseEncoders(self.image, own.convolutions, settings.codes)
        self.h_encoder = MLP([seen + told, *own.hidden, 2 * own.n_private], 0, settings.layer_norm)
        self.pose = MLP([latents, 6])
        if self.inks:
            self.ink = MLP([latents, FIELD_WIDTH, 2 * channels])

    def start_from(self, values: Tensor) -> None:
        super().start_from(values)
        # h starts with little noise, so that the decoder heeds it.
        outputs = torch.tensor([0.0, -4.0]).repeat_interleave(self.own.n_private)
        self.h_encoder.start_near(outputs, spread=0.3)
        if self.inks:
            # The colour has few columns. Unless h starts with it, the KL term can end its chance.
            *others, colour = Glimpses.columns(self.image[0])
            self.h_encoder.get_parameter("layers.0.weight").data.narrow(
                1, sum(others), colour
            ).mul_(3)
            ground = values.flatten()[::101].median().logit(0.01)
            self.ink.start_near(
                torch.stack([-ground.sign(), ground]).repeat_interleave(self.image[0])
            )

    def glimpses(self, values: Tensor) -> Glimpses:
        return Glimpses.of(values.reshape(-1, *self.image))

    def codes(self, seen: Glimpses) -> Tensor:
        codes: Tensor = self.z_encoder(seen, self.own.jitter if self.z_encoder.training else 0)
        return codes

    def private(self, values: Tensor, z: Tensor) -> Posterior:
        inputs = [*(glimpse.flatten(1) for glimpse in self.glimpses(values)), on_sphere(z)]
        return Posterior.from_outputs(self.h_encoder(torch.cat(inputs, -1)))

    def logits(self, z: Tensor, h: Tensor) -> Tensor:
        """Drawn, posed and then inked."""
        latents = self._latents(z, h)
        logits = warp(self.images(self.decoder(latents)), self.pose(latents))
        if logits.shape[-2:] != self.image[1:]:
            logits = F.interpolate(logits, self.image[1:], mode="bilinear")
        if not self.inks:
            return logits.flatten(1)
        ink, ground = self.ink(latents).sigmoid()[..., None, None].chunk(2, 1)
        inked: Tensor = ground + (ink - ground) * logits.sigmoid()
        return inked.logit(1e-5).flatten(1)
