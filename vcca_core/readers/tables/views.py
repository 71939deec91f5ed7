"""The features of one table as a matrix, for a fit and for new rows alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vcca_core.arrays import Array, Matrix, is_sparse
from vcca_core.readers.tables import missing
from vcca_core.readers.tables.categories import Categories, indicator_names, indicators, sources
from vcca_core.readers.tables.table import MISSING, Table, TableError, listed


@dataclass(frozen=True)
class Features:
    table: Table
    names: list[str]
    origins: list[str]  # for each, the column of the table that it comes from
    values: Matrix  # a row for each of the table's, with NaN for what is missing
    codes: missing.Codes

    @classmethod
    def of(
        cls,
        table: Table,
        columns: Sequence[str],
        categories: Categories,
        said: Sequence[float] | None,
        codes: missing.Codes,
    ) -> Features:
        """`codes` for a missing value are known already. More are looked for, unless `said`."""
        numeric = [column for column in columns if column not in categories]
        values = missing.numbers(table, numeric)
        codes = missing.codes_in(values, numeric, said) | {c: tuple(v) for c, v in codes.items()}
        values = missing.without_codes(values, numeric, codes)
        names = [name for column in columns for name in indicator_names(column, categories)]
        if len(numeric) < len(columns):
            blocks = dict(zip(numeric, values.T, strict=True))
            for column, found in categories.items():
                blocks[column] = indicators(table.annotation(column), column, found, table.fault)
            values = np.column_stack([blocks[column] for column in columns])
        return cls(table, names, sources(names, categories), values, codes)

    @cached_property
    def gaps(self) -> tuple[Array, Array]:
        return missing.gaps(self.values)

    @property
    def has_values(self) -> Array:
        """For each row, whether it has any."""
        counts: Array = np.bincount(self.gaps[0], minlength=len(self.table))
        return counts < len(self.names)

    def first_gap(self, among: Array | None = None) -> TableError | None:
        """The error for a method that takes no missing values. `among` limits it to some rows."""
        rows, places = self.gaps
        if among is not None:
            wanted = np.isin(rows, among)
            rows, places = rows[wanted], places[wanted]
        if not len(rows):
            return None
        column, others = self.origins[places[0]], len(self._cells(rows, places)[0]) - 1
        cell = self.table.text(column)[rows[0]]
        what = "the value is missing" if cell in MISSING else f"{cell[:40]!r} is a missing value"
        more = f", like {others:,} more" if others else ""
        return self.table.fault(
            rows[0],
            column,
            f"{what}{more}. This method needs them all: correct it, or remove the row or column.",
        )

    def notes(self, codes_were_said: bool) -> list[str]:
        table, notes = self.table, []
        for code in sorted({code for codes in self.codes.values() for code in codes}):
            columns = [column for column, codes in self.codes.items() if code in codes]
            found = [(r, c) for c in columns for r in np.flatnonzero(table.column(c) == code)]
            cells = [f"{table.place(row)} of {column!r}" for row, column in sorted(found)]
            why = "was named" if codes_were_said else "lies far from all other values, and is taken"
            notes.append(
                f"{table.name}: {code:.7g} {why} as a code for a missing value: "
                f"{listed(cells, show=str)}."
            )
        rows, places = self._cells(*self.gaps)
        if len(rows):
            column = self.origins[places[0]]
            cell = table.text(column)[rows[0]]
            shown = "" if cell in MISSING else f" ({cell[:40]!r})"
            notes.append(
                f"{table.name}: missing values ({len(rows):,}), the first in "
                f"{table.place(rows[0])} of {column!r}{shown}."
            )
        return notes

    def rows(self, rows: Array) -> Matrix:
        """Those rows, with NaN throughout for -1."""
        if np.array_equal(rows, np.arange(len(self.table))):
            return self.values
        if rows.min() >= 0:
            return self.values[rows]
        if is_sparse(self.values):
            from scipy.sparse import csr_array, vstack

            absent = np.full((1, len(self.names)), np.nan, self.values.dtype)
            return vstack([self.values, csr_array(absent)], format="csr")[rows]
        values = self.values[rows]
        values[rows < 0] = np.nan
        return values

    def _cells(self, rows: Array, places: Array) -> tuple[Array, Array]:
        """Of gaps, one for each cell of the file: a category leaves several."""
        origins = np.array(self.origins)
        is_first = np.concatenate([[True], origins[1:] != origins[:-1]])[places]
        return rows[is_first], places[is_first]
