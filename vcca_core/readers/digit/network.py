"""The ink finder: a small U-Net that looks at one square window of a picture.

`python -m tools.ink_finder.train` makes its weights.
"""

from functools import cache
from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

WEIGHTS = Path(__file__).with_name("ink_finder.safetensors")
WINDOW = 64  # pixels a side
# What a window holds. Classes 0 to 9 are the digits: telling them apart teaches the network which
# strokes are flourishes. The reader only ever uses their sum, so it passes on no opinion.
NOTHING, SEVERAL = 10, 11
_WIDTHS = (32, 48, 64, 96)


class InkFinder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(_layer(before, after, stride=2), _layer(after, after))
            for before, after in pairwise((8, *_WIDTHS))
        )
        steps = list(pairwise(reversed(_WIDTHS)))
        self.narrow = nn.ModuleList(nn.Conv2d(before, after, 1) for before, after in steps)
        self.up = nn.ModuleList(_layer(after, after) for _, after in steps)
        self.maps = nn.Sequential(nn.Conv2d(_WIDTHS[0], 2 * 4, 3, padding=1), nn.PixelShuffle(2))
        self.overall = nn.Linear(_WIDTHS[-1], _WIDTHS[-1])
        self.contents = nn.Linear(_WIDTHS[-1], SEVERAL + 1)

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of two maps, (n, 2, 64, 64), and of what each window holds, (n, 12).

        `windows` is (n, 64, 64, 4) bytes of RGBA, clear outside the picture. The first map is all
        of the digits' ink. The second leaves out the flourishes that MNIST's digits lack.
        """
        x, skips = _contrasts(windows), []
        for layer in self.down:
            x = layer(x)
            skips.append(x)
        summary = skips.pop().mean((2, 3))
        x = x + self.overall(summary)[..., None, None]
        for narrow, layer in zip(self.narrow, self.up, strict=True):
            x = layer(functional.interpolate(narrow(x), scale_factor=2) + skips.pop())
        return self.maps(x), self.contents(summary)


@cache
def trained() -> InkFinder:
    """Threads may share it, as nothing in it changes."""
    with torch.device("meta"):  # random starting weights would move the caller's seed on
        network = InkFinder()
    network.load_state_dict(load_file(WEIGHTS), assign=True)
    return network.float().eval().requires_grad_(False)


def _layer(before: int, after: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, 3, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


def _contrasts(windows: Tensor) -> Tensor:
    """Colours against the window's mean and against their surroundings, each at unit strength.

    Faint pencil and black marker then look alike, and a shadow does not drown a thin line.
    """
    pixels = windows.permute(0, 3, 1, 2).contiguous().float() / 255
    inside = pixels[:, 3:]
    pixels = torch.cat([pixels[:, :3] * inside, inside], 1)
    area = inside.sum((2, 3), keepdim=True).clamp(min=1)
    nearby = functional.interpolate(
        functional.avg_pool2d(pixels, 4), scale_factor=4, mode="bilinear"
    )
    channels = [inside]
    for sums in (pixels.mean((2, 3), keepdim=True), nearby):
        contrast = pixels[:, :3] - inside * (sums[:, :3] / sums[:, 3:].clamp(min=1e-6))
        strength = (contrast.square().sum((1, 2, 3), keepdim=True) / (3 * area)).sqrt() + 1e-3
        channels.append(4 * contrast / (contrast.abs() + 3 * strength))
    channels.append(inside * (strength.log() / 2 + 2))
    return torch.cat(channels, 1).contiguous(memory_format=torch.channels_last)
