"""Two tables as paired views, with a note of everything that was decided on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from vcca_core.arrays import VIEWS, Array, Matrix
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.frames import arrange
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.pairing import find_id_columns, missing_column, partners
from vcca_core.readers.tables.table import Table, TableError, require_within_limits

MIN_ROWS = 20


@dataclass(frozen=True)
class PairedTables:
    """The paired rows, in the order of the first file."""

    x: Matrix
    y: Matrix
    columns: tuple[list[str], list[str]]  # before any context window
    ids: Array
    annotations: dict[str, Array]  # labels, groups and other text: never features
    layout: Layout  # with what was left open filled in
    names: tuple[str, str]
    notes: list[str]


def read_paired(
    x: TableFile, y: TableFile, layout: Layout, annotations: TableFile | None = None
) -> PairedTables:
    files = [file for file in (x, y, annotations) if file]
    return pair_tables([file.read(layout.named_columns()) for file in files], layout)


def pair_tables(tables: Sequence[Table], layout: Layout) -> PairedTables:
    """The first two tables are the views. A third only annotates them."""
    x, notes = tables[0], [note for table in tables for note in table.notes]
    labels, ignored = _matching(layout.labels, tables), _matching(layout.ignore, tables)
    grouping = _matching([c for c in (layout.group, layout.utterance) if c], tables)
    keys = [_keys(x, other, layout, [*labels, *grouping, *ignored]) for other in tables[1:]]
    rows = _paired_rows(tables, keys, notes)
    id_column = keys[0][0] if keys[0] else None
    if layout.utterance and len(rows[0]) < len(x):
        raise TableError(f"{notes[-1]} Frames cannot be left out of an utterance.")

    declared = {*labels, *grouping, *ignored}
    declared |= {column for pair in keys for column in pair or ()}
    twins = [c for c in x.numeric if c not in declared and _is_twin(c, tables[:2], rows)]
    if twins:
        notes.append(f"Not features, as both tables hold the same values: {_listed(twins)}.")
    if not labels:
        labels = [c for t in tables for c in t.columns if roles.is_label(c) and c not in declared]
        labels = (
            labels
            or [
                c
                for t in tables[2:]
                for c in t.columns
                if c not in declared and not roles.is_id(t, c)
            ]
            or twins
        )[:1]
        notes += [f"{label!r} is taken as the label." for label in labels]
    features = [_features(table, {*declared, *twins, *labels}, notes) for table in tables[:2]]

    found: dict[str, Array] = {}
    for index, (table, kept) in enumerate(zip(tables, rows, strict=True)):
        used = {*(features[index] if index < 2 else ()), *ignored, *found}
        for column in table.columns:
            if column in (*labels, *grouping) and column not in found:
                found[column] = table.filled(column)[kept]
            elif column not in used and column not in declared and not roles.is_id(table, column):
                found[column] = table.text(column)[kept]

    layout = layout.model_copy(update={"id": id_column, "labels": tuple(labels)})
    views = []
    for view, table, columns, kept in zip(VIEWS, tables, features, rows, strict=False):
        require_within_limits(
            table.name, len(kept), len(columns) * layout.window, table.values.size * layout.window
        )
        values = table.numbers(columns)
        whole = np.array_equal(kept, np.arange(len(table)))
        views.append(arrange(values if whole else values[kept], view, layout, found))
    ids = x.text(id_column)[rows[0]] if id_column else (1 + rows[0]).astype(str).astype(object)
    names = tables[0].name, tables[1].name
    return PairedTables(
        views[0], views[1], (features[0], features[1]), ids, found, layout, names, notes
    )


def _matching(patterns: Sequence[str], tables: Sequence[Table]) -> list[str]:
    """A name that no column has is tried as a pattern, such as topic_*."""
    columns, found = list(dict.fromkeys(c for table in tables for c in table.columns)), []
    for pattern in patterns:
        matches = (
            [pattern] if pattern in columns else [c for c in columns if fnmatchcase(c, pattern)]
        )
        if not matches:
            raise missing_column(pattern, *tables)
        found += matches
    return found


def _keys(x: Table, other: Table, layout: Layout, taken: list[str]) -> tuple[str, str] | None:
    if layout.by_order:
        return None
    return (layout.id, layout.id) if layout.id else find_id_columns(x, other, taken)


def _paired_rows(
    tables: Sequence[Table], keys: list[tuple[str, str] | None], notes: list[str]
) -> list[Array]:
    x = tables[0]
    found = [np.arange(len(x)), *(partners(x, t, k) for t, k in zip(tables[1:], keys, strict=True))]
    paired = np.min(found, axis=0) >= 0
    rows = [positions[paired] for positions in found]
    how = f"by the column {keys[0][0]!r}" if keys[0] else "by order"
    notes.append(f"{len(rows[0]):,} rows pair {how}.")
    id_columns = [next((k[0] for k in keys if k), None), *(k and k[1] for k in keys)]
    for table, kept, column in zip(tables, rows, id_columns, strict=True):
        if len(kept) < len(table):
            ids = np.delete(table.text(column) if column else table.rows.astype(str), kept)
            notes.append(
                f"{table.name}: left out for want of a partner ({len(ids):,}): {_listed(ids)}."
            )
    if len(rows[0]) < MIN_ROWS:
        raise TableError(f"A fit needs {MIN_ROWS} paired rows. {' '.join(notes)}")
    return rows


def _is_twin(column: str, tables: Sequence[Table], rows: list[Array]) -> bool:
    """A label or an ID in both views would be all that they seem to share."""
    if not all(table.named and column in table.places for table in tables):
        return False
    first, second = (table.column(column)[kept] for table, kept in zip(tables, rows, strict=False))
    return bool(np.array_equal(first, second) and first.min() < first.max())


def _features(table: Table, taken: set[str], notes: list[str]) -> list[str]:
    free = [column for column in table.columns if column not in taken]
    ids = [column for column in free if roles.is_id(table, column)]
    text = [column for column in free if column not in table.places and column not in ids]
    for columns, reason in (
        (ids, "they look like IDs or an index"),
        (text, "they hold no numbers"),
    ):
        if columns:
            notes.append(f"{table.name}: not features, as {reason}: {_listed(columns)}.")
    features = [column for column in free if column in table.places and column not in ids]
    if not features:
        raise TableError(
            f"{table.name} has no column of numbers left to learn from. {' '.join(notes)}"
        )
    return features


def _listed(names: Sequence[str] | Array, at_most: int = 6) -> str:
    return ", ".join(repr(str(name)) for name in names[:at_most]) + ", ..." * (len(names) > at_most)
