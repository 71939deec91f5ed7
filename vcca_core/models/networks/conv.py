"""The convolutional encoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vcca_core.models.networks.mlp import MLP
from vcca_core.models.settings import ImageShape


class ConvNet(nn.Module):
    """Batch-normalised convolutions, each given as (channels, stride), and a dense head."""

    def __init__(
        self,
        image: ImageShape | int,
        convolutions: Sequence[tuple[int, int]],
        outputs: int,
        head: int = 256,
        pool_columns: bool = False,
    ) -> None:
        """A number for `image` is the side of a grey square.

        With `pool_columns` the head gets each row's mean: what was found, but not how far across.
        """
        super().__init__()
        self.pool_columns = pool_columns
        layers: list[nn.Module] = []
        before, height, width = (1, image, image) if isinstance(image, int) else image
        for channels, stride in convolutions:
            kernel = 3 if layers else 5
            layers += [
                nn.Conv2d(before, channels, kernel, stride, kernel // 2, bias=False),
                nn.BatchNorm2d(channels),
                nn.ReLU(inplace=True),
            ]
            before, height, width = channels, -(-height // stride), -(-width // stride)
        self.features = nn.Sequential(*layers)
        self.features.to(memory_format=torch.channels_last)
        self.head = nn.Sequential(
            MLP([before * height * (1 if pool_columns else width), head]),
            nn.BatchNorm1d(head),
            nn.ReLU(),
            MLP([head, outputs]),
        )

    def forward(self, images: Tensor) -> Tensor:  # (n, channels, height, width)
        features = self.features(images)
        if features.requires_grad and features.is_contiguous():
            features.register_hook(Tensor.contiguous)  # channels first, as `Hardware.place` asks
        if self.pool_columns:
            features = features.mean(3, keepdim=True)
        outputs: Tensor = self.head(features.permute(0, 2, 3, 1).flatten(1))
        return outputs.to(images.dtype)
