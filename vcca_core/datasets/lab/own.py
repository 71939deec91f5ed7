"""The Lab's experiments on a person's own pictures, which live in the folder of their run.

Pictures are stored in the order train, tune, test. A finished run keeps only the held-out ones.
"""

import math
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from vcca_core.arrays import VIEWS, Array
from vcca_core.datasets.base import SPLITS, SplitName, Stored
from vcca_core.datasets.lab.dataset import PAIRS, Lab
from vcca_core.datasets.lab.experiment import Experiment
from vcca_core.datasets.lab.sources import Source
from vcca_core.datasets.splits import held_out_count
from vcca_core.datasets.tables import DATA, RESULTS
from vcca_core.readers.pictures.collection import Collection
from vcca_core.settings import Settings, checked

Size = Annotated[int, Field(ge=1)]
_VALUES = PAIRS["train"] * 3 * 28 * 28  # in a view of the training pairs, as many as for digits


class Origin(Settings):
    title: str
    classes: tuple[str, ...]
    shape: tuple[Size, Size, Size]
    sizes: tuple[Size, Size, Size]  # of the splits
    paired: bool  # by name
    notes: tuple[str, ...]


class OwnPictures(Lab):
    name, is_private, scratch_files = "pictures", True, (DATA,)

    origin: Origin
    run: Stored | None = None

    @classmethod
    def of(cls, run: Stored) -> Self:
        dataset = super().of(run)
        with run.reading("config.json"):
            dataset.run, dataset.origin = run, checked(Origin, run.config.data["origin"])
        return dataset

    @classmethod
    def from_collection(cls, collection: Collection, experiment: Experiment) -> Self:
        paired = len(collection.views) == 2
        if "class" in experiment.factors and not collection.classes:
            raise ValueError("These pictures lie in no class folders, so they have no class.")
        if paired and ("class" in experiment.factors) != ("class" in experiment.shared):
            raise ValueError("Pictures that are paired by name share their class.")
        dataset, parts = cls(experiment), _split(collection.labels, experiment.seed)
        dataset.origin = Origin(
            title=collection.title,
            classes=collection.classes,
            shape=collection.views[0].shape[1:],
            sizes=(len(parts[0]), len(parts[1]), len(parts[2])),
            paired=paired,
            notes=collection.notes,
        )
        named = dict(zip(VIEWS, collection.views, strict=False)) | {"labels": collection.labels}
        dataset.arrays = {name: values[np.concatenate(parts)] for name, values in named.items()}
        return dataset

    @property
    def subject(self) -> str:
        return self.origin.title

    @property
    def identity(self) -> str:
        return self.run.identity if self.run else f"{super().identity} {id(self)}"

    @property
    def notes(self) -> tuple[str, ...]:
        return self.origin.notes

    @property
    def classes(self) -> tuple[str, ...]:
        return self.origin.classes

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.origin.shape

    @property
    def tested_pictures(self) -> int:
        return self.origin.sizes[2]

    @cached_property
    def arrays(self) -> dict[str, Array]:
        assert self.run
        with self.run.reading(name := RESULTS if self.run.finished else DATA):
            stored = self.run.arrays(name)
            return {key: stored[key] for key in ("labels", *VIEWS[: 1 + self.origin.paired])}

    def kept_arrays(self) -> dict[str, Array]:
        held_out = sum(self.origin.sizes[1:])
        return {name: values[-held_out:] for name, values in self.arrays.items()}

    def source(self, name: SplitName) -> Source:
        sizes = self.origin.sizes[SPLITS.index(name) :]
        if (start := len(self.arrays["labels"]) - sum(sizes)) < 0:
            raise ValueError("A finished run keeps none of the pictures that it was trained on.")
        part = {key: values[start : start + sizes[0]] for key, values in self.arrays.items()}
        return Source(part["x"], part["labels"], part.get("y"))

    def count(self, name: SplitName) -> int:
        """A picture is used again wherever that gives a new pair."""
        pictures, experiment = self.origin.sizes[SPLITS.index(name)], self.experiment
        if set(experiment.factors) <= {"class"} and (self.origin.paired or name != "train"):
            return pictures
        affordable = PAIRS[name] * _VALUES // PAIRS["train"] // (3 * math.prod(self.shape[1:]))
        return max(pictures, min(affordable, PAIRS[name], 50 * pictures))


def _split(labels: Array, seed: int) -> list[Array]:
    """Each class gives some pictures to each split."""
    random, parts = np.random.RandomState(seed), []
    for label in np.unique(labels):
        rows = random.permutation(np.flatnonzero(labels == label))
        held = held_out_count(len(rows))
        parts.append((rows[2 * held :], rows[:held], rows[held : 2 * held]))
    return [np.concatenate(rows) for rows in zip(*parts, strict=True)]
