"""The encoder-decoder, which translates one view into the other through a narrow z.

    loss = -log p(y | z),   z = f(x)

That is a cross-entropy for pixels and tags, and half the squared error for anything else.
"""

from torch import Tensor

from vcca_core.arrays import View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.distributions import Bernoulli, Gaussian, Likelihood, Posterior
from vcca_core.models.encoder_decoder.settings import EncoderDecoderSettings
from vcca_core.models.networks.coders import Decoder, Encoder, squared_error
from vcca_core.models.settings import Shapes


class EncoderDecoderModel(TwoViewModel):
    decoded_views = ("y",)

    def __init__(self, settings: EncoderDecoderSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.encoder = Encoder(shapes[0], settings.hidden, self.sizes["z"], settings.dropout)
        self.decoder = Decoder(shapes[1], settings.hidden, self.sizes["z"])

    def start_from(self, x: Tensor, y: Tensor) -> None:
        self.encoder.start_from(x)
        self.decoder.start_from(y)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        z = self.encoder(x)
        p_y = self.decode("y", z, None)
        loss = -p_y.log_prob(y).mean() if self.decoder.squash else squared_error(p_y.mean, y) / 2
        return Pass({"loss": loss}, {"z": z})

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(self.encoder(values))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        outputs = self.decoder.network(z)
        return Bernoulli(outputs) if self.decoder.squash else Gaussian.point(outputs)
