"""Which row of one table belongs to which row of another."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.table import INDEX, Table, TableError


def find_id_columns(x: Table, y: Table, taken: Collection[str]) -> tuple[str, str] | None:
    """The column of each table to pair them by. None means by order."""
    ours, theirs = (
        [c for c in table.columns if c not in taken and roles.is_id(table, c)] for table in (x, y)
    )
    serials = [c for c in x.columns if c not in taken and roles.is_shared_serial(x, y, c)]
    same_name = [(c, c) for c in dict.fromkeys([*ours, *serials]) if c in theirs or c in serials]
    renamed = [
        (a, b)
        for a in ours
        for b in theirs
        if a != b and (a.lower() == b.lower() or _match(x, a, y, b))
    ]

    def rank(pair: tuple[str, str]) -> tuple[bool, bool]:
        repeats = not (roles.is_unique(x, pair[0]) and roles.is_unique(y, pair[1]))
        return _is_row_number(x, pair[0]) or _is_row_number(y, pair[1]), repeats

    for a, b in sorted([*same_name, *renamed], key=rank):
        if not (_is_row_number(x, a) or _is_row_number(y, b)) or set(x.text(a)) == set(y.text(b)):
            return a, b
        if not (_counts(x, a) and _counts(y, b)):
            raise TableError(
                f"The index columns of {x.name} and {y.name} differ, so it is unclear how their "
                f"rows pair. Name {a!r} as the ID column, or ask to pair by order."
            )
    return None


def unique_ids(table: Table, column: str) -> Array:
    if column not in table.columns:
        raise missing_column(column, table)
    ids = table.filled(column)
    first = _positions(ids, ids)
    for row in np.flatnonzero(first != np.arange(len(ids)))[:1].tolist():
        raise table.fault(
            row,
            column,
            f"the ID {ids[row]!r} is also in row {table.rows[first[row]]}. If rows share it on "
            "purpose, name it as the group column, or pair by order.",
        )
    return ids


def partners(x: Table, other: Table, columns: tuple[str, str] | None) -> Array:
    """For each row of `x` its row in `other`, or -1."""
    if columns:
        return _positions(unique_ids(x, columns[0]), unique_ids(other, columns[1]))
    if len(x) != len(other):
        longer = max(x, other, key=len)
        raise TableError(
            f"Rows pair by order, but {x.name} has {len(x):,} and {other.name} has {len(other):,}: "
            f"row {longer.rows[min(len(x), len(other))]} of {longer.name} has no partner. "
            "Give both an ID column, with a row for each sample."
        )
    return np.arange(len(x))


def missing_column(column: str, *tables: Table) -> TableError:
    has = (
        f"{t.name} has {', '.join(t.columns[:8])}{', ...' * (len(t.columns) > 8)}" for t in tables
    )
    return TableError(f"There is no column {column!r}: {'; '.join(has)}.")


def _is_row_number(table: Table, column: str) -> bool:
    return column.startswith(INDEX) and column in table.places


def _counts(table: Table, column: str) -> bool:
    return column in table.places and bool((np.diff(table.column(column)) == 1).all())


def _match(x: Table, a: str, y: Table, b: str) -> bool:
    """Two counts of the rows would overlap even if one starts at 0 and the other at 1."""
    overlap = np.mean(_positions(x.text(a), y.text(b)) >= 0)
    return bool(overlap > 0.5) and not (_counts(x, a) and _counts(y, b))


def _positions(wanted: Array, among: Array) -> Array:
    found = pc.index_in(pa.array(wanted, pa.string()), pa.array(among, pa.string()))
    positions: Array = found.fill_null(-1).to_numpy()
    return positions
