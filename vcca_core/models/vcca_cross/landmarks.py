"""Moving z to where a decoder has learnt to draw.

A z that lies between two clusters would be drawn as a blend of two things. Mean shift on the
sphere takes it to the nearest peak in the density of some training rows' z, and needs no labels.
"""

import torch.nn.functional as F
from torch import Tensor

from vcca_core.models.vcca_cross.parts import on_sphere

CONCENTRATION, STEPS = 20.0, 5


def settled(z: Tensor, landmarks: Tensor) -> Tensor:
    directions = F.normalize(landmarks, dim=-1)
    for _ in range(STEPS):
        z = (CONCENTRATION * F.normalize(z, dim=-1) @ directions.T).softmax(-1) @ directions
    return on_sphere(z)
