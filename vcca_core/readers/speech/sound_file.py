"""Opening a sound file as one channel at 8 kHz, and writing one for a browser to play."""

import io
from fractions import Fraction

import numpy as np
import soundfile

from vcca_core.arrays import Array
from vcca_core.readers.sources import Source, read_bytes
from vcca_core.readers.speech.spectrogram import RATE

MAX_SECONDS = 30
MAX_SAMPLES = 24_000_000  # in all channels: 30 seconds of stereo at 384 kHz
RATES = range(2000, 768_001)

_BLOCK = 1 << 16  # samples
_NO_SOUND = "This is not a sound file that can be read. Use WAV, FLAC, OGG or MP3."


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise each read ends in a seek, which fails in a FLAC file of unstated length."""
        return False


def open_sound(source: Source) -> Array:
    """Samples around 0 whose largest is about 1, however loud the file was."""
    from scipy.signal import resample_poly

    channels, rate = _decode(read_bytes(source))
    if not np.isfinite(channels).all():
        raise ValueError("The sound is damaged: some of its samples are not numbers.")
    channels /= max(channels.max(), -channels.min(), np.finfo(np.float32).tiny)
    step = Fraction(RATE, rate).limit_denominator(500)  # an odd rate would need a huge filter
    samples: Array = resample_poly(_mono(channels), step.numerator, step.denominator)
    return samples


def as_wav(samples: Array) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, 0.8 * samples / np.abs(samples).max(), RATE, format="WAV")
    return buffer.getvalue()


def _decode(content: bytes) -> tuple[Array, int]:
    """(channels, samples) and their rate. The length in a header may be missing or wrong."""
    if content[4:8] == b"ftyp" or content.startswith(b"\x1a\x45\xdf\xa3"):  # as phones record
        raise ValueError("M4A, MP4 and WebM cannot be read. Save it as WAV, FLAC, OGG or MP3.")
    try:
        file = _Stream(io.BytesIO(content))
    except soundfile.SoundFileError:
        raise ValueError(_NO_SOUND) from None
    with file:
        if file.samplerate not in RATES:
            raise ValueError(
                f"The sound has {file.samplerate:,} samples a second. "
                f"Speech can be read at {RATES[0]:,} to {RATES[-1]:,}."
            )
        blocks, length = [], 0
        while len(block := _next_block(file)):
            blocks.append(block.T)
            length += len(block)
            if length > (MAX_SECONDS + 0.1) * file.samplerate:  # MP3 adds a little of its own
                raise ValueError(f"The clip is too long: the limit is {MAX_SECONDS} seconds.")
            if length * file.channels > MAX_SAMPLES:
                raise ValueError("The clip has too many samples. Save it in mono, at 48 kHz.")
        if not blocks:
            raise ValueError("The file holds no sound. It may have been cut short.")
        return np.concatenate(blocks, 1), file.samplerate


def _next_block(file: _Stream) -> Array:
    try:
        block: Array = file.read(_BLOCK // file.channels, "float32", always_2d=True)
    except soundfile.SoundFileError:
        raise ValueError("The sound is damaged or cut short. Save or send it again.") from None
    return block


def _mono(channels: Array) -> Array:
    """Their mean or, if they are wired against each other and cancel, the loudest."""
    for channel in channels:
        channel -= channel.mean(dtype=float)
    mixed, powers = channels.mean(0), np.einsum("ij,ij->i", channels, channels)
    chosen: Array = mixed if 5 * (mixed @ mixed) > powers.max() else channels[powers.argmax()]
    return chosen
