"""A word as a picture: how loud each band of tones is, from its start to its end."""

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcca_core.arrays import Array

RATE = 8000
BANDS, COLUMNS = 32, 32
LOWEST, HIGHEST = 150.0, 3700.0  # Hz, the middles of the first and the last band
WINDOW, HOP = 160, 40  # samples: 20 ms, every 5 ms
DEPTH = 55.0  # decibels from a picture's white to its black
HEADROOM = 3.0  # decibels from the loud columns to white
LOUD_COLUMNS = 5  # the level is that of the fifth loudest, which a click cannot set

_BEND = 700.0  # Hz, of the mel scale
_FFT = 256
_LEAST_REACH = 130.0  # Hz. Narrower bands would show the harmonics of a high voice.


def hertz(place: Any) -> Any:
    """The middle of the band at a place from 0 to 1 on the mel scale. For arrays or tensors."""
    return (_BEND + LOWEST) * ((_BEND + HIGHEST) / (_BEND + LOWEST)) ** place - _BEND


def band_powers(samples: Array) -> Array:
    """(frames, bands), the lowest band first. Frame n is centred on sample n * HOP."""
    brightened = np.diff(samples, prepend=samples[0]) + 0.1 * samples  # speech falls with pitch
    frames = sliding_window_view(np.pad(brightened, WINDOW // 2), WINDOW)[::HOP]
    spectra = np.fft.rfft((frames - frames.mean(1, keepdims=True)) * np.hanning(WINDOW), _FFT)
    powers: Array = (spectra.real**2 + spectra.imag**2) @ _filters()
    return powers


def decibels(powers: Array) -> Array:
    levels: Array = 10 * np.log10(np.maximum(powers, 1e-30))
    return levels


def to_spectrogram(word: Array) -> Array:
    """(BANDS, COLUMNS) in [0, 1], the highest band first. A word of any length fills the width."""
    powers = band_powers(word)
    step = len(powers) / COLUMNS
    middles = (np.arange(COLUMNS) + 0.5) * step - 0.5
    weights = (1 - np.abs(np.arange(len(powers)) - middles[:, None]) / max(step, 1)).clip(0)
    levels = decibels(weights @ powers / weights.sum(1, keepdims=True))
    white = np.sort(levels.max(1))[-LOUD_COLUMNS] + HEADROOM
    picture: Array = (1 + (levels.T[::-1] - white) / DEPTH).clip(0, 1)
    return np.ascontiguousarray(picture, np.float32)


@cache
def _filters() -> Array:
    """(tones, bands): triangles of equal area."""
    middles = hertz(np.linspace(0, 1, BANDS))
    reach = np.gradient(middles).clip(_LEAST_REACH)
    triangles = (1 - np.abs(np.fft.rfftfreq(_FFT, 1 / RATE)[:, None] - middles) / reach).clip(0)
    filters: Array = triangles / triangles.sum(0)
    return filters
