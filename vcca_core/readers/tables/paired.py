"""Two tables as paired views, with a note of everything that was decided on the way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import VIEWS, Array, Matrix, View
from vcca_core.readers.tables import columns, roles
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.frames import arrange
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.pairing import Pairing, id_heading, pair, row_ids
from vcca_core.readers.tables.shapes import as_samples
from vcca_core.readers.tables.table import Table, TableError, listed, require_within_limits

MIN_ROWS = 20


@dataclass(frozen=True)
class PairedTables:
    """The paired rows, in the order of the first file."""

    x: Matrix
    y: Matrix
    columns: tuple[list[str], list[str]]  # before any context window
    ids: Array
    annotations: dict[str, Array]  # labels, groups and other text: never features. "" is missing
    layout: Layout  # with what was left open filled in
    names: tuple[str, str]
    notes: list[str]


def read_paired(
    x: TableFile, y: TableFile, layout: Layout, annotations: TableFile | None = None
) -> PairedTables:
    files = [file for file in (x, y, annotations) if file]
    return pair_tables(by_sample([file.read(layout) for file in files], layout), layout)


def by_sample(tables: Sequence[Table], layout: Layout) -> list[Table]:
    """Each table with a row a sample, and names of its own for the columns of a third."""
    found = [as_samples(table, [t for t in tables if t is not table] or tables) for table in tables]
    is_asked_for = any(name.startswith("column ") for name in layout.named_columns())
    if len(found) > 2 and not found[2].named and not is_asked_for:
        names = [column.replace("column", "label") for column in found[2].columns]
        found[2] = found[2].renamed(names if len(names) > 1 else ["label"])
    return found


def pair_tables(tables: Sequence[Table], layout: Layout) -> PairedTables:
    """Of tables from `by_sample`. The first two are the views, and a third only annotates them."""
    notes = [note for table in tables for note in table.notes]
    labels = columns.matching(layout.labels, tables)
    ignored = columns.matching(layout.ignore, tables)
    grouping = columns.matching([c for c in (layout.group, layout.utterance) if c], tables)

    rows, keys = _paired_rows(tables, layout, [*labels, *grouping], ignored, notes)
    declared = {*labels, *grouping, *ignored}
    taken = [declared | {*key} for key in keys]
    labels = _set_labels_aside(tables, rows, labels, taken, notes)
    features = [columns.features(tables[view], taken[view], notes) for view in (0, 1)]

    found = {}
    for index, table in enumerate(tables):
        is_an_id = len(keys[index]) == 1
        unwanted = {*(features[index] if index < 2 else ()), *ignored}
        unwanted |= {*keys[index]} if is_an_id else set()
        unwanted |= taken[1] - taken[0] - {*keys[0]} if index == 1 else set()  # only repeats
        for column in table.columns:
            is_spare = column not in unwanted and (
                column in keys[index] or not roles.is_id(table, column)
            )
            if column not in found and (is_spare or column in (*labels, *grouping)):
                found[column] = columns.annotation(column, tables, rows)
    ids = row_ids(tables[0], keys[0])[rows[0]]
    for column in grouping:
        for row in np.flatnonzero(found[column] == "")[:1].tolist():
            raise TableError(f"The sample {ids[row]!r} has no {column!r}, which every row needs.")
    for label in labels[:1]:
        if missing := np.count_nonzero(found[label] == ""):
            notes.append(f"Rows without a label ({missing:,}) are fitted, but not scored.")

    layout = layout.model_copy(
        update={
            "id": id_heading(keys[0]) or None,
            "key": keys[0],
            "key_in_view_2": keys[1],
            "labels": tuple(labels),
        }
    )
    x, y = (
        _view(tables[index], features[index], rows[index], view, layout, found)
        for index, view in enumerate(VIEWS)
    )
    names = tables[0].name, tables[1].name
    return PairedTables(x, y, (features[0], features[1]), ids, found, layout, names, notes)


def _paired_rows(
    tables: Sequence[Table],
    layout: Layout,
    taken: Collection[str],
    ignored: Collection[str],
    notes: list[str],
) -> tuple[list[Array], list[tuple[str, ...]]]:
    """For each table, the row of each sample (-1 if it has none) and the columns of its key."""
    x, y = tables[:2]
    pairing = pair(x, y, layout, taken, ignored)
    rows = [np.flatnonzero(pairing.partners >= 0), pairing.partners[pairing.partners >= 0]]
    keys = [pairing.key.columns(side) if pairing.key else () for side in (0, 1)]
    count = len(rows[0])
    said = [f"{count:,} rows pair {pairing.how}"]
    for table, kept, key in zip(tables, rows, keys, strict=False):
        if len(kept) < len(table):
            ids = np.delete(row_ids(table, key), kept)
            said.append(
                f"{table.name}: left out for want of a partner ({len(ids):,}): {listed(ids)}."
            )
    if count < MIN_ROWS:
        raise TableError(f"A fit needs {MIN_ROWS} paired rows. Only {' '.join(said + notes)}")
    if layout.utterance and count < len(x):
        raise TableError(f"{said[1]} Frames cannot be left out of an utterance.")
    notes += said

    for third in tables[2:]:
        view, pairing = _pair_labels(tables, layout, taken, ignored)
        rows.append(pairing.partners[rows[view]])
        keys.append(pairing.key.columns(1) if pairing.key else ())
        if (rows[2] < 0).mean() > 0.9:
            raise TableError(f"Only {(rows[2] >= 0).sum()} rows of {third.name} have a partner.")
        notes.append(f"{third.name} pairs {pairing.how}")
    return rows, keys


def _pair_labels(
    tables: Sequence[Table], layout: Layout, taken: Collection[str], ignored: Collection[str]
) -> tuple[int, Pairing]:
    """The view that a third table pairs with, and how. It may share its IDs with only one."""
    third = tables[2]
    if not {*layout.id_columns} <= {*third.columns}:
        layout = layout.model_copy(update={"id": None, "key": ()})
    found, refusals = {}, []
    for view in (0, 1):
        try:
            found[view] = pair(tables[view], third, layout, taken, ignored)
        except TableError as refusal:
            refusals.append(refusal)
        else:
            if found[view].key:
                return view, found[view]
    if 0 not in found:
        raise refusals[0]
    return 0, found[0]


def _set_labels_aside(
    tables: Sequence[Table],
    rows: Sequence[Array],
    labels: list[str],
    taken: list[set[str]],
    notes: list[str],
) -> list[str]:
    """The labels. They, their copies and what both views hold alike are added to `taken`."""
    twins = columns.twins(tables, rows, taken[0] | taken[1])
    if twins:
        shown = listed([a for a, _ in twins])
        notes.append(f"Not features, as both tables hold the same values: {shown}.")
    declared = set[str]().union(*taken)
    if not labels and (label := columns.likely_label(tables, declared, [a for a, _ in twins])):
        labels = [label]
        notes.append(f"{label!r} is taken as the label.")
    for view, table in enumerate(tables[:2]):
        taken[view] |= {*labels, *(twin[view] for twin in twins)}
        if len(labels) == 1:
            cells = columns.annotation(labels[0], tables, rows)
            copies = columns.label_copies(table, rows[view], labels[0], cells)
            if copies := [column for column in copies if column not in taken[view]]:
                notes.append(f"{table.name}: not features, as they are labels: {listed(copies)}.")
                taken[view] |= {*copies}
    return labels


def _view(
    table: Table,
    features: list[str],
    rows: Array,
    view: View,
    layout: Layout,
    annotations: dict[str, Array],
) -> Matrix:
    width, size = len(features) * layout.window, table.values.size * layout.window
    require_within_limits(table.name, len(rows), width, size, spare=0)
    values = table.numbers(features)
    is_whole = np.array_equal(rows, np.arange(len(table)))
    return arrange(values if is_whole else values[rows], view, layout, annotations)
