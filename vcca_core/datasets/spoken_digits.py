"""Spoken digits paired with written ones.

View 1 is a recording from the Free Spoken Digit Dataset. View 2 is an MNIST image of the same
digit. The labels only make the pairs, and the identity of the digit is all that the two share.
"""

import csv
import io
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets.base import SPLITS, DataSet, SplitName
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.views import Digits, Sounds

SPEAKERS = ("george", "jackson", "lucas", "nicolas", "theo", "yweweler")
# Of each speaker and digit. Those to test on are the ones that FSDD sets aside for it.
TAKES: dict[SplitName, range] = {"train": range(10, 50), "tune": range(5, 10), "test": range(5)}
GAP = 256  # samples between two stored recordings, so that the codec smears neither into the other
# A recording with a single image could be matched by heart, and 2,400 images teach few styles.
TRAINING_PARTNERS = 10


class Words(NamedTuple):
    samples: list[Array]
    spectrograms: Array  # (n, pixels)
    digits: Array
    speakers: Array


class SpokenDigits(DataSet):
    name, title, noun = "spoken-digits", "digits that six men said, and written ones", "recording"
    shown_splits = "tune", "test"  # t-SNE draws a class of only 30 rows as one spot
    views = Sounds(), Digits()
    factors = Factor("digit", "class", tuple("0123456789")), Factor("speaker", "class", SPEAKERS)

    def split(self, name: SplitName) -> Pairs:
        spoken, (images, labels) = words(name), mnist(name)
        rows = _order(name)
        digits, partners = spoken.digits[rows], np.empty_like(rows)
        for digit in range(10):
            partners[digits == digit] = np.flatnonzero(labels == digit)[: len(rows) // 10]
        written = images[partners].reshape(len(rows), -1) / np.float32(255)
        factors = {"digit": digits, "speaker": spoken.speakers[rows]}
        return Pairs((spoken.spectrograms[rows], written), factors)

    def recording(self, row: int) -> Array:
        shown: list[Array] = [words(s).samples[n] for s in self.shown_splits for n in _order(s)]
        return shown[row]


@cache
def words(split: SplitName) -> Words:
    """A split's recordings, trimmed and pictured just as a visitor's is."""
    import soundfile

    from vcca_core.readers.speech.spectrogram import to_spectrogram
    from vcca_core.readers.speech.word import find_word

    folder = files("vcca_core.datasets") / "fsdd"
    listed = list(csv.DictReader((folder / f"{split}.csv").read_text().splitlines()))
    joined, _ = soundfile.read(io.BytesIO((folder / f"{split}.ogg").read_bytes()), dtype="float32")
    ends = np.cumsum([int(entry["samples"]) + GAP for entry in listed])
    samples = [find_word(part[:-GAP]) for part in np.split(joined, ends)[:-1]]
    return Words(
        samples,
        np.stack([to_spectrogram(word).ravel() for word in samples]),
        np.array([int(entry["digit"]) for entry in listed]),
        np.array([SPEAKERS.index(entry["speaker"]) for entry in listed]),
    )


def _order(split: SplitName) -> Array:
    """The recording in each row."""
    count, repeats = 10 * len(SPEAKERS) * len(TAKES[split]), TRAINING_PARTNERS
    random = np.random.RandomState(SPLITS.index(split))  # NumPy freezes this one's stream
    return np.concatenate(
        [random.permutation(count) for _ in range(repeats if split == "train" else 1)]
    )
