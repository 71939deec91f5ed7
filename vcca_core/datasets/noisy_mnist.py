"""Noisy MNIST, as section 4.1 of the paper builds it.

View 1 is a digit turned by up to 45 degrees. View 2 is another image of the same digit under
uniform noise. The identity of the digit is all that the two have in common.
"""

import gzip
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from typing import ClassVar

import numpy as np
from PIL import Image

from vcca_core.arrays import Array
from vcca_core.datasets.base import DataSet, SplitName
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.views import Digits, Images

SIDE = 28
MAX_ANGLE = 45.0

_SPLITS: dict[SplitName, tuple[str, slice]] = {
    "train": ("train", slice(0, 50_000)),
    "tune": ("train", slice(50_000, 60_000)),
    "test": ("t10k", slice(0, 10_000)),
}


class DigitPairs(Pairs):
    @property
    def labels(self) -> Array:
        return self.factors["digit"]

    @property
    def angles(self) -> Array:
        """Degrees anticlockwise."""
        return self.factors["rotation"]


class NoisyMNIST(DataSet):
    name, title, noun = "noisy-mnist", "noisy MNIST", "digit"
    views = Digits(), Images(SIDE, SIDE)
    factors = Factor("digit", "class", tuple("0123456789")), Factor("rotation", "angle")
    published_errors: ClassVar = {  # Table 1
        "raw": 0.131,
        "cca": 0.191,
        "dcca": 0.029,
        "dccae": 0.022,
        "contrastive": 0.027,
        "mvae": 0.117,
        **dict.fromkeys(("vcca", "vcca-full", "vcca-unweighted"), 0.030),
        **dict.fromkeys(("vcca-private", "vcca-private-full"), 0.024),
    }

    def split(self, name: SplitName) -> DigitPairs:
        return noisy_mnist(name)


def mnist(split: SplitName) -> tuple[Array, Array]:
    """The original images, (n, 28, 28) bytes, and their digits."""
    prefix, rows = _SPLITS[split]
    images = read_idx(f"mnist/{prefix}-images-idx3-ubyte.gz", header=16).reshape(-1, SIDE, SIDE)
    labels = read_idx(f"mnist/{prefix}-labels-idx1-ubyte.gz", header=8)
    return images[rows], labels[rows].astype(np.int64)


def noisy_mnist(split: SplitName, seed: int = 0) -> DigitPairs:
    """One split: 50,000 pairs to train on, 10,000 to tune on or 10,000 to test on."""
    images, labels = mnist(split)
    # NumPy freezes RandomState's stream, so stored maps match the data under any version.
    random = np.random.RandomState([seed, list(_SPLITS).index(split)])
    angles = random.uniform(-MAX_ANGLE, MAX_ANGLE, len(images)).astype(np.float32)
    partners = choose_partners(labels, random)

    with ThreadPoolExecutor(1) as pool:
        y = pool.submit(_under_noise, images[partners], random)
        x = rotated(images, angles)
        x /= 255
    rows = [view.clip(0, 1, out=view).reshape(len(images), -1) for view in (x, y.result())]
    return DigitPairs(tuple(rows), {"digit": labels, "rotation": angles})


def choose_partners(labels: Array, random: np.random.RandomState) -> Array:
    """A permutation that sends each row to another row of its class."""
    partners = np.empty(len(labels), np.int64)
    for label in np.unique(labels):
        ring = random.permutation(np.flatnonzero(labels == label))
        partners[ring] = np.roll(ring, 1)
    return partners


def rotated(images: Array, degrees: Array) -> Array:
    """One picture is refilled for each, as making one costs as much as turning it."""
    turned, picture = images.astype(np.float32, order="C"), Image.new("F", (SIDE, SIDE))
    for image, angle in zip(turned, degrees.tolist(), strict=True):
        picture.frombytes(image.data)
        pixels = picture.rotate(angle, Image.Resampling.BICUBIC).tobytes()
        image.data.cast("B")[:] = pixels
    return turned


def _under_noise(images: Array, random: np.random.RandomState) -> Array:
    noisy: Array = random.randint(2**16, size=images.shape, dtype=np.uint16) * np.float32(2**-16)
    noisy += images / np.float32(255)
    return noisy


@cache
def read_idx(name: str, header: int) -> Array:
    packed = (files("vcca_core.datasets") / name).read_bytes()
    return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)
