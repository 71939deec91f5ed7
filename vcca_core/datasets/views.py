"""The kinds of view. Each can show a row, and read a new one from a person's file."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from vcca_core.arrays import Array, Matrix, View, dense
from vcca_core.datasets.scaling import Scaling
from vcca_core.readers.tables.layout import Layout

if TYPE_CHECKING:
    from vcca_core.readers.tables.files import TableFile
    from vcca_core.readers.tables.new_rows import NewRows


class ViewKind(ABC):
    """A model sees any view as rows of numbers, which `scaling` has brought to its range."""

    scaling: Scaling

    @abstractmethod
    def show(self, rows: Array) -> Array:
        """Rows of a model's numbers as people know them."""

    @abstractmethod
    def read(self, file: Any) -> Matrix:
        """The rows in a file, as a model takes them. A ValueError names what is wrong."""

    @abstractmethod
    def measures(self) -> list[str]:
        """The names of the numbers that can be told of a row, to colour a map by."""

    @abstractmethod
    def measure(self, place: int, rows: Matrix) -> Array:
        """The one at that `place` in `measures`."""


@dataclass(frozen=True)
class Images(ViewKind):
    """A row holds the pixels, channel after channel, in [0, 1]."""

    height: int
    width: int
    channels: int = 1  # or 3

    @cached_property
    def scaling(self) -> Scaling:  # type: ignore[override]
        return Scaling.identity(self.channels * self.height * self.width)

    @property
    def in_grey(self) -> Images:
        return Images(self.height, self.width)

    def show(self, rows: Array) -> Array:  # (..., height, width, channels)
        planes = rows.reshape(*rows.shape[:-1], self.channels, self.height, self.width)
        return np.moveaxis(planes, -3, -1).clip(0, 1)

    def read(self, file: str | PathLike[str] | bytes) -> Array:
        from PIL import ImageOps

        from vcca_core.readers.digit.image_file import open_image

        image = open_image(file).convert("L" if self.channels == 1 else "RGB")
        pixels = np.atleast_3d(np.asarray(ImageOps.fit(image, (self.width, self.height))))
        return np.moveaxis(pixels, -1, 0).reshape(1, -1) / np.float32(255)

    def measures(self) -> list[str]:
        return ["Ink"]

    def measure(self, place: int, rows: Matrix) -> Array:
        ink: Array = rows.sum(1)
        return ink


@dataclass(frozen=True)
class Digits(Images):
    """Handwritten digits in MNIST's form, to which a drawing or a photo is brought."""

    height: int = 28
    width: int = 28

    def read(self, file: str | PathLike[str] | bytes) -> Array:
        from vcca_core.readers.digit import read_digit

        return read_digit(file).reshape(1, -1)


@dataclass(frozen=True)
class Sounds(Images):
    """Spoken words, as spectrograms. Their data set gives the `recording` of a row to play."""

    height: int = 32
    width: int = 32

    def read(self, file: str | PathLike[str] | bytes) -> Array:
        from vcca_core.readers.speech import read_speech

        return read_speech(file).reshape(1, -1)

    def measures(self) -> list[str]:
        return ["Brightness"]

    def measure(self, place: int, rows: Matrix) -> Array:
        """How much louder the high half of the bands is than the low half."""
        high, low = np.hsplit(rows, 2)
        brightness: Array = high.mean(1) - low.mean(1)
        return brightness


@dataclass(frozen=True)
class Columns(ViewKind):
    scaling: Scaling
    names: tuple[str, ...] | None = None  # of the model's columns
    view: View = "x"
    file_columns: tuple[str, ...] | None = None  # if a context window makes them other ones
    layout: Layout = field(default_factory=Layout)

    def show(self, rows: Array) -> Array:
        return self.scaling.undo(rows)

    def read(self, file: TableFile) -> Matrix:
        return self.scaling.apply(self.read_table(file).arranged)

    def read_table(
        self, file: TableFile, id_column: str | None = None, keep_missing: bool = False
    ) -> NewRows:
        from vcca_core.readers.tables.new_rows import read_new_rows

        names, count = self.file_columns or self.names, len(self.measures()) // self.layout.window
        return read_new_rows(file, self.view, names, count, self.layout, id_column, keep_missing)

    def measures(self) -> list[str]:
        return list(self.names or (f"column {n + 1}" for n in range(len(self.scaling.centre))))

    def measure(self, place: int, rows: Matrix) -> Array:
        centre, spread = self.scaling.centre[place], self.scaling.spread[place]
        values: Array = dense(rows[:, place : place + 1])[:, 0] * spread + centre
        return values.round(5 - int(np.log10(spread)))  # float32 blurs the rest
