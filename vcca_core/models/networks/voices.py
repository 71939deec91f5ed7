"""A spoken word's spectrogram as another voice, room and microphone would have made it.

The steps follow the sound, from the throat to the reader's trimming. Each row gets its own random
amounts, and nothing waits for the device, so a CUDA graph can hold it all.
"""

import math
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from vcca_core.readers.speech.spectrogram import DEPTH, HEADROOM, LOUD_COLUMNS, hertz

_BEFORE, _AFTER = 8, 16  # columns of room for noise and echoes around the word


@torch.no_grad()
def other_voices(pictures: Tensor, strength: float = 1.0) -> Tensor:
    """(n, 1, bands, columns) in [0, 1], as `read_speech` gives them."""
    with torch.autocast(pictures.device.type, enabled=False):
        levels = DEPTH * (pictures[:, 0].float().flip(1) - 1)  # decibels, the lowest band first
        # With every change at its widest, too many words would be past recognising.
        amount = strength * _uniform(levels, 0.3, 1)
        levels = _articulation(_throat(levels, strength, amount), amount)
        core = F.pad(_below_peak(_power(levels)) < 14, (_BEFORE, _AFTER))
        levels = _microphone(_pitch(levels), amount)
        word = _room(F.pad(_power(levels), (_BEFORE, _AFTER)), amount)
        noise = _noise(word, amount)
        heard = _overdriven(word + noise + _strays(word, amount), amount)
        levels = _trimmed(heard, _audible(word, noise) | core, pictures.shape[-1])
        levels = levels + _uniform(levels, 0, 1.5) * torch.randn_like(levels)
        white = levels.amax(1).topk(LOUD_COLUMNS).values[:, -1, None, None] + HEADROOM
        depth = DEPTH * (1 + amount * _uniform(levels, -0.15, 0.15))
        varied = _masked((1 + (levels - white) / depth).clamp(0, 1), amount)
        return varied.flip(1)[:, None]


def _throat(levels: Tensor, strength: float, amount: Tensor) -> Tensor:
    """A longer or shorter one, whose formants each stray a little, and an uneven pace."""
    tones = _tones(levels.shape[1], levels.device)
    # The recordings are all of men. A woman's formants are about 17% higher, and a child's 35%.
    shorter = _sometimes(levels, 0.5) * _uniform(levels, 0.05, 0.25)
    scale = torch.exp(strength * (_uniform(levels, -0.1, 0.1) + shorter))
    # The mel scale is a logarithm with an offset, which three of its points fix.
    low, middle, high = hertz(0.0), hertz(0.5), hertz(1.0)
    ratio = (high - middle) / (middle - low)
    source = (1 + (tones / scale - low) * (ratio - 1) / (middle - low)).log()
    source = source / (2 * math.log(ratio))
    source = source + amount * (0.025 * _smooth(levels, 5, 1) + 0.015 * _smooth(levels, 4, 3))
    pace = torch.exp(0.45 * amount * _smooth(levels, 1, 6)).cumsum(2)
    columns = (pace - pace[..., :1]) / (pace[..., -1:] - pace[..., :1])
    return _sampled(levels, source, columns)


def _articulation(levels: Tensor, amount: Tensor) -> Tensor:
    """Sharper or duller formants, and consonants that are louder or softer against the vowel."""
    outline = F.avg_pool2d(levels, (9, 1), 1, (4, 0), count_include_pad=False)
    levels = levels + (levels - outline) * amount * _uniform(levels, -0.35, 0.6)
    levels = levels + _below_peak(_power(levels)) * amount * _uniform(levels, -0.5, 0.35)
    return levels + amount * (3.5 * _smooth(levels, 4, 4) + 2.5 * _smooth(levels, 1, 5))


def _pitch(levels: Tensor) -> Tensor:
    """The stripes of a high voice's harmonics, and nothing below the first of them."""
    tones = _tones(levels.shape[1], levels.device)
    pitch = torch.exp(_uniform(levels, math.log(90), math.log(340)) + 0.12 * _smooth(levels, 1, 3))
    blur = (0.032 * tones + 20).clamp(min=58)  # of a band, in Hz
    contrast = 2 * torch.exp(-2 * (math.pi * blur / pitch) ** 2)
    stripes = (1 + contrast * torch.cos(2 * math.pi * tones / pitch)).clamp(min=0.1)
    gain = _decibels(stripes) - 40 * (1 - tones / pitch).clamp(min=0)
    low = levels[:, : levels.shape[1] // 3].amax(1, keepdim=True)
    voiced = torch.sigmoid((low - low.amax(2, keepdim=True) + 22) / 3)
    return levels + _sometimes(levels, 0.7) * voiced * gain


def _microphone(levels: Tensor, amount: Tensor) -> Tensor:
    """An uneven, tilted response, which often lacks the lowest or the highest tones."""
    bands, tones = _places(levels, 1), _tones(levels.shape[1], levels.device)
    response = 4.5 * _smooth(levels, 5, 1) + 2 * _smooth(levels, 14, 1)
    response = response + (bands - 0.5) * _uniform(levels, -24, 18)
    cut = _decibels(1 + (_uniform(levels, 100, 500) / tones) ** 6) * _sometimes(levels, 0.35)
    cut = cut + _decibels(1 + (tones / _uniform(levels, 2600, 3800)) ** 30) * _sometimes(cut, 0.3)
    return levels + amount * (response - cut)


def _room(powers: Tensor, amount: Tensor) -> Tensor:
    """An echo that fades by 0.8 to 6 dB a column: reverberation times of about 1 s to 0.15 s."""
    steps = torch.arange(powers.shape[2], device=powers.device)
    delay = steps - steps[:, None]
    tail = _power(-torch.exp(_uniform(powers, -0.2, 1.8)) * delay.clamp(min=0)) * (delay > 0)
    echo = powers @ (tail / tail[:, :1].sum(2, keepdim=True))
    level = _uniform(powers, -15, 4) + 3 * _smooth(powers, 6, 1) + 2.5 * _smooth(powers, 14, 20)
    return powers + amount * _sometimes(powers, 0.4) * echo * _power(level)


def _noise(word: Tensor, amount: Tensor) -> Tensor:
    """Steady, of any colour, from barely there to nearly as loud as the word's soft parts."""
    colour = (_places(word, 1) - 0.5) * _uniform(word, -20, 30) + 3 * _smooth(word, 6, 1)
    level = _uniform(word, -55, -10) + colour + 1.8 * _smooth(word, 16, 28)
    return amount * word.mean(1, keepdim=True).amax(2, keepdim=True) * _power(level)


def _strays(word: Tensor, amount: Tensor) -> Tensor:
    """Someone else's voice in the background, and a click or a breath anywhere."""
    peak = word.amax((1, 2), keepdim=True)
    other = (word / peak).roll(1, 0).flip(2) * _power(_uniform(word, -40, -18))
    distance = (_places(word, 2) - _uniform(word, 0, 1)) / _uniform(word, 0.008, 0.05)
    burst = _power(_uniform(word, -45, -15) + 5 * _smooth(word, 5, 1)) * torch.exp(-(distance**2))
    return amount * peak * (_sometimes(word, 0.2) * other + _sometimes(word, 0.3) * burst)


def _overdriven(powers: Tensor, amount: Tensor) -> Tensor:
    """In decibels. Too much gain flattens the loud columns, and fills their valleys with buzz."""
    over = (_uniform(powers, 4, 22) - _below_peak(powers)).clamp(min=0)
    over = over * amount * _sometimes(powers, 0.25)
    colour = (_places(powers, 1) - 0.5) * _uniform(powers, -15, 15) + 3 * _smooth(powers, 10, 4)
    buzz = _power(_uniform(powers, -14, 0) + colour) * (1 - _power(-over / 2)) ** 2
    return _decibels(powers + buzz * powers.mean(1, keepdim=True)) - 0.8 * over


def _audible(word: Tensor, noise: Tensor) -> Tensor:
    """The columns that the reader would keep: noise or a gate hides a word's soft ends."""
    above_noise = (word / noise.clamp(min=1e-12)).mean(1, keepdim=True) > 1.5
    return above_noise & (_below_peak(word) < _uniform(word, 28, 48) - 18 * _sometimes(word, 0.2))


def _trimmed(heard: Tensor, inside: Tensor, width: int) -> Tensor:
    """From the first column `inside` to the last, give or take."""
    places = _places(heard, 2)
    first = (places + ~inside).amin(2, keepdim=True)
    last = (places * inside).amax(2, keepdim=True)
    length = last - first
    first = first - length * (_uniform(heard, -0.04, 0.14) + 0.15 * _sometimes(heard, 0.15))
    last = last + length * (_uniform(heard, -0.08, 0.14) + 0.25 * _sometimes(heard, 0.15))
    columns = first + (last - first) * _line(width, heard.device)
    return _sampled(heard, _places(heard, 1), columns)


def _masked(pictures: Tensor, amount: Tensor) -> Tensor:
    """A few bands and a few columns say nothing (SpecAugment; Park et al., 2019)."""
    for axis in (1, 2):
        distance = (_places(pictures, axis) - _uniform(pictures, 0, 1)).abs()
        hidden = distance < amount * _uniform(pictures, -0.07, 0.07)
        pictures = torch.where(hidden, pictures.mean(3 - axis, keepdim=True), pictures)
    return pictures


def _below_peak(powers: Tensor) -> Tensor:
    """In decibels, for each column."""
    loudness = _decibels(powers.sum(1, keepdim=True))
    return loudness.amax(2, keepdim=True) - loudness


def _sampled(levels: Tensor, bands: Tensor, columns: Tensor) -> Tensor:
    """At those places, each from 0 to 1."""
    grid = 2 * torch.stack(torch.broadcast_tensors(columns, bands), -1) - 1
    return F.grid_sample(levels[:, None], grid, padding_mode="border", align_corners=True)[:, 0]


def _places(like: Tensor, axis: int) -> Tensor:
    """From 0 to 1 along the bands (axis 1) or the columns (axis 2)."""
    return _line(like.shape[axis], like.device).view((1, -1, 1) if axis == 1 else (1, 1, -1))


def _smooth(like: Tensor, bands: int, columns: int) -> Tensor:
    """A random field through that many standard normal knots. With one, it is flat that way."""
    field = like.new_empty(len(like), bands, columns).normal_()
    if columns > 1:
        field = field @ _between_knots(columns, like.shape[2], like.device)
    if bands > 1:
        field = _between_knots(bands, like.shape[1], like.device).T @ field
    return field


@cache
def _line(length: int, device: torch.device) -> Tensor:
    return torch.linspace(0, 1, length, device=device)


@cache
def _tones(bands: int, device: torch.device) -> Tensor:
    """(1, bands, 1), in Hz."""
    return torch.as_tensor(hertz(torch.linspace(0, 1, bands)), device=device).view(1, -1, 1)


@cache
def _between_knots(knots: int, length: int, device: torch.device) -> Tensor:
    """(knots, length): the weights of linear interpolation."""
    distance = _line(knots, device)[:, None] - _line(length, device)
    return (1 - (knots - 1) * distance.abs()).clamp(min=0)


def _uniform(like: Tensor, low: float, high: float) -> Tensor:
    return like.new_empty(len(like), 1, 1).uniform_(low, high)


def _sometimes(like: Tensor, share: float) -> Tensor:
    return (_uniform(like, 0, 1) < share).float()


def _power(levels: Tensor) -> Tensor:
    return torch.exp(levels.clamp(min=-150) * (math.log(10) / 10))


def _decibels(powers: Tensor) -> Tensor:
    return 10 * powers.clamp(min=1e-12).log10()
