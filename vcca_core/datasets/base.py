"""What training, scoring and the pages may ask of any data set."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, Self

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.views import ViewKind

SplitName = Literal["train", "tune", "test"]
SPLITS: tuple[SplitName, ...] = ("train", "tune", "test")


class Stored(Protocol):
    """A run, as far as a data set that lives in its folder needs to know it."""

    @property
    def config(self) -> Any: ...
    @property
    def finished(self) -> bool: ...
    @property
    def identity(self) -> str: ...
    def arrays(self, name: str) -> dict[str, Array]: ...
    def json(self, name: str) -> Any: ...
    def reading(self, name: str) -> AbstractContextManager[Path]: ...


class DataSet(ABC):
    """A subclass gives its `name`, `title`, `views`, `factors` and `split`. The rest may stay."""

    name: ClassVar[str]  # in the registry, and in a run's configuration
    title: str  # ends the sentence "This model learnt from ..."
    views: Sequence[ViewKind]
    factors: Sequence[Factor] = ()  # the first is the one that a run is ranked by

    noun: ClassVar[str] = "row"
    published_errors: ClassVar[Mapping[str, float]] = {}  # by the name of our recipe
    is_private: ClassVar[bool] = False  # only the host sees its runs, which keep few of its rows
    known_to_be_related: ClassVar[bool] = True  # otherwise each run assesses that
    shown_splits: ClassVar[Sequence[SplitName]] = ("test",)  # on maps and pages
    labelled_split: ClassVar[SplitName] = "tune"  # that the live SVM takes its labels from
    probed_rows: ClassVar[int | None] = None  # of the training split at most, for a probe to learn
    scratch_files: ClassVar[Sequence[str]] = ()  # of a run, deleted when it has finished

    @classmethod
    def of(cls, run: Stored) -> Self:
        return cls()

    @abstractmethod
    def split(self, name: SplitName) -> Pairs:
        """Rows as a model takes them, in no telling order, and the same each time."""

    @property
    def identity(self) -> str:
        """The same for two data sets that give the same rows."""
        return self.name

    @property
    def notes(self) -> Sequence[str]:
        """What was decided in reading it."""
        return ()

    @property
    def shared_factors(self) -> Sequence[str] | None:
        """Those that a person has chosen to give both views. Training then follows each factor."""
        return None

    def shown(self) -> Pairs:
        return Pairs.joined([self.split(name) for name in self.shown_splits])

    def describe(self, shown: Pairs) -> dict[str, Array]:
        """What is known of the `shown` rows, for people to read. The first column names them."""
        known = {f.title: f.readable(shown.factors[f.name]) for f in self.factors}
        return {"row": np.arange(len(shown))} | known

    def recording(self, row: int) -> Array:
        """If view 1 is `Sounds`: the samples behind one of the `shown` rows, at 8 kHz."""
        raise NotImplementedError

    def whole(self) -> Pairs:
        """The splits, one after the other."""
        return Pairs.joined([self.split(name) for name in SPLITS])

    def groups(self) -> Array | None:
        """For each row of `whole` a number, the same for rows that are not independent."""
        return None

    def positions(self) -> Array:
        """Where each row of `whole` stood before the rows were split."""
        return np.arange(sum(len(self.split(name)) for name in SPLITS))

    def describe_rows(self, rows: Array) -> dict[str, Array]:
        """As `describe`, for any rows of `whole`."""
        return {"row": rows}

    def kept_arrays(self) -> dict[str, Array]:
        """What a finished run must hold among its results for `split` to go on working."""
        return {}

    def first_factor(self, kind: str) -> Factor | None:
        return next((factor for factor in self.factors if factor.kind == kind), None)
