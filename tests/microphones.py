"""What rooms, microphones and other throats do to a clean word at 8 kHz.

These work on samples, and so share nothing with the variation of spectrograms in training.
"""

import io

import numpy as np
import soundfile
from scipy import signal

RATE = 8000


def as_file(samples, rate=RATE, form="WAV", subtype=None, **options):
    if rate != RATE:
        samples = signal.resample_poly(samples, rate, RATE)
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=form, **options)
    return buffer.getvalue()


def noise(random, length, slope=1.0):
    """Of variance 1: white at a slope of 0, pink at 1 and brown at 2."""
    tones = np.fft.rfftfreq(length, 1 / RATE).clip(60)
    made = np.fft.irfft(np.fft.rfft(random.normal(size=length)) / tones ** (slope / 2), length)
    return made / made.std()


def surrounded(word, random, decibels=50):
    """With a pause on each side, and noise that much weaker than the word."""
    padded = np.pad(word, random.integers(RATE // 4, RATE, 2))
    padded += word.std() * 10 ** (-decibels / 20) * noise(random, len(padded), random.uniform(0, 2))
    return 0.5 * padded / np.abs(padded).max()


def echoing(word, random, seconds=0.6):
    """As much echo as direct sound. It falls by 60 dB in `seconds`."""
    time = np.arange(int(seconds * RATE)) / RATE
    response = random.normal(size=len(time)) * 10 ** (-3 * time / seconds) * (time > 0.004)
    response[0] = np.linalg.norm(response)
    return signal.fftconvolve(word, response)


def clicking(word, random):
    """A click at each end that is louder than the word, mains hum and a constant offset."""
    clip = surrounded(word, random, 35)
    for at in (300, len(clip) - 500):
        clip[at : at + 160] += random.uniform(-1, 1, 160) * np.exp(-np.arange(160) / 30)
    return 0.6 * clip + 0.02 * np.sin(2 * np.pi * 50 * np.arange(len(clip)) / RATE) + 0.2


def higher(word, factor):
    """Pitch and formants both raised, as by a shorter throat."""
    return signal.resample_poly(word, 100, round(100 * factor))


def tinny(word):
    return signal.sosfilt(signal.butter(3, (400, 3000), "bandpass", fs=RATE, output="sos"), word)


# Each makes a file from a word and a random generator.
CONDITIONS = {
    "quiet room": lambda w, r: as_file(surrounded(w, r)),
    "noise at 20 dB": lambda w, r: as_file(surrounded(w, r, 20)),
    "noise at 10 dB": lambda w, r: as_file(surrounded(w, r, 10)),
    "echo of 0.6 s": lambda w, r: as_file(surrounded(echoing(w, r), r, 35)),
    "clicks, hum and offset": lambda w, r: as_file(clicking(w, r)),
    "thin microphone": lambda w, r: as_file(surrounded(tinny(w), r, 35)),
    "overdriven": lambda w, r: as_file((12 * surrounded(w, r)).clip(-1, 1)),
    "very quiet": lambda w, r: as_file(0.004 * surrounded(w, r)),
    "MP3 at 16 kHz": lambda w, r: as_file(surrounded(w, r), 16_000, "MP3", compression_level=0.9),
    "voice 20% higher": lambda w, r: as_file(surrounded(higher(w, 1.2), r, 35)),
}
