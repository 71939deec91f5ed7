"""The multi-view autoencoder (Ngiam et al., 2011; equation 7 of the paper).

    loss = (|x - g_x(f(x))|^2 + |y - g_y(f(x))|^2) / 2

MVAE-var (section 4.3) scores view 2 by cross-entropy instead.
"""

from typing import cast

from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.distributions import Bernoulli, Gaussian, Likelihood, Posterior
from vcca_core.models.mvae.settings import MVAESettings
from vcca_core.models.networks.coders import Decoder, Encoder, squared_error, start_all
from vcca_core.models.settings import Shapes


class MVAEModel(TwoViewModel):
    def __init__(self, settings: MVAESettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings, self.decoders = settings, nn.ModuleDict()
        self.encoder = Encoder(shapes[0], settings.hidden, self.sizes["z"], settings.dropout)
        for view, shape in zip(VIEWS, shapes, strict=True):
            self.decoders[view] = Decoder(shape, settings.hidden, self.sizes["z"])

    def start_from(self, x: Tensor, y: Tensor) -> None:
        self.encoder.start_from(x)
        start_all(x, y, self.decoders)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        z = self.encoder(x)
        error_x, p_y = squared_error(self.decoders["x"](z), x) / 2, self.decode("y", z, None)
        if self.settings.cross_entropy:
            error_y = -p_y.log_prob(y).mean()
        else:
            error_y = squared_error(p_y.mean, y) / 2
        weight_x, weight_y = self.settings.view_weights
        loss = weight_x * error_x + weight_y * error_y
        return Pass({"loss": loss, "error_x": error_x, "error_y": error_y}, {"z": z})

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(self.encoder(values))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        if view == "y" and self.settings.cross_entropy:
            return Bernoulli(cast(Decoder, self.decoders[view]).network(z))
        return Gaussian.point(self.decoders[view](z))
