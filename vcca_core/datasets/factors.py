"""What is known of each row and never trained on: a digit, a tilt, a table's label."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from vcca_core.arrays import Array, codes

LABEL = "label"
MAX_CLASSES = 200
_FEW_VALUES = 12
_NAMES_A_CLASS = re.compile(r"(?i)label|class|categor|cluster|group|type|speaker|subject")

Kind = Literal["class", "number", "angle", "tags"]


@dataclass(frozen=True)
class Factor:
    """Its values are places in `classes`, numbers, degrees, or a column of 0 and 1 for each tag.

    A row where it is unknown has the class -1, or NaN.
    """

    name: str
    kind: Kind
    classes: tuple[str, ...] = ()
    heading: str = ""  # where people know it by another name
    is_scored: bool = True
    is_feature: bool = False  # a view's own categories colour the rows, but are no target
    neighbours: int = 0  # with any, a number or an angle is probed by so many nearest rows

    @property
    def title(self) -> str:
        return self.heading or self.name

    def known(self, values: Array) -> Array:
        if self.kind == "class":
            return values >= 0
        known: Array = np.isfinite(values.reshape(len(values), -1)).all(1)
        return known

    def goes_round(self, values: Array) -> bool:
        """Whether it is an angle of which 359 degrees is near to 0."""
        return self.kind == "angle" and bool(np.ptp(values) > 180)

    def readable(self, values: Array) -> Array:
        return np.array([*self.classes, ""], object)[values] if self.kind == "class" else values


def kind_of(columns: Mapping[str, Array]) -> Kind:
    """Of text: several columns are tags, and one with many different numbers is a measurement."""
    if len(columns) > 1:
        return "tags"
    ((name, cells),) = columns.items()
    numbers = as_numbers(cells[cells != ""])
    if numbers is None:
        return "class"
    values, counts = np.unique(numbers, return_counts=True)
    numbered = len(values) and values[0] in (0, 1) and (np.diff(values) == 1).all()
    are_codes = numbered and _NAMES_A_CLASS.search(name) and counts.mean() >= 5
    return "class" if len(values) <= _FEW_VALUES or are_codes else "number"


def from_text(
    name: str, kind: Kind, columns: Mapping[str, Array], is_scored: bool = True
) -> tuple[Factor, Array]:
    """A factor and its values, from cells that are empty where it is unknown."""
    heading = ", ".join(columns) if len(columns) < 3 else f"{len(columns)} labels"
    if kind == "class":
        (cells,) = columns.values()
        numbers = codes(cells)
        names = cells[np.unique(numbers, return_index=True)[1]].tolist()
        classes = tuple(filter(None, names))  # the empty one sorts first
        return Factor(name, kind, classes, heading, is_scored), numbers - ("" in names)
    values = []
    for column, cells in columns.items():
        found = as_numbers(cells)
        if found is None or (kind == "tags" and not np.isin(found[cells != ""], (0, 1)).all()):
            raise ValueError(f"Several labels must each be 0 or 1, and {column!r} is not.")
        values.append(found)
    stacked = np.stack(values, 1) if kind == "tags" else values[0]
    return Factor(name, kind, (), heading, is_scored), stacked


def label_from_text(columns: Mapping[str, Array]) -> tuple[Factor, Array]:
    """As `from_text`, for a label that is to be scored."""
    factor, values = from_text(LABEL, kind_of(columns), columns)
    if factor.kind == "class" and not 2 <= (count := len(factor.classes)) <= MAX_CLASSES:
        raise ValueError(
            f"A label needs 2 to {MAX_CLASSES} classes, and {factor.title!r} has {count}."
        )
    return factor, values


def as_numbers(cells: Array) -> Array | None:
    """NaN for an empty cell. None if another is no number."""
    text = np.strings.replace(cells.astype(np.dtypes.StringDType()), ",", ".")
    try:
        numbers = np.where(text == "", "nan", text).astype(float)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers[text != ""]).all() else None


def one_of_each(classes: Array, seed: int, at_most: int = 10) -> Array:
    """A row for each of the first classes, in their order."""
    random, present = np.random.RandomState(seed), np.unique(classes[classes >= 0])[:at_most]
    return np.array([random.choice(np.flatnonzero(classes == one)) for one in present])
