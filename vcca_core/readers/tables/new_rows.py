"""A table of new rows, read as a run's own tables were."""

from typing import NamedTuple

import numpy as np

from vcca_core.arrays import VIEWS, Array, Matrix, View
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.frames import arrange
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.pairing import missing_column
from vcca_core.readers.tables.table import Table, TableError


class NewRows(NamedTuple):
    name: str
    described: dict[str, Array]  # the ID or the row's number, and any speaker and utterance
    columns: list[str]
    inputs: Matrix  # as the file has them
    arranged: Matrix  # after any normalising and context windows


def read_new_rows(
    file: TableFile,
    view: View,
    names: tuple[str, ...] | None,
    count: int,
    layout: Layout,
    id_column: str | None = None,
) -> NewRows:
    """The `count` columns that a run learnt from, under their `names` if they had any."""
    table = file.read([*layout.named_columns(), *filter(None, [id_column])])
    columns = _match(table, names, count, layout)
    inputs = table.numbers(columns)

    found = {"row": np.arange(1, len(table) + 1)}
    guesses = (c for c in table.columns if c not in columns and roles.is_id(table, c))
    if key := id_column or (layout.id if layout.id in table.columns else next(guesses, None)):
        found = {key: _required(table, key)}
    needs_groups = layout.utterance or layout.normalise[VIEWS.index(view)] == "speaker"
    groups = {
        c: _required(table, c) for c in (layout.group, layout.utterance) if c and needs_groups
    }
    found |= groups
    arranged = arrange(inputs, view, layout, groups)
    return NewRows(table.name, found, columns, inputs, arranged)


def _match(table: Table, names: tuple[str, ...] | None, count: int, layout: Layout) -> list[str]:
    """By name where both sides have names, and otherwise by position."""
    if names and table.named and not all(name.startswith("column ") for name in names):
        if missing := [name for name in names if name not in table.columns]:
            raise TableError(f"{table.name} lacks columns that the run learnt from: {missing[:5]}.")
        return list(names)
    others = layout.named_columns()
    columns = [c for c in table.numeric if c not in others and not roles.is_id(table, c)]
    if len(columns) != count:
        raise TableError(
            f"{table.name} has {len(columns)} columns of numbers; the run needs {count}."
        )
    return columns


def _required(table: Table, column: str) -> Array:
    if column not in table.columns:
        raise missing_column(column, table)
    return table.filled(column)
