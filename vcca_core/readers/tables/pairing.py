"""Which row of one table belongs to which row of another."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from vcca_core.arrays import Array
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.keys import Key, find_key, named_key
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.links import Link, find_links
from vcca_core.readers.tables.table import Table, TableError

_ADVICE = "Name the columns that identify a row, or ask to pair by order."


class Pairing(NamedTuple):
    partners: Array  # for each row of the first table its row in the other, or -1
    key: Key | None  # None is by order
    how: str  # ends a sentence that starts "The rows pair"


def pair(
    x: Table, y: Table, layout: Layout, taken: Collection[str], ignored: Collection[str]
) -> Pairing:
    """`taken` columns are labels and groups. They and all the others are evidence."""
    if layout.by_order:
        return Pairing(_by_order(x, y), None, "by order, as asked.")
    if layout.id_columns:
        return _by_key(x, y, named_key(x, y, layout.id_columns))
    links = find_links(x, y, ignored)
    key = find_key(x, y, links, taken)
    if key and not key.only_counts:
        return _by_key(x, y, key)
    _require_no_foreign_ids(x, y, links, taken)
    if key:
        pairing = _by_key(x, y, key)
        _agreeing_columns(x, y, links, pairing.partners, taken)
        return pairing
    for link in links:
        is_repeated = min(link.uniqueness) < 1 == max(link.uniqueness)
        if is_repeated and link.overlap > 0.5 and link.columns[0] not in x.places:
            _by_key(x, y, Key([link], ""))  # names an ID that one table repeats
    partners = _by_order(x, y)
    if len(x.empty_rows) == len(y.empty_rows) and x.empty_rows != y.empty_rows:
        raise TableError(
            f"{x.name} and {y.name} have empty rows in different places. If those are samples, "
            "write NA in their cells. If not, remove them or ask to pair by order."
        )
    agreeing = _agreeing_columns(x, y, links, partners, taken)
    why = f"{agreeing[0]!r} agrees in every row" if agreeing else "nothing contradicts the order"
    return Pairing(partners, None, f"by order: the files share no ID, and {why}.")


def row_ids(table: Table, columns: Sequence[str]) -> Array:
    """The rows' names, or without columns their numbers."""
    if not columns:
        return np.arange(1, len(table) + 1).astype(str).astype(object)
    ids = table.filled(columns[0])
    for column in columns[1:]:
        ids = ids + " / " + table.filled(column)
    return ids


def id_heading(columns: Sequence[str]) -> str:
    return " / ".join(columns)


def _by_key(x: Table, y: Table, key: Key) -> Pairing:
    ours, theirs = key.codes()
    for side, (table, codes) in enumerate(((x, ours), (y, theirs))):
        _require_unique(table, key.columns(side), codes)
    places = np.full(max(ours.max(), theirs.max()) + 1, -1)
    places[theirs] = np.arange(len(y))
    how = f"by {key.described()}, {key.why}."
    for link in key.links:
        if link.respelt:
            how += " The files spell it differently: {!r} is taken for {!r}.".format(*link.respelt)
    return Pairing(places[ours], key, how)


def _require_unique(table: Table, columns: Sequence[str], codes: Array) -> None:
    ids = row_ids(table, columns)
    if np.bincount(codes).max() > 1:
        _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
        row = int(np.argmax(firsts[inverse] != np.arange(len(codes))))
        raise table.fault(
            row,
            id_heading(columns),
            f"the ID {ids[row]!r} is also in {table.place(firsts[inverse[row]])}. If rows share it "
            "on purpose, name all the columns that identify a row, or ask to pair by order.",
        )


def _by_order(x: Table, y: Table) -> Array:
    if len(x) == len(y):
        return np.arange(len(x))
    if len(y.columns) == 1 and y.rows[-1] - y.rows[0] + 1 == len(x):
        partners = np.full(len(x), -1)  # in a lone column, an empty line is an empty cell
        partners[y.rows - y.rows[0]] = np.arange(len(y))
        return partners
    longer = max(x, y, key=len)
    raise TableError(
        f"Rows pair by order, but {x.name} has {len(x):,} and {y.name} has {len(y):,}: "
        f"{longer.place(min(len(x), len(y)))} of {longer.name} has no partner. "
        f"Give both an ID column, with a row for each sample. {' '.join(x.notes + y.notes)}".strip()
    )


def _require_no_foreign_ids(
    x: Table, y: Table, links: Sequence[Link], taken: Collection[str]
) -> None:
    """Both tables name their rows, and the names differ."""

    def names_rows(table: Table, column: str, spaces: int) -> bool:
        if column in taken or roles.counts_rows(table, column):
            return False
        if column in table.places:
            return roles.has_id_name(column)
        return roles.has_id_name(column) or all(
            c.count(" ") <= spaces for c in table.text(column)[:20]
        )

    for link in links:
        a, b = link.columns
        spaces = 1 if link.same_name else 0  # a date with its time has one, and a remark more
        if min(link.uniqueness) > 0.9 and names_rows(x, a, spaces) and names_rows(y, b, spaces):
            raise TableError(
                f"Only {link.common} rows pair: {x.name} has IDs like {x.text(a)[0]!r} in {a!r}, "
                f"and {y.name} has IDs like {y.text(b)[0]!r} in {b!r}. Give both the same IDs, "
                "or ask to pair by order."
            )


def _agreeing_columns(
    x: Table, y: Table, links: Sequence[Link], partners: Array, taken: Collection[str]
) -> list[str]:
    """The columns that both tables have. Rows that differ in one cannot belong together."""
    rows, agreeing = np.flatnonzero(partners >= 0), []
    for link in links:
        a, b = link.columns
        is_recoded = _is_recoded(link)
        if not (is_recoded or _is_one_variable(x, y, link, taken)):
            continue
        ours, theirs = x.annotation(a)[rows], y.annotation(b)[partners[rows]]
        left, right = link.codes[0][rows], link.codes[1][partners[rows]]
        if is_recoded:  # each code stands for the one that it first meets
            _, firsts, inverse = np.unique(right, return_index=True, return_inverse=True)
            right = left[firsts[inverse]]
        differ = left != right
        differ &= (ours != "") & (theirs != "")
        if a in x.places and b in y.places:
            differ &= x.column(a)[rows] != y.column(b)[partners[rows]]
        if differ.any():
            first = int(differ.argmax())
            raise TableError(
                f"The order of the rows cannot be right: {a!r} differs between the files in "
                f"{differ.sum():,} of {len(rows):,} rows. It is {ours[first]!r} in {x.name}, "
                f"{x.place(rows[first])}, but {theirs[first]!r} in {y.name}, "
                f"{y.place(partners[rows[first]])}. {_ADVICE}"
            )
        agreeing.append(a)
    return agreeing


def _is_recoded(link: Link) -> bool:
    """Such as male and female in one file, and as many of M and F in the other."""
    if not link.same_name or link.common or max(link.uniqueness) > 0.25:
        return False
    ours, theirs = (sorted(np.unique(codes, return_counts=True)[1]) for codes in link.codes)
    return len(ours) > 1 and ours == theirs


def _is_one_variable(x: Table, y: Table, link: Link, taken: Collection[str]) -> bool:
    """Two measurements may have one name, and two questions the same answers."""
    a, b = link.columns
    if link.common < 2 or link.overlap < 0.5 or any(map(roles.has_counter_name, link.columns)):
        return False
    is_text = a not in x.places and b not in y.places
    if link.same_name and (is_text or a in taken or roles.is_label(a) or roles.has_id_name(a)):
        return True
    same_tally = np.array_equal(np.sort(link.codes[0]), np.sort(link.codes[1]))
    if link.same_name:
        measured_twice = len({*x.numeric} & {*y.numeric}) > 3
        return same_tally and not measured_twice
    return is_text and same_tally and x.text(a)[0].lower() not in ("yes", "no", "y", "n")
