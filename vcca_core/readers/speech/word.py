"""Finding the word in a recording, among silence, steady noise and clicks."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcca_core.arrays import Array
from vcca_core.readers.speech.spectrogram import BANDS, HOP, RATE, band_powers, decibels

_FRAME = HOP / RATE  # seconds
_SHORTEST, _USUAL, _LONGEST = 0.06, 1.5, 3.0  # seconds of a word
_CLICK = 0.03  # seconds; what is shorter starts no word and lengthens none
_PAUSE = 0.15  # seconds of quiet within a word, as before the end of "six"
_MARGIN = 0.02  # seconds kept on each side
_GROUPS = 8  # of bands. Noise wavers less in a wide one.
_DEPTHS = (38, 30, 22, 14)  # decibels below its peak to which a word is followed
_ABOVE_NOISE, _STANDS_OUT = 4.0, 5.5  # decibels over the noise: all of a word, and its peak

_SILENT = "The recording is silent. Check the microphone, and say a digit."
_NO_WORD = "No word stands out from the silence or noise. Say a digit, closer to the microphone."


def find_word(samples: Array) -> Array:
    """The strongest stretch of sound that rises above the noise. A ValueError if there is none."""
    if np.ptp(samples) < 1e-6:
        raise ValueError(_SILENT)
    if len(samples) < _SHORTEST * RATE:
        raise ValueError("The recording is too short to hold a word.")
    powers = band_powers(samples).reshape(-1, _GROUPS, BANDS // _GROUPS).mean(2)
    powers = np.median(_around(powers, _CLICK), -1)
    heard = powers.sum(1) >= 1e-5 * powers.sum(1).max()  # a microphone may come on late
    noise = np.quantile(powers[heard], 0.15, axis=0).clip(max(1e-7 * powers.max(), 1e-20))
    excess = decibels(_around((powers / noise).clip(1), _CLICK / 3).mean((1, 2)))
    sounding, levels = excess > _ABOVE_NOISE, decibels((powers - noise).clip(0).sum(1))
    start, end = _strongest(sounding, levels, 0)
    if (end - start) * _FRAME < _CLICK or excess[start:end].max() < _STANDS_OUT:
        raise ValueError(_NO_WORD)
    if (heard & ~sounding).sum() * _FRAME < _PAUSE:  # the "noise" was the ends of a bare word
        sounding, levels = heard, decibels(powers.sum(1))

    peak = levels[start:end].max()
    for depth in _DEPTHS:  # voices in the background or a long echo call for a smaller one
        start, end = _strongest(sounding & (levels > peak - depth), levels, _PAUSE)
        if (end - start) * _FRAME <= _USUAL:
            break
    if (seconds := (end - start) * _FRAME) > _LONGEST:
        raise ValueError(f"The sound goes on for {seconds:.0f} seconds. Say one digit alone.")
    if seconds < _SHORTEST:
        raise ValueError(_NO_WORD)
    margin = round(_MARGIN * RATE)
    return samples[max(0, start * HOP - margin) : end * HOP + margin].copy()


def _around(values: Array, seconds: float) -> Array:
    """Each frame's neighbours to that distance, along a new last axis."""
    reach = round(seconds / _FRAME)
    padded = np.pad(values, ((reach, reach), (0, 0)), "symmetric")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)


def _strongest(sounding: Array, levels: Array, pause: float) -> tuple[int, int]:
    """The first frame of a run and the one after its last. A run goes on over a `pause`."""
    frames = np.flatnonzero(sounding)
    if not len(frames):
        return 0, 0
    runs = np.split(frames, 1 + np.flatnonzero(np.diff(frames) > 1 + pause / _FRAME))
    # The ear's loudness, by which a long word outweighs a louder knock.
    run = max(runs, key=lambda run: np.exp2(levels[run] / 10).sum())
    return int(run[0]), int(run[-1]) + 1
