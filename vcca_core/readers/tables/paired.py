"""Two tables as paired views, with a note of everything that was decided on the way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from vcca_core.arrays import VIEWS, Array, Matrix
from vcca_core.readers.tables import columns, roles
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.frames import arrange
from vcca_core.readers.tables.groups import likely_group
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.pairing import id_heading
from vcca_core.readers.tables.samples import MIN_ROWS, Samples, find_samples
from vcca_core.readers.tables.shapes import as_samples
from vcca_core.readers.tables.table import (
    MAX_VALUES,
    Table,
    TableError,
    listed,
    require_within_limits,
)
from vcca_core.readers.tables.views import Features


@dataclass(frozen=True)
class PairedTables:
    """The rows of the first file in their order, and then those that only the second has."""

    x: Matrix  # NaN is a missing value. A row that lacks the view is NaN throughout
    y: Matrix
    columns: tuple[list[str], list[str]]  # before any context window
    ids: Array
    annotations: dict[str, Array]  # labels, groups and other text. "" is missing
    layout: Layout  # with what was left open filled in
    names: tuple[str, str]
    notes: list[str]
    has_both: Array | None = None  # for each row. None if all do
    first_gap: str | None = None  # the error that names the first missing cell of those rows

    def complete(self) -> PairedTables:
        """For a method that takes no missing values: the rows with both views, or an error."""
        if self.first_gap:
            raise TableError(self.first_gap)
        if self.has_both is None:
            return self
        rows = np.flatnonzero(self.has_both)
        note = f"Rows that lack a view ({len(self.ids) - len(rows):,}) are left out."
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            ids=self.ids[rows],
            annotations={name: cells[rows] for name, cells in self.annotations.items()},
            notes=[*self.notes, note],
            has_both=None,
        )


def read_paired(
    x: TableFile, y: TableFile, layout: Layout, annotations: TableFile | None = None
) -> PairedTables:
    files = [file for file in (x, y, annotations) if file]
    found = pair_tables(by_sample([file.read(layout) for file in files], layout), layout)
    pa.default_memory_pool().release_unused()  # Arrow would keep it, and uses it no more
    return found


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

    samples = find_samples(tables, layout, [*labels, *grouping], ignored, notes)
    taken = [{*labels, *grouping, *ignored, *key} for key in samples.keys]
    group = layout.group
    if not grouping:
        sole_keys = (key[0] for key in samples.keys if len(key) == 1)
        if group := likely_group(tables, samples.rows, {*labels, *ignored, *sole_keys}):
            notes.append(f"{group!r} groups the rows, so it is taken as the group.")
            grouping, taken = [group], [names | {group} for names in taken]
    labels = _set_labels_aside(tables, samples.rows, labels, taken, notes)

    chosen = [columns.features(tables[view], taken[view], notes) for view in (0, 1)]
    views = [Features.of(tables[view], *chosen[view], layout.missing, codes={}) for view in (0, 1)]
    notes += [note for view in views for note in view.notes(layout.missing is not None)]
    samples, has_both = _with_values(samples, views, layout, notes)

    features = [{*view.names} for view in views]
    found = _annotations(tables, samples, features, taken, {*labels, *grouping}, ignored)
    for column in grouping:
        lacking = found[column] == ""
        for row in (
            np.flatnonzero(lacking & has_both)[:1] if layout.group or layout.utterance else ()
        ):
            raise TableError(f"{samples.ids[row]!r} has no {column!r}, which every row needs.")
        found[column][lacking] = samples.ids[lacking] + " alone"
    for label in labels[:1]:
        if unlabelled := np.count_nonzero(found[label][has_both] == ""):
            notes.append(f"Rows without a label ({unlabelled:,}) are fitted, but not scored.")

    decided = {
        "id": id_heading(samples.keys[0]) or None,
        "key": samples.keys[0],
        "key_in_view_2": samples.keys[1],
        "labels": tuple(labels),
        "group": group,
        "categories": tuple(categories for _, categories in chosen),
        "missing_codes": tuple(view.codes for view in views),
    }
    layout = layout.model_copy(update=decided)
    gaps = (views[view].first_gap(samples.rows[view][has_both]) for view in (0, 1))
    gap = next(filter(None, gaps), None)
    if gap and layout.arranges_frames:
        raise gap
    x, y = (
        arrange(views[index].rows(samples.rows[index]), view, layout, found)
        for index, view in enumerate(VIEWS)
    )
    return PairedTables(
        x,
        y,
        (views[0].names, views[1].names),
        samples.ids,
        found,
        layout,
        (tables[0].name, tables[1].name),
        notes,
        None if has_both.all() else has_both,
        str(gap) if gap else None,
    )


def _with_values(
    samples: Samples, views: Sequence[Features], layout: Layout, notes: list[str]
) -> tuple[Samples, Array]:
    """The samples to keep, and for each whether it has values in both views."""
    has = [
        (rows >= 0) & view.has_values[rows] for view, rows in zip(views, samples.rows, strict=False)
    ]
    both, kept = has[0] & has[1], has[0] | has[1]
    if layout.arranges_frames:  # an empty frame is then an error, and never a gap in time
        both = kept = (samples.rows[0] >= 0) & (samples.rows[1] >= 0)
    if both.sum() < MIN_ROWS:
        raise TableError(
            f"A fit needs {MIN_ROWS} paired rows, and only {both.sum()} have values in both files. "
            + " ".join(notes)
        )
    fillers = max(np.count_nonzero(kept & ~has[v]) * len(views[v].names) for v in (0, 1))
    if fillers > MAX_VALUES / 4:
        kept = both
    if not kept.all():
        notes.append(f"Left out, for want of values: {listed(samples.ids[~kept])}.")
    for view in views:
        width, size = len(view.names) * layout.window, view.values.size * layout.window
        require_within_limits(view.table.name, int(kept.sum()), width, size, spare=0)
    return Samples([rows[kept] for rows in samples.rows], samples.keys, samples.ids[kept]), both[
        kept
    ]


def _annotations(
    tables: Sequence[Table],
    samples: Samples,
    features: Sequence[Collection[str]],
    taken: Sequence[set[str]],
    needed: Collection[str],
    ignored: Collection[str],
) -> dict[str, Array]:
    """The `needed` columns, and all others but IDs and the numbers of a view."""
    found = {}
    for index, (table, key) in enumerate(zip(tables, samples.keys, strict=True)):
        unwanted = {*ignored, *(features[index] if index < 2 else ())}
        if len(key) == 1:
            unwanted |= {*key}
        if index == 1:
            unwanted |= taken[1] - taken[0]  # the first table has these under other names
        for column in table.columns:
            is_spare = column not in unwanted and (column in key or not roles.is_id(table, column))
            if column not in found and (is_spare or column in needed):
                found[column] = columns.annotation(column, tables, samples.rows)
    return found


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
                notes.append(
                    f"{table.name}: not features, as they give the label away: {listed(copies)}."
                )
                taken[view] |= {*copies}
    return labels
