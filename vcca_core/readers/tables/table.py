"""A table as it was read: named columns, and the row of the file that each row came from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array, Matrix, dense, is_sparse

MAX_BYTES = 500_000_000
MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 2_000_000, 20_000, 100_000_000
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "?", "-", ".")
INDEX = "(index)"  # the name of the column that pandas or R leaves without one


class TableError(ValueError):
    """A table cannot be used. The message names the file and, where it can, the row and column."""


def require_within_limits(name: str, rows: int, columns: int, values: int | None = None) -> None:
    sizes = {
        "rows": (rows, MAX_ROWS),
        "columns": (columns, MAX_COLUMNS),
        "values": (rows * columns if values is None else values, MAX_VALUES),
    }
    for what, (size, limit) in sizes.items():
        if size > limit:
            raise TableError(f"{name} has {size:,} {what}, and the limit is {limit:,}.")


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Array  # numbered as an editor or a spreadsheet would
    numeric: list[str]  # the columns that mostly hold numbers
    values: Matrix  # of those columns, with NaN for a cell that holds none
    cells: pa.Table | None = None  # as they were written; an array has only its values
    named: bool = True  # False if the columns' names are only their positions
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def places(self) -> dict[str, int]:
        return {column: place for place, column in enumerate(self.numeric)}

    def text(self, column: str) -> Array:
        """A column as it was written, so that 007 stays 007."""
        if self.cells is None:
            return np.array([f"{value:.15g}" for value in self.column(column)], object)
        cells: Array = pc.cast(self.cells[column], pa.string()).fill_null("").to_numpy()
        return cells

    def column(self, column: str) -> Array:
        place = self.places[column]
        return dense(self.values[:, place : place + 1])[:, 0]

    def filled(self, column: str) -> Array:
        """The text of a column in which no cell may be empty."""
        cells = self.text(column)
        for row in np.flatnonzero(cells == "")[:1].tolist():
            raise self.fault(row, column, "the value is missing.")
        return cells

    def numbers(self, columns: Sequence[str]) -> Matrix:
        """Finite numbers, or an error that names the first cell that is not one."""
        for column in columns:
            if column not in self.places:
                raise self._not_a_number(0, column)
        whole = list(columns) == self.numeric
        values = self.values if whole else self.values[:, [self.places[c] for c in columns]]
        if not np.isfinite(values.data if is_sparse(values) else values).all():
            with np.errstate(invalid="ignore"):
                rows, places = (values * 0 != 0).nonzero()
            raise self._not_a_number(rows[0], columns[places[0]], others=len(rows) - 1)
        return values

    def fault(self, row: int, column: str, what: str) -> TableError:
        return TableError(f"{self.name}, row {self.rows[row]}, column {column!r}: {what}")

    def _not_a_number(self, row: int, column: str, others: int = 0) -> TableError:
        cell = self.text(column)[row]
        what = "the value is missing" if cell in MISSING else f"{cell[:40]!r} is not a number"
        more = f", like {others:,} more" if others else ""
        return self.fault(row, column, f"{what}{more}. Correct it, or remove the row or column.")


def distinct_names(header: Sequence[str]) -> list[str]:
    """A name for every column. As in pandas, a second `a` becomes `a.1`."""
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for place, written in enumerate(header):
        name = stem = " ".join(written.split()) or (f"column {place + 1}" if place else INDEX)
        if name in ("Unnamed: 0", "__index_level_0__"):
            name = stem = INDEX
        while name in names:
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)
