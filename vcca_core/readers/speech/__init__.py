"""From a recording of one spoken word to the spectrogram that a model expects."""

from vcca_core.arrays import Array
from vcca_core.readers.sources import Source
from vcca_core.readers.speech.spectrogram import to_spectrogram
from vcca_core.readers.speech.word import find_word

__all__ = ["read_speech", "read_word", "to_spectrogram"]


def read_speech(source: Source) -> Array:
    """(32, 32) floats in [0, 1]: the word from left to right, with its high tones at the top.

    `source` is a path, an open binary file or its bytes, of WAV, FLAC, OGG or MP3.
    A ValueError names what is wrong.
    """
    return to_spectrogram(read_word(source))


def read_word(source: Source) -> Array:
    """The samples of the word alone, at 8 kHz."""
    from vcca_core.readers.speech.sound_file import open_sound  # it loads a C library

    return find_word(open_sound(source))
