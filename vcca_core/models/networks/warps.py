"""Affine maps of images, (n, channels, height, width)."""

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
    affine = [cos + wide, shear - sin, right, shear + sin, cos + tall, down]
    return _resample(images, affine, "border")


def _resample(images: Tensor, affine: list[Tensor], beyond: str) -> Tensor:
    height, width = images.shape[-2:]
    down, across = (  # the pixels' centres
        torch.linspace(1 / size - 1, 1 - 1 / size, size, device=images.device)
        for size in (height, width)
    )
    if height != width:  # both sides run from -1 to 1, which would make a turn a shear
        affine[1], affine[3] = affine[1] * height / width, affine[3] * width / height
    a = torch.stack(affine, -1).view(-1, 1, 1, 2, 3)
    # Written out, because a matrix product may run in bfloat16, which cannot address a pixel.
    grid = (a[..., 0] * across[:, None] + a[..., 2]) + a[..., 1] * down[:, None, None]
    return F.grid_sample(images, grid, padding_mode=beyond, align_corners=False)
