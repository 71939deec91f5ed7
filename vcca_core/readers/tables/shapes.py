"""Tables that do not have a row a sample: with samples in columns, or with a row a value."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.binary import array_table
from vcca_core.readers.tables.links import find_links, loosely, naming_columns
from vcca_core.readers.tables.numbers import with_numbers
from vcca_core.readers.tables.summaries import without_summaries
from vcca_core.readers.tables.table import Table, distinct_names, require_within_limits

_VALUE_NAME = re.compile(r"(?i)values?|val|result|count|abundance|expression|intensity")
_LONG_WIDTH = 8  # columns, at most, in a table with a row a value
_FEW = 10  # names in common, below which they prove nothing


def as_samples(table: Table, others: Sequence[Table]) -> Table:
    """With a row a sample. The samples are those that the other tables name."""
    if table.text_annotates:
        return table
    if _has_samples_in_columns(table, others):
        table = turned(table)
    elif long := _long_form(table, others):
        table = widened(table, *long)
    return without_summaries(table)


def with_features(table: Table, features: Sequence[str]) -> Table:
    """With a row a sample, where the names of the features are known."""
    wanted = {*features}
    if not wanted & {*table.columns} and not table.text_annotates:
        for column in table.columns[:_LONG_WIDTH] if table.cells else ():
            if not wanted <= {*table.text(column)}:
                continue
            if roles.is_unique(table, column) or len(table.columns) > _LONG_WIDTH:
                return without_summaries(turned(table, column))
            if value := _value_column(table):
                rest = [c for c in table.columns if c not in (column, value)]
                samples = [c for c in rest if not roles.is_unique(table, c)]
                samples = [c for c in samples if not _follows(table, c, _codes(table, [column]))]
                return widened(table, samples, column, value) if samples else table
    return without_summaries(table)


def turned(table: Table, names: str | None = None) -> Table:
    """Its columns of numbers become rows. The column `names` holds the names of the features."""
    table = without_summaries(table, trust_names=False)
    names = names or _name_column(table)
    samples = [column for column in table.numeric if column != names]
    require_within_limits(table.name, len(samples), len(table), table.values.size)
    places = {column: place for place, column in enumerate(table.columns, 1)}
    rows = np.array([places[sample] for sample in samples])
    if table.cells is None:
        found = array_table(table.name, table.values.T)
    else:
        cells = pa.concat_arrays([table.written(sample) for sample in samples])
        by_feature = np.arange(len(cells)).reshape(len(samples), -1).T
        features = table.text(names) if names else [f"column {n + 1}" for n in range(len(table))]
        ids = {"sample": pa.array(samples)} if table.named else {}
        found = _assembled(table, ids, list(features), cells.take(by_feature.ravel()), rows)
    found = replace(found, notes=table.notes, turned=True, named=bool(names) or table.named)
    return found.noting(
        f"its samples are in columns, so its {len(table):,} rows are read as features."
    )


def widened(table: Table, samples: Sequence[str], feature: str, value: str) -> Table:
    """A row for each sample, and a column for each name in the column `feature`."""
    rows, columns = _codes(table, samples), _codes(table, [feature])
    height, width = rows.max() + 1, columns.max() + 1
    require_within_limits(table.name, height, width)
    places = np.full((width, height), -1)
    places[columns, rows] = np.arange(len(table))
    for row in np.flatnonzero(places[columns, rows] != np.arange(len(table)))[:1].tolist():
        raise table.fault(
            row,
            feature,
            f"{table.text(samples[0])[row]!r} has another value of {table.text(feature)[row]!r} "
            f"in {table.place(places[columns[row], rows[row]])}. Keep one of them.",
        )
    firsts = np.unique(rows, return_index=True)[1]
    others = (c for c in table.columns if c not in (feature, value) and _follows(table, c, rows))
    described = {column: table.written(column).take(firsts) for column in others}
    features = table.written(feature).unique().to_pylist()
    cells = table.written(value).take(pa.array(places.ravel(), mask=places.ravel() < 0))
    found = _assembled(table, described, features, cells.fill_null(""), table.rows[firsts])
    return replace(found, notes=table.notes).noting(
        f"it has a row for each value, so each {feature!r} becomes a column ({width:,} of them)."
    )


def _assembled(
    table: Table, first: dict[str, pa.Array], features: list[str], cells: pa.Array, rows: Array
) -> Table:
    """`cells` holds the features' columns end to end."""
    columns = [cells.slice(start, len(rows)) for start in range(0, len(cells), len(rows))]
    joined = pa.table([*first.values(), *columns], distinct_names([*first, *features]))
    return with_numbers(table.name, joined, rows, True, table.decimal)


def _name_column(table: Table) -> str | None:
    """The column that would name the features, if the samples are in columns."""
    first = table.columns[0]
    is_names = roles.has_feature_name(first) or (table.named and roles.is_id(table, first))
    if first in table.places and is_names:
        return first
    return next((column for column in table.columns[:5] if column not in table.places), None)


def _has_samples_in_columns(table: Table, others: Sequence[Table]) -> bool:
    if len(table.numeric) < _FEW:
        return False
    names, other = _name_column(table), others[0]
    lists_features = bool(names and roles.has_feature_name(names))
    count = len(table.numeric) - (names in table.places)
    if not table.named:
        # Single-cell tools write Matrix Market files with a column for each cell.
        both_by_cell = ".mtx" in table.name and ".mtx" in other.name and len(other.numeric) == count
        fits_turned = len(other) == count and len(other.numeric) != len(table)
        return len(table) != len(other) and (fits_turned or both_by_cell)
    headings = loosely(pa.array(table.numeric))

    def are_headings(cells: pa.Array) -> bool:
        common = pc.is_in(headings, loosely(cells)).true_count
        return bool(common >= _FEW and (2 * common > min(len(cells), count) or lists_features))

    # Numbers of rows would match the numbers that pandas gives to columns.
    by_ids = any(
        are_headings(each.written(column))
        for each in others
        for column in naming_columns(each)
        if len(each) < 50 * count
        and (not roles.counts_rows(each, column) or (names and len(each) != len(table)))
    )
    is_unlike_samples = lists_features or len(table) < 2 * _FEW
    by_size = is_unlike_samples and len(table) != len(other) == count and not naming_columns(other)
    both_turned = (
        names
        and _name_column(other)
        and (is_unlike_samples or len(table) != len(other))
        and not (roles.has_id_name(names) and names.lower().startswith(("sample", "subject")))
        and are_headings(pa.array(other.numeric, pa.string()))
    )
    if not (by_ids or by_size or both_turned):
        return False
    if by_ids and lists_features:
        return True
    # A table of distances between samples has them in its rows too.
    return not any(
        link.overlap > 0.5 and link.columns[0] == names and max(link.uniqueness) > 0.8
        for link in find_links(table, other)
        if not (lists_features and roles.has_feature_name(link.columns[1]))
    )


def _long_form(table: Table, others: Sequence[Table]) -> tuple[list[str], str, str] | None:
    """The columns of the samples, of the features' names and of the values."""
    if not 3 <= len(table.columns) <= _LONG_WIDTH or len(table.numeric) > 4:
        return None
    if len(table) == len(others[0]) and not any(map(roles.has_feature_name, table.columns)):
        return None
    if not (value := _value_column(table)):
        return None
    rest = [column for column in table.columns if column != value]
    counts = {column: roles.distinct(table, column) for column in rest}
    repeated = [column for column in rest if 1 < counts[column] <= 0.7 * len(table)]
    named = [column for column in repeated if roles.has_feature_name(column)]
    if len(repeated) < 2:
        return None

    linked = {*filter(roles.has_id_name, repeated)}
    for column in (c for c in repeated if c not in linked):
        cells = loosely(table.written(column).unique())
        for each in others:
            candidates = dict.fromkeys([*naming_columns(each), *({column} & {*each.columns})])
            theirs = (loosely(each.written(c).unique()) for c in candidates)
            if any(2 * pc.is_in(cells, found).true_count > len(cells) for found in theirs):
                linked.add(column)
    for feature in [*named, *(column for column in repeated if column not in linked)]:
        features = _codes(table, [feature])
        samples = [c for c in repeated if c in linked and not _follows(table, c, features)]
        if not samples:
            continue
        rows = _codes(table, samples)
        grid = (rows.max() + 1) * counts[feature]
        is_full = grid <= 3 * len(table) and len(
            np.unique(rows * counts[feature] + features)
        ) > 0.9 * len(table)
        explained = (
            roles.is_id(table, c) or _follows(table, c, rows) or _follows(table, c, features)
            for c in rest
            if c in table.places
        )
        if is_full and all(explained):
            return samples, feature, value
    return None


def _value_column(table: Table) -> str | None:
    """Numbers that name samples or features each come up equally often, and values do not."""

    def is_balanced(column: str) -> bool:
        sizes = np.bincount(_codes(table, [column]))
        return bool(sizes.max() > 1 and (sizes == sizes.max()).mean() > 0.6)

    numeric = [column for column in table.numeric if not roles.is_id(table, column)]
    named = filter(_VALUE_NAME.fullmatch, numeric)
    return next(named, None) or min(reversed(numeric), key=is_balanced, default=None)


def _codes(table: Table, columns: Sequence[str]) -> Array:
    """Numbered in the order in which they first appear."""
    joined = pc.binary_join_element_wise(*map(table.written, columns), "\0")
    codes: Array = joined.dictionary_encode().indices.to_numpy().astype(np.int64)
    return codes


def _follows(table: Table, column: str, groups: Array) -> bool:
    """Whether it has a single value in each group."""
    codes, firsts = _codes(table, [column]), np.unique(groups, return_index=True)[1]
    return bool((codes == codes[firsts[groups]]).all())
