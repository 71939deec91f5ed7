"""Affine maps of square images, (n, 1, side, side)."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def jitter(images: Tensor, strength: float) -> Tensor:
    """At strength 1, at random: up to 12 degrees, 10% in size and 6% of the width in position."""
    turn, zoom, right, down = images.new_empty(4, len(images)).uniform_(-strength, strength)
    angle, scale = math.radians(12) * turn, 1 + 0.1 * zoom
    cos, sin = scale * angle.cos(), scale * angle.sin()
    return _resample(images, [cos, -sin, 0.12 * right, sin, cos, 0.12 * down], "zeros")


def warp(images: Tensor, poses: Tensor) -> Tensor:
    """Each pose is a turn in radians, then two stretches, a shear and two shifts. 0 is none."""
    cos, sin = poses[:, 0].cos(), poses[:, 0].sin()
    wide, tall, shear, right, down = (poses[:, 1:] / 4).unbind(1)
    return _resample(
        images, [cos + wide, shear - sin, right, shear + sin, cos + tall, down], "border"
    )


def _resample(images: Tensor, affine: list[Tensor], beyond: str) -> Tensor:
    side = images.shape[-1]
    across = torch.linspace(1 / side - 1, 1 - 1 / side, side, device=images.device)  # pixel centres
    a = torch.stack(affine, -1).view(-1, 1, 1, 2, 3)
    # Written out, because a matrix product may run in bfloat16, which cannot address a pixel.
    grid = (a[..., 0] * across[:, None] + a[..., 2]) + a[..., 1] * across[:, None, None]
    return F.grid_sample(images, grid, padding_mode=beyond, align_corners=False)
