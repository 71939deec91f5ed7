"""Three ways to see a picture, each with a z encoder of its own.

One encoder would settle for whatever is easiest to match: hue crowds out size, and both the class.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.models.networks import MLP, ConvNet
from vcca_core.models.networks.warps import jitter
from vcca_core.models.settings import ImageShape
from vcca_core.models.vcca_cross.settings import Convolutions

SHAPE_SIDE, OUTLINE_SIDE, COLOUR_SIDE = 20, 14, 4
REACH = 1.9  # of the shape's frame from the middle of the ink, in spreads of the ink
WIDTH = 96


class Glimpses(NamedTuple):
    shape: Tensor  # the brightness, brought to one size
    outline: Tensor  # the brightness as it is, coarsely
    colour: Tensor  # little else

    @classmethod
    def of(cls, images: Tensor) -> Glimpses:
        brightness, colour = images.amax(1, keepdim=True), _shrunk(images, COLOUR_SIDE)
        return cls(
            _at_one_size(brightness),
            _shrunk(brightness, OUTLINE_SIDE),
            colour / colour.amax((1, 2, 3), keepdim=True).clamp_min(0.01),
        )

    @staticmethod
    def columns(channels: int) -> tuple[int, int, int]:
        return SHAPE_SIDE**2, OUTLINE_SIDE**2, channels * COLOUR_SIDE**2


class GlimpseEncoders(nn.Module):
    def __init__(
        self, image: ImageShape, convolutions: Convolutions, codes: tuple[int, int, int]
    ) -> None:
        super().__init__()
        _, outline, colour = Glimpses.columns(image[0])
        self.shape = ConvNet(SHAPE_SIDE, convolutions, codes[0], head=WIDTH)
        self.outline = _dense(outline, WIDTH, codes[1])
        self.colour = _dense(colour, WIDTH // 3, codes[2])

    def forward(self, seen: Glimpses, shake: float = 0.0) -> Tensor:
        """Their codes side by side, each of length 1."""
        shape = jitter(seen.shape, shake) if shake else seen.shape
        codes = self.shape(shape), self.outline(seen.outline), self.colour(seen.colour)
        return torch.cat([F.normalize(code.to(shape.dtype), dim=-1) for code in codes], -1)


def _dense(inputs: int, width: int, outputs: int) -> nn.Module:
    hidden = [(MLP([n, width]), nn.BatchNorm1d(width), nn.ReLU()) for n in (inputs, width)]
    return nn.Sequential(nn.Flatten(), *hidden[0], *hidden[1], MLP([width, outputs]))


def _shrunk(images: Tensor, side: int) -> Tensor:
    rows, columns = (_sampler(_centres(side, images), n, 2 / side) for n in images.shape[-2:])
    with torch.autocast(images.device.type, enabled=False):
        return rows @ (images @ columns.T)


def _at_one_size(brightness: Tensor) -> Tensor:
    """The frame follows what stands out from the mean: light ink on dark, or dark on light."""
    height, width = brightness.shape[-2:]
    with torch.autocast(brightness.device.type, enabled=False):
        offsets = brightness - brightness.mean((2, 3), keepdim=True)
        lighter = (offsets.square() * offsets).sum((2, 3), keepdim=True) > 0
        mass = (offsets * (2 * lighter - 1)).relu().square() + 1e-9
        mass = mass / mass.sum((2, 3), keepdim=True)
        axes = (mass.sum(3), _centres(height, mass)), (mass.sum(2), _centres(width, mass))
        middles = [along @ places for along, places in axes]  # (n, 1) each
        squares = sum(along @ places.square() for along, places in axes)
        reach = REACH * (squares - middles[0] ** 2 - middles[1] ** 2).clamp_min(1e-3).sqrt()
        frame = reach.clamp(max=1.25)[..., None] * _centres(SHAPE_SIDE, mass)
        rows, columns = (
            _sampler((middle[..., None] + frame).clamp(1 / n - 1, 1 - 1 / n), n, 1.5 / SHAPE_SIDE)
            for middle, n in zip(middles, (height, width), strict=True)
        )
        return rows @ brightness @ columns.mT


def _sampler(places: Tensor, pixels: int, blur: float) -> Tensor:
    """(..., places, pixels): weights that read a line of pixels at places between -1 and 1."""
    reach = max(blur, 2 / pixels)
    weights = (reach - (places[..., None] - _centres(pixels, places)).abs()).relu()
    return weights / weights.sum(-1, keepdim=True)


def _centres(pixels: int, like: Tensor) -> Tensor:
    return torch.linspace(1 / pixels - 1, 1 - 1 / pixels, pixels, device=like.device)
