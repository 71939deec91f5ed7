"""A table of new rows, read as a run's own tables were."""

from typing import NamedTuple

import numpy as np

from vcca_core.arrays import VIEWS, Array, Matrix, View
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.categories import sources
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.frames import arrange
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.pairing import id_heading, row_ids
from vcca_core.readers.tables.shapes import with_features
from vcca_core.readers.tables.summaries import without_summaries
from vcca_core.readers.tables.table import Table, TableError, missing_column
from vcca_core.readers.tables.views import Features


class NewRows(NamedTuple):
    name: str
    described: dict[str, Array]  # the ID or the row's number, and any speaker and utterance
    columns: list[str]
    inputs: Matrix  # as the file has them, with a column for each category
    arranged: Matrix  # after any normalising and context windows


def read_new_rows(
    file: TableFile,
    view: View,
    names: tuple[str, ...] | None,
    count: int,
    layout: Layout,
    id_column: str | None = None,
    keep_missing: bool = False,
) -> NewRows:
    """The `count` columns that a run learnt from, under their `names` if they had any.

    A missing cell is NaN if `keep_missing`, and otherwise the error that `complete()` gives.
    """
    index = VIEWS.index(view)
    categories = layout.categories[index]
    names = names and tuple(dict.fromkeys(sources(names, categories)))
    asked = (id_column,) if id_column else ()
    table = file.read(layout.model_copy(update={"key": asked or layout.id_columns}))
    table = with_features(table, names) if names else without_summaries(table)
    columns = _match(table, names, count, layout, asked)
    features = Features.of(table, columns, categories, layout.missing, layout.missing_codes[index])
    if (gap := features.first_gap()) and (layout.arranges_frames or not keep_missing):
        raise gap

    found = {"row": np.arange(1, len(table) + 1)}
    if key := asked or _key(table, layout, columns):
        if key[0] not in table.columns:
            raise missing_column(key[0], table)
        found = {id_heading(key): row_ids(table, key)}
    needs_groups = layout.utterance or layout.normalise[index] == "speaker"
    groups = {
        c: _required(table, c) for c in (layout.group, layout.utterance) if c and needs_groups
    }
    found |= groups
    arranged = arrange(features.values, view, layout, groups)
    return NewRows(table.name, found, features.names, features.values, arranged)


def _key(table: Table, layout: Layout, features: list[str]) -> tuple[str, ...]:
    """The run's, or else a column that looks like an ID."""
    for key in (layout.id_columns, layout.key_in_view_2):
        if key and {*key} <= {*table.columns}:
            return key
    used = {*features}
    ids = [c for c in table.columns if c not in used and roles.is_id(table, c)]
    return tuple(sorted(ids, key=lambda column: roles.counts_rows(table, column))[:1])


def _match(
    table: Table, names: tuple[str, ...] | None, count: int, layout: Layout, key: tuple[str, ...]
) -> list[str]:
    """By name where both sides have names, and otherwise by position."""
    if names and table.named and not all(name.startswith("column ") for name in names):
        if missing := sorted({*names} - {*table.columns}, key=names.index):
            raise TableError(f"{table.name} lacks columns that the run learnt from: {missing[:5]}.")
        return list(names)
    if names and len(names) < count:
        raise TableError(f"{table.name} needs a header, as the run learnt from categories.")
    others = {*layout.named_columns(), *layout.key_in_view_2, *key}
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
