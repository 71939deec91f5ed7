"""A table as it was read: named columns, and the row of the file that each row came from."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array, Matrix, dense
from vcca_core.readers.tables.layout import Mark

MAX_BYTES = 500_000_000
MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 2_000_000, 20_000, 100_000_000
SPARE_COLUMNS = 100  # that a file may have past the limit, for its IDs and labels
# Among words, "None" and "-" may be classes. Among numbers they are missing values too.
MISSING_TEXT = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "?", ".")
MISSING: tuple[str, ...] = (
    *MISSING_TEXT,
    "None",
    "none",
    "-",
    "--",
    "\u2013",
    "\u2014",
    "na",
    "n.a.",
    "missing",
)
MISSING += ("#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!")  # as a workbook's errors are
PAST_A_LIMIT = (  # of detection
    r"(?i)^([<>≤≥]=? ?([-+]?[.,]?\d.*|[lu]?lo[dqr]|m?dl|limit.*)"
    r"|n\.?d\.?|b\.?[dq]\.?l\.?|blq|bloq|l?lo[dq]|not detected|undetected|below .+)$"
)
INDEX = "(index)"  # the name of the column that pandas or R leaves without one


class TableError(ValueError):
    """A table cannot be used. The message names the file and, where it can, the row and column."""


def require_within_limits(
    name: str, rows: int, columns: int, values: int | None = None, spare: int = SPARE_COLUMNS
) -> None:
    sizes = {
        "rows": (rows, MAX_ROWS),
        "columns": (columns, MAX_COLUMNS),
        "values": (rows * columns if values is None else values, MAX_VALUES),
    }
    for what, (size, limit) in sizes.items():
        if size > limit + (spare if what == "columns" else 0):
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
    decimal: Mark = "."
    empty_rows: tuple[int, ...] = ()  # for each that was skipped, the number of rows above it
    turned: bool = False  # True if `rows` numbers the file's columns, which held the samples
    text_annotates: bool = False  # True if `cells` has only columns that describe the samples

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def places(self) -> dict[str, int]:
        return {column: place for place, column in enumerate(self.numeric)}

    def is_written(self, column: str) -> bool:
        return self.cells is not None and not (self.text_annotates and column in self.places)

    def written(self, column: str) -> pa.Array:
        """A column as it was written, so that 007 stays 007."""
        if self.cells is None or not self.is_written(column):
            return pa.array([f"{value:.15g}" for value in self.column(column)], pa.string())
        return pc.cast(self.cells[column], pa.string()).fill_null("").combine_chunks()

    def text(self, column: str) -> Array:
        cells: Array = self.written(column).to_numpy(zero_copy_only=False)
        return cells

    def annotation(self, column: str) -> Array:
        """The text of a label or the like: "" where it is missing, and numbers with a point."""
        cells, is_numeric = self.written(column), column in self.places
        cells = pc.replace_substring(cells, "\u00a0", " ")
        missing = pc.is_in(cells, pa.array(MISSING if is_numeric else MISSING_TEXT))
        if is_numeric:
            values = pa.array(self.column(column), from_pandas=True)
            odd = pc.match_substring_regex(cells, r"\d.*[^\d.eE+-]|[^\d.eE+-].*\d")
            is_rewritten = self.decimal == "," or pc.any(odd).as_py()
            if is_rewritten and values.null_count == missing.true_count:
                cells = values.cast(pa.string())
        text: Array = pc.if_else(missing, "", cells).to_numpy(zero_copy_only=False)
        return text

    def take(self, rows: Array) -> Table:
        cells = self.cells and self.cells.take(rows)
        return replace(self, rows=self.rows[rows], values=self.values[rows], cells=cells)

    def renamed(self, names: Sequence[str]) -> Table:
        new = dict(zip(self.columns, names, strict=True))
        cells = self.cells and self.cells.rename_columns(names)
        numeric = [new[column] for column in self.numeric]
        return replace(self, columns=list(names), numeric=numeric, cells=cells)

    def noting(self, note: str) -> Table:
        return replace(self, notes=[*self.notes, f"{self.name}: {note}"])

    def column(self, column: str) -> Array:
        place = self.places[column]
        return dense(self.values[:, place : place + 1])[:, 0]

    def filled(self, column: str) -> Array:
        """The text of a column in which no cell may be empty."""
        cells = self.text(column)
        for row in np.flatnonzero(cells == "")[:1].tolist():
            raise self.fault(row, column, "the value is missing.")
        return cells

    def place(self, row: int | np.integer) -> str:
        return f"{'column' if self.turned else 'row'} {self.rows[row]}"

    def fault(self, row: int, column: str, what: str) -> TableError:
        across = "row" if self.turned else "column"
        return TableError(f"{self.name}, {self.place(row)}, {across} {column!r}: {what}")

    def not_a_number(self, row: int, column: str, others: int = 0) -> TableError:
        what = f"{self.text(column)[row][:40]!r} is not a number"
        more = f", like {others:,} more" if others else ""
        return self.fault(row, column, f"{what}{more}. Correct it, or remove the row or column.")


def missing_column(column: str, *tables: Table) -> TableError:
    has = (f"{table.name} has {listed(table.columns, 8, str)}" for table in tables)
    return TableError(f"There is no column {column!r}: {'; '.join(has)}.")


def listed(
    names: Sequence[object] | Array, at_most: int = 6, show: Callable[[str], str] = repr
) -> str:
    shown = ", ".join(show(str(name)) for name in names[:at_most])
    return f"{shown} and {len(names) - at_most:,} more" if len(names) > at_most else shown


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
