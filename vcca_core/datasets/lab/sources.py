"""The pictures that the Lab's pairs are made of. No picture is in two splits."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets.base import SplitName
from vcca_core.datasets.noisy_mnist import SIDE, mnist, read_idx

CLASSES = {
    "digits": tuple("0123456789"),
    "fashion": (
        *("T-shirt", "trouser", "pullover", "dress", "coat"),
        *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
    ),
}
_FASHION_ROWS = {"train": slice(7000), "tune": slice(7000, 8500), "test": slice(8500, None)}


@dataclass(frozen=True)
class Source:
    """The pictures of one split: (n, channels, height, width) bytes."""

    pictures: Array
    labels: Array  # places among the classes
    partners: Array | None = None  # view 2 of each, where the pictures came in pairs
    handwriting: bool = False
    scale: float = 1.0  # less for what fills its frame, and would be cut off when it is turned


def shipped_source(name: str, split: SplitName) -> Source:
    if name == "fashion":
        pictures, labels = (values[_FASHION_ROWS[split]] for values in _test_file(name))
        return Source(pictures[:, None], labels, scale=0.8)
    if split == "train":
        pictures, labels = mnist("train")
    else:  # the halves of MNIST's test file have different writers, so they are dealt in turn
        pictures, labels = (values[int(split == "tune") :: 2] for values in _test_file(name))
    return Source(pictures[:, None], labels, handwriting=True)


@cache
def _test_file(name: str) -> tuple[Array, Array]:
    if name == "digits":
        return mnist("test")
    pictures = read_idx("fashion/t10k-images-idx3-ubyte.gz", header=16).reshape(-1, SIDE, SIDE)
    return pictures, read_idx("fashion/t10k-labels-idx1-ubyte.gz", header=8).astype(np.int64)
