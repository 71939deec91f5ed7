"""The Lab's experiments on the pictures that ship with it."""

from functools import cached_property
from typing import Self

import numpy as np

from vcca_core.datasets.base import SPLITS, DataSet, SplitName, Stored
from vcca_core.datasets.factors import Factor, Kind
from vcca_core.datasets.lab.experiment import FACTORS, Experiment, FactorName
from vcca_core.datasets.lab.pairing import make_pairs
from vcca_core.datasets.lab.sources import CLASSES, Source, shipped_source
from vcca_core.datasets.noisy_mnist import SIDE
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.views import Images
from vcca_core.settings import checked

PAIRS: dict[SplitName, int] = {"train": 20_000, "tune": 2000, "test": 2000}
NEIGHBOURS = 20  # which also find a factor that a linear probe would miss
_KINDS: dict[FactorName, Kind] = {"class": "class", "tilt": "angle", "hue": "angle"}


class Lab(DataSet):
    name, noun = "lab", "picture"
    probed_rows = 10_000
    experiment: Experiment

    def __init__(self, experiment: Experiment | None = None) -> None:
        self.experiment = experiment or Experiment()

    @classmethod
    def of(cls, run: Stored) -> Self:
        with run.reading("config.json"):
            return cls(checked(Experiment, run.config.data["experiment"]))

    @property
    def title(self) -> str:  # type: ignore[override]
        return " with ".join(filter(None, (self.subject, self.experiment.description)))

    @property
    def subject(self) -> str:
        return "Fashion-MNIST" if self.experiment.pictures == "fashion" else "digits"

    @property
    def identity(self) -> str:
        return f"{self.name} {self.experiment.model_dump_json()}"

    @property
    def classes(self) -> tuple[str, ...]:
        return CLASSES[self.experiment.pictures]

    @cached_property
    def views(self) -> tuple[Images, Images]:  # type: ignore[override]
        channels, height, width = self.shape
        view = Images(height, width, 3 if "hue" in self.experiment.factors else channels)
        return view, view

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of a picture before it is drawn."""
        return 1, SIDE, SIDE

    @cached_property
    def factors(self) -> list[Factor]:  # type: ignore[override]
        return [
            Factor(name, "class", self.classes)
            if name == "class"
            else Factor(name, _KINDS.get(name, "number"), neighbours=NEIGHBOURS)
            for name in self.experiment.factors
        ]

    @property
    def shared_factors(self) -> tuple[str, ...]:
        return self.experiment.in_common

    @property
    def tested_pictures(self) -> int:
        return PAIRS["test"]

    def source(self, name: SplitName) -> Source:
        return shipped_source(self.experiment.pictures, name)

    def count(self, name: SplitName) -> int:
        return PAIRS[name]

    def split(self, name: SplitName) -> Pairs:
        return make_pairs(self.source(name), self.experiment, name, self.count(name))

    def examples(self, count: int) -> Pairs:
        """A few pairs, of as many classes as there are, made at once."""
        pairs = make_pairs(self.source("tune"), self.experiment, "tune", 6 * count)
        classes = pairs.factors.get("class", np.zeros(len(pairs), int))
        repeats = np.tril(classes[:, None] == classes).sum(1)
        return pairs[np.argsort(repeats, kind="stable")[:count]]


def make_views(
    pictures: str = "digits",
    shared: str | tuple[str, ...] | list[str] | set[str] = ("class",),
    *,
    split: SplitName = "train",
    noise: float | tuple[float, float] = 0.0,
    mismatch: float = 0.0,
    random_state: int = 0,
) -> Pairs:
    """Pairs of colour pictures that have in common only what is `shared`.

    Args:
        pictures: "digits" or "fashion".
        shared: Any of "class", "tilt", "size", "weight" and "hue". The rest are private.
        split: "train" has 20,000 pairs. "tune" and "test" have 2,000 each, of other pictures.
        noise: The most that is added to a pixel, from 0 to 1: of view 2, or of each view.
        mismatch: The share of the pairs whose view 2 is unrelated.
        random_state: Seed of the pairing and of the factors.

    Returns:
        `x` and `y`, (n, 3 * 28 * 28) in [0, 1] with channels first, and the `factors` of view 1:
        class, tilt in degrees, size, weight from 0 to 1, and hue in turns.
    """
    for what, value, known in (("pictures", pictures, CLASSES), ("split", split, SPLITS)):
        if value not in known:
            raise ValueError(f"{what} must be one of {', '.join(known)}, not {value!r}.")
    names = (shared,) if isinstance(shared, str) else tuple(shared)
    if unknown := [name for name in names if name not in FACTORS]:
        raise ValueError(f"There is no factor {unknown[0]!r}. There are: {', '.join(FACTORS)}.")
    chosen = {"pictures": pictures, "shared": names, "mismatch": mismatch, "seed": random_state}
    chosen["noise"] = (0, noise) if isinstance(noise, int | float) else noise
    pairs = Lab(checked(Experiment, chosen)).split(split)
    return Pairs(pairs.views, pairs.factors | {"hue": pairs.factors["hue"] / 360})
