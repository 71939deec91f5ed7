"""Affine maps and smooth displacements of images, (n, channels, height, width)."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

KNOTS = 5  # along each side of a field of displacements
FIELD_SCALE = 0.2  # a displacement of 1 is a tenth of the side


def jitter(images: Tensor, strength: float, elasticity: float = 0.0) -> Tensor:
    """At strength 1, at random: up to 12 degrees, 10% in size and 6% of the width in position.

    With `elasticity`, a field of displacements of that standard deviation bends the image too.
    """
    turn, zoom, right, down = images.new_empty(4, len(images)).uniform_(-strength, strength)
    angle, scale = math.radians(12) * turn, 1 + 0.1 * zoom
    cos, sin = scale * angle.cos(), scale * angle.sin()
    field = None
    if elasticity:
        field = images.new_empty(len(images), 2 * KNOTS**2).normal_(0, strength * elasticity)
    return _resample(images, [cos, -sin, 0.12 * right, sin, cos, 0.12 * down], field)


def warp(images: Tensor, poses: Tensor, field: Tensor | None = None) -> Tensor:
    """Each pose is a turn in radians, then two stretches, a shear and two shifts. 0 is none.

    A row of `field` has a displacement across and one down for each knot.
    """
    cos, sin = poses[:, 0].cos(), poses[:, 0].sin()
    wide, tall, shear, right, down = (poses[:, 1:] / 4).unbind(1)
    return _resample(images, [cos + wide, shear - sin, right, shear + sin, cos + tall, down], field)


def _resample(images: Tensor, affine: list[Tensor], field: Tensor | None) -> Tensor:
    height, width = images.shape[-2:]
    down, across = (  # the pixels' centres
        torch.linspace(1 / size - 1, 1 - 1 / size, size, device=images.device)
        for size in (height, width)
    )
    if height != width:  # both sides run from -1 to 1, which would make a turn a shear
        affine[1], affine[3] = affine[1] * height / width, affine[3] * width / height
    weights = torch.stack(affine, -1).view(-1, 2, 3)
    across, down = torch.meshgrid(across, down, indexing="xy")
    basis = torch.stack([across, down, torch.ones_like(down)]).flatten(1)  # (3, pixels)
    if field is not None:
        weights = torch.cat([weights, FIELD_SCALE * field.view(len(field), 2, -1)], -1)
        basis = torch.cat([basis, (_bumps(basis[1])[:, None] * _bumps(basis[0])).flatten(0, 1)])
    with torch.autocast(images.device.type, enabled=False):  # bfloat16 cannot address a pixel
        grid = (weights @ basis).view(-1, 2, height, width).permute(0, 2, 3, 1)
    return F.grid_sample(images, grid, padding_mode="border", align_corners=False)


def _bumps(places: Tensor) -> Tensor:
    """(knots, places): how much each knot counts at each place between -1 and 1."""
    knots = torch.linspace(-0.8, 0.8, KNOTS, device=places.device)
    return (-(((places - knots[:, None]) / 0.35) ** 2)).softmax(0)
