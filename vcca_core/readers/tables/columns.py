"""Which columns of paired tables are labels, which are features, and which are neither."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

import numpy as np

from vcca_core.arrays import Array, codes, is_sparse
from vcca_core.readers.tables import missing, roles
from vcca_core.readers.tables.categories import MAX_CATEGORIES, categories_of, spelt_alike
from vcca_core.readers.tables.links import named_alike, plain_name
from vcca_core.readers.tables.table import Table, TableError, listed, missing_column

_FEW_CLASSES = 200
_DATE = re.compile(r"(?i)(.*[ _.-])?date")  # which a spreadsheet may have saved as a number


def matching(patterns: Sequence[str], tables: Sequence[Table]) -> list[str]:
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


def annotation(column: str, tables: Sequence[Table], rows: Sequence[Array]) -> Array:
    """Its cell for each sample, from the first table that has one, and otherwise ""."""
    cells = np.full(len(rows[0]), "", object)
    for table, kept in zip(tables, rows, strict=True):
        if column in table.columns:
            wanted = (cells == "") & (kept >= 0)
            cells[wanted] = table.annotation(column)[kept[wanted]]
    return cells


def twins(
    tables: Sequence[Table], rows: Sequence[Array], taken: Collection[str]
) -> list[tuple[str, str]]:
    """Columns that both views hold alike. They would be all that the views seem to share."""
    (x, y), found = tables[:2], []
    paired = (rows[0] >= 0) & (rows[1] >= 0)
    ours, theirs = rows[0][paired], rows[1][paired]
    for a, b in named_alike(x, y):
        if a in taken or b in taken:
            continue
        if a in x.places and b in y.places:
            first, second = x.column(a)[ours], y.column(b)[theirs]
            known = ~np.isnan(first) & ~np.isnan(second)
        else:
            first, second = x.annotation(a)[ours], y.annotation(b)[theirs]
            known = (first != "") & (second != "")
        first, second = first[known], second[known]
        needed = 1 if a in x.places else 0.9  # a slip of the pen does not make a second variable
        if len(first) and (first == second).mean() >= needed and (first != first[0]).any():
            found.append((a, b))
    return found


def likely_label(
    tables: Sequence[Table], taken: Collection[str], in_both: Sequence[str]
) -> str | None:
    """One that is named so, else the first in a table of labels, else one that both views hold."""
    named = [
        c
        for table in tables
        for c in table.columns
        if roles.is_label(c) and roles.distinct(table, c) > 1
    ]
    apart = [
        column
        for table in tables[2:]
        for column in sorted(table.columns, key=lambda c: roles.is_unique(table, c))
        if not roles.is_id(table, column) and roles.distinct(table, column) > 1
    ]
    x = tables[0]
    few = min(_FEW_CLASSES, len(x) / 3)
    shared = [
        column
        for column in in_both
        if not roles.is_id(x, column) and (column in x.places or roles.distinct(x, column) <= few)
    ]
    return next((column for column in (*named, *apart, *shared) if column not in taken), None)


def label_copies(table: Table, rows: Array, label: str, cells: Array) -> list[str]:
    """Columns that are the label again, under another name or in another code."""
    known = (rows >= 0) & (cells != "")
    if is_sparse(table.values) or not known.any():
        return []
    rows, classes = rows[known], codes(cells[known])
    firsts, count = np.unique(classes, return_index=True)[1], classes.max() + 1

    def agreement(values: Array, sample: slice = slice(None)) -> Array:
        alike: Array = values[rows[sample]] == values[rows[firsts[classes[sample]]]]
        return alike.mean(0)

    copies = [c for c in table.columns if roles.is_label(c) and roles.is_label(label)]
    for column in table.columns:
        if column not in table.places and roles.distinct(table, column) <= 2 * MAX_CATEGORIES:
            # Categories that settle the label give it away, even if there are more of them.
            own = codes(table.text(column)[rows])
            if (
                count > 1
                and len(np.unique(own * count + classes)) == own.max() + 1 <= len(rows) / 3
            ):
                copies.append(column)
    for place, share in enumerate(agreement(table.values, slice(200))):
        column = table.numeric[place]
        same_name = plain_name(column) == plain_name(label)
        if 1 < count <= len(rows) / 4 and share >= (0.8 if same_name else 1):
            values = table.column(column)
            if same_name or (agreement(values) == 1 and len({*values[rows[firsts]]}) == count):
                copies.append(column)
        elif same_name and (table.annotation(column)[rows] == cells[known]).mean() > 0.8:
            copies.append(column)
    return [column for column in dict.fromkeys(copies) if column != label]


def features(
    table: Table, taken: Collection[str], notes: list[str]
) -> tuple[list[str], dict[str, tuple[str, ...]]]:
    """The columns to learn from, and the categories of those that hold text."""
    free = [column for column in table.columns if column not in taken]
    ids = [column for column in free if roles.is_id(table, column)]
    dates = [column for column in free if column in table.places and _DATE.fullmatch(column)]
    text = [column for column in free if column not in table.places and column not in ids]
    categories = {column: names for column in text if (names := categories_of(table, column))}
    text = [column for column in text if column not in categories]
    empty = [column for column in _empty_columns(table) if column not in taken]
    for columns, what in (
        (ids, "not features, as they look like IDs or an index"),
        (dates, "not features, as they are named as dates"),
        (text, "not features, as they hold no numbers"),
        (empty, "not features, as they have no values"),
        (list(categories), "each category becomes a column of zeros and ones in"),
    ):
        if columns:
            notes.append(f"{table.name}: {what}: {listed(columns)}.")
    for column, names in categories.items():
        if alike := spelt_alike(names):
            notes.append(
                f"{table.name}: {alike[0]!r} and {alike[1]!r} in {column!r} are taken as two "
                "categories. If they are one, spell them alike."
            )
    left_out = {*ids, *dates, *text, *empty}
    found = [column for column in free if column not in left_out]
    if not found:
        raise TableError(
            f"{table.name} has no column of numbers left to learn from. {' '.join(notes)}"
        )
    return found, categories


def _empty_columns(table: Table) -> list[str]:
    if is_sparse(table.values):
        return []
    places = np.flatnonzero(np.isnan(table.values[0]))
    empty = [table.numeric[p] for p in places if np.isnan(table.values[:, p]).all()]
    missing.numbers(table, empty)  # numbers that are all written wrongly are an error, not a gap
    return empty
