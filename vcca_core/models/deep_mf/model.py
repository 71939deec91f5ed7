"""Deep matrix factorisation of images and tags (after Li and Tang, 2015).

The matrix of tags is a product of tag factors V and image factors U, and U is a product of
several matrices with the images' features. So a new image has factors too, and so has tags.

    Y = U V' + each tag's mean,   U = X W_1 ... W_M

    loss = (|y - V u|^2 + visual * how far apart in U each image and its nearest ones are
            + semantic * how far apart in V the tags that go together are
            + ridge * (|V|^2 + sum of |W|^2)) / 2 + sparsity * sum of the lengths of W_1's rows

The last term drops whole features. Both graphs are those of the batch.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from vcca_core.arrays import View
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.deep_mf.settings import DeepMFSettings
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.networks.coders import squared_error
from vcca_core.models.settings import Shapes

NEIGHBOURS = 3


def visual_roughness(x: Tensor, u: Tensor) -> Tensor:
    """The mean squared distance in `u` from a row to those that are nearest to it in `x`."""
    nearness = 2 * (x @ x.T).to(x.dtype) - x.square().sum(1)
    nearest = nearness.topk(min(NEIGHBOURS + 1, len(x))).indices  # the row itself is one of them
    return (u[:, None] - u[nearest]).square().sum((1, 2)).mean() / NEIGHBOURS


def semantic_roughness(y: Tensor, v: Tensor) -> Tensor:
    """tr(V' L V) for the normalised Laplacian of the tags' cosines, without making that matrix."""
    tags = y.relu()
    tags = tags / tags.square().sum(0).sqrt().clamp_min(1e-6)
    degrees = (tags * tags.sum(1, keepdim=True)).sum(0)
    smooth = ((tags * degrees.clamp_min(1e-6).rsqrt()) @ v).to(v.dtype)
    return (v.square().sum(1) * (degrees > 0)).sum() - smooth.square().sum()


class DeepMFModel(TwoViewModel):
    decoded_views = ("y",)
    mean_x: Tensor
    mean_y: Tensor

    def __init__(self, settings: DeepMFSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components)
        self.settings = settings
        widths = pairwise([shapes[0].columns, *settings.hidden, self.sizes["z"]])
        self.image_factors = nn.Sequential(*(nn.Linear(a, b, bias=False) for a, b in widths))
        self.tag_factors = nn.Parameter(0.01 * torch.randn(shapes[1].columns, self.sizes["z"]))
        self.hold(mean_x=(shapes[0].columns,), mean_y=(shapes[1].columns,))

    def start_from(self, x: Tensor, y: Tensor) -> None:
        self.store(mean_x=x.mean(0), mean_y=y.mean(0))

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        u, settings = self.shared("x", x).mean, self.settings
        error = squared_error(self.decode("y", u, None).mean, y)
        squares = (
            error
            + settings.visual * visual_roughness(x - self.mean_x, u)
            + settings.semantic * semantic_roughness(y, self.tag_factors)
            + settings.ridge * sum(matrix.square().sum() for matrix in self.parameters())
        )
        lengths = torch.linalg.vector_norm(self.image_factors.get_parameter("0.weight"), dim=0)
        loss = squares / 2 + settings.sparsity * lengths.sum()
        return Pass({"loss": loss, "squared_error": error}, {"z": u})

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(self.image_factors(values - self.mean_x).to(values.dtype))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return Gaussian.point(self.mean_y + z @ self.tag_factors.T)
