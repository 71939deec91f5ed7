"""Deep CCA (Andrew et al., 2013; equation 1 of the paper) and DCCAE (Wang et al., 2015).

    loss = -(sum of the canonical correlations of f(x) and g(y) in the batch)
           + reconstruction (|x - decoded f(x)|^2 + |y - decoded g(y)|^2)      in DCCAE

A linear CCA of the outputs on the training rows then gives z. With pre-training, each view's
network first learns as a denoising autoencoder.
"""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, View, subsample
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.canonical import canonical
from vcca_core.models.dcca.settings import DCCAESettings, DCCASettings
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.inference import by_chunks
from vcca_core.models.networks.coders import Decoder, Encoder, squared_error, start_all
from vcca_core.models.networks.variates import Variates
from vcca_core.models.settings import Shapes

SOLVED_ROWS = 20_000  # at most, for the last CCA
CORRUPTION = 0.25  # the share of its inputs that a denoising autoencoder must fill in


def total_correlation(f: Tensor, g: Tensor, ridge: float) -> Tensor:
    """The sum of the singular values of Sff^-1/2 Sfg Sgg^-1/2.

    Whitening by Cholesky factors gives the same values. Unlike eigenvectors, their gradient and
    that of singular values stay finite when values repeat, which is the usual source of NaNs.
    """
    size = f.shape[1]
    with torch.autocast(f.device.type, enabled=False):
        both = torch.cat([f, g], 1)
        both = (both.cpu() if both.is_mps else both).double()  # MPS has no double precision
        both = both - both.mean(0)
        joint = both.T @ both / max(len(both) - 1, 1)
        joint = joint + torch.diag((ridge + 1e-12 * joint.detach().trace()).expand(2 * size))
        left, right = (
            torch.linalg.cholesky_ex(block).L
            for block in (joint[:size, :size], joint[size:, size:])
        )
        whitened = torch.linalg.solve_triangular(left, joint[:size, size:], upper=False)
        whitened = torch.linalg.solve_triangular(right, whitened.T, upper=False)
        total: Tensor = torch.linalg.svdvals(whitened.nan_to_num()).sum() + 0 * joint.trace()
    return total.float().to(f.device)  # NaN if the outputs are, for the training loop to report


class DCCAModel(TwoViewModel):
    shared_views = VIEWS

    def __init__(self, settings: DCCASettings | DCCAESettings, shapes: Shapes) -> None:
        size = settings.n_components
        super().__init__(size)
        self.settings, self.min_batch = settings, size + 2  # fewer rows always correlate fully
        self.reconstruction = settings.reconstruction if settings.method == "dccae" else 0
        self.decoded_views = VIEWS if self.reconstruction else ()
        self.has_phases = settings.pretraining > 0
        self.encoders, self.decoders = nn.ModuleDict(), nn.ModuleDict()
        for view, shape in zip(VIEWS, shapes, strict=True):
            self.encoders[view] = Encoder(shape, settings.hidden, size, settings.dropout)
            if self.reconstruction or settings.pretraining:
                self.decoders[view] = Decoder(shape, settings.hidden, size)
        self.variates = Variates((size, size), size)

    def start_from(self, x: Tensor, y: Tensor) -> None:
        start_all(x, y, self.encoders, self.decoders)
        identity = torch.eye(self.sizes["z"])
        self.variates.store(weights_x=identity, weights_y=identity)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        if self.has_phases and progress < self.settings.pretraining:
            f, g = (
                self._code(view, F.dropout(values, CORRUPTION))
                for view, values in zip(VIEWS, (x, y), strict=True)
            )
            # Scaled to the size of the later loss, whose steps Adam's memory would else shrink.
            return Pass({"loss": self._error(f, g, x, y) / x.shape[1] ** 0.5}, {"z": f})
        f, g = self._code("x", x), self._code("y", y)
        terms = {"correlation": total_correlation(f, g, self.settings.ridge)}
        loss = -terms["correlation"]
        if self.reconstruction:
            terms["squared_error"] = self._error(f, g, x, y)
            loss = loss + self.reconstruction * terms["squared_error"]
        return Pass({"loss": loss, **terms}, {"z": f})

    def solve(self, pairs: Pairs, seed: int) -> None:
        f, g = (
            by_chunks(self, partial(self._code, view), subsample(values, SOLVED_ROWS))
            for view, values in zip(VIEWS, pairs.views, strict=True)
        )
        self.variates.adopt(canonical(f, g, self.sizes["z"], ridge=1e-7))

    def shared(self, view: View, values: Tensor) -> Posterior:
        return self.variates.shared(view, self._code(view, values))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return Gaussian.point(self.decoders[view](self.variates.decode(view, z, h).mean))

    def _code(self, view: View, values: Tensor) -> Tensor:
        """Bounded, or a few easy pairs with huge outputs would carry the whole correlation."""
        return torch.tanh(self.encoders[view](values))

    def _error(self, f: Tensor, g: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return squared_error(self.decoders["x"](f), x) + squared_error(self.decoders["y"](g), y)
