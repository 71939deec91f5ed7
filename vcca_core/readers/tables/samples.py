"""The samples of two views and a table of labels, and the row that each has in each file."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from vcca_core.arrays import Array
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.pairing import Pairing, pair, row_ids
from vcca_core.readers.tables.table import Table, TableError, listed

MIN_ROWS = 20


class Samples(NamedTuple):
    rows: list[Array]  # for each table, the row of each sample, or -1 if it has none
    keys: list[tuple[str, ...]]  # for each table, the columns that paired it
    ids: Array


def find_samples(
    tables: Sequence[Table],
    layout: Layout,
    taken: Collection[str],
    ignored: Collection[str],
    notes: list[str],
) -> Samples:
    """Those of the first table, and then those that only the second has."""
    x, y = tables[:2]
    partners, key, how = pair(x, y, layout, taken, ignored)
    keys = [key.columns(side) if key else () for side in (0, 1)]
    paired = partners >= 0
    only_in_y = np.delete(np.arange(len(y)), partners[paired])
    ids = row_ids(x, keys[0])
    unpaired = ids[~paired], row_ids(y, keys[1])[only_in_y] if len(only_in_y) else ids[:0]

    said = [f"{paired.sum():,} rows pair {how}"]
    for table, names in zip((x, y), unpaired, strict=True):
        if len(names):
            said.append(f"{table.name}: rows without a partner ({len(names):,}): {listed(names)}.")
    if paired.sum() < MIN_ROWS:
        raise TableError(f"A fit needs {MIN_ROWS} paired rows. Only {' '.join(said + notes)}")
    if layout.utterance and not paired.all():
        raise TableError(f"{said[1]} Frames cannot be left out of an utterance.")
    notes += said
    rows = [np.r_[np.arange(len(x)), np.full(len(only_in_y), -1)], np.r_[partners, only_in_y]]

    for third in tables[2:]:
        pairings = _pair_labels(tables, layout, taken, ignored, len(only_in_y) > 0)
        found = np.full(len(rows[0]), -1)
        for view, pairing in pairings.items():
            wanted = (found < 0) & (rows[view] >= 0)
            found[wanted] = pairing.partners[rows[view][wanted]]
        if (count := np.count_nonzero(found >= 0)) < paired.sum() / 10:
            raise TableError(f"Only {count} rows of {third.name} have a partner.")
        _, key, how = next(iter(pairings.values()))
        rows.append(found)
        keys.append(key.columns(1) if key else ())
        notes.append(f"{third.name} pairs {how}")
    return Samples(rows, keys, np.concatenate([ids, unpaired[1]]))


def _pair_labels(
    tables: Sequence[Table],
    layout: Layout,
    taken: Collection[str],
    ignored: Collection[str],
    needs_both: bool,
) -> dict[int, Pairing]:
    """How a third table pairs, by view. It may share its IDs with only one of them."""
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
            if found[view].key and not needs_both:
                break
    if by_key := {view: pairing for view, pairing in found.items() if pairing.key}:
        return by_key
    if 0 not in found:
        raise refusals[0]
    return {0: found[0]}
