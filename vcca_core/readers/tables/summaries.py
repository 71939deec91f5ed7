"""Rows such as Mean and Total, which sum up the samples and are none themselves."""

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc

from vcca_core.arrays import Array
from vcca_core.readers.tables.numbers import is_number
from vcca_core.readers.tables.table import Table, listed

_NO_SAMPLE = (
    r"(?i)^((grand|overall|column) |sub-?)?(totals?|sum|summe|gesamt|mean|average|avg|median|"
    r"mittelwert|moyenne|promedio|s\.?d|st(an)?d(ard)?[ ._]*(dev(iation)?|err(or)?)?|stdev|"
    r"s\.?e\.?m|variance|minimum|maximum)([.:]| *[(±].*| all| values?)?$"
)
_MAY_BE_A_NAME = r"(?i)(min|max|n|count|se|cv|var|range|iqr|q[13]|all|\d\d ?%)\W*"
_CLOSING_ROWS = 15
# Left to infer this type from NumPy's overloads, mypy takes a minute.
_STATISTICS: list[Any] = [np.nanmean, np.nansum, np.nanmedian, np.nanmin, np.nanmax, np.nanstd]


def without_summaries(table: Table, trust_names: bool = True) -> Table:
    """Rows that hold features may be called "mean" too: then only the values can be trusted."""
    if table.cells is None or table.text_annotates or len(table) < 4 or not table.numeric:
        return table
    dropped = np.zeros(len(table), bool)
    for column in table.columns[:3] if trust_names else ():
        if column in table.places and not np.isnan(table.column(column)).any():
            continue
        cells = table.written(column)
        named = pc.match_substring_regex(cells, _NO_SAMPLE).to_numpy(zero_copy_only=False)
        # Among classes, "average" is one like any other, and is not confined to the last rows.
        closing = named.sum() < 8 and not named[:-_CLOSING_ROWS].any()
        once = pc.count_distinct(cells.filter(named)).as_py() == named.sum()
        if named.any() and (
            (closing and once and not _is_a_class(cells.to_pylist(), named))
            or pc.count_distinct(cells).as_py() > len(table) / 2
        ):
            dropped |= named

    tags = _tags(table)
    first = len(table) - len(tags)
    after_gaps = np.flatnonzero(np.diff(table.rows) > 1) + 1
    if len(after_gaps) == 1 and after_gaps[0] > max(3, len(table) - _CLOSING_ROWS):
        first = min(first, int(after_gaps[0]))  # without names, only an empty row sets them apart
    for row in range(first, len(table)):
        if dropped[row] or _is_a_statistic(table.values[row], table.values[:row][~dropped[:row]]):
            dropped[row:] = True
            break
    if not dropped.any() or dropped.all():
        return table
    names = [_tag(table, row) or table.place(row) for row in np.flatnonzero(dropped).tolist()]
    kept = table.take(np.flatnonzero(~dropped))
    return kept.noting(f"left out, as they sum up the other rows: {listed(names)}.")


def _is_a_class(cells: list[str], named: Array) -> bool:
    """A rare class has ordinary rows after it."""
    after = cells[int(named.argmax()) :]
    return bool({*after} & {*cells[: -len(after)]} - {""})


def _tag(table: Table, row: int) -> str:
    assert table.cells is not None
    cells = (str(values[row].as_py() or "") for values in table.cells.columns[:3])
    first = next(cells)
    return first or next((cell for cell in cells if cell and not is_number(cell)), "")


def _tags(table: Table) -> list[str]:
    """Of the closing rows whose first cell is empty, a statistic's name or unlike the IDs above."""
    numbered = all(re.search(r"\d", _tag(table, row)) for row in range(3))
    tags = []
    for row in range(len(table) - 1, max(2, len(table) - _CLOSING_ROWS), -1):
        tag = _tag(table, row)
        is_odd = not tag or (numbered and not re.search(r"\d", tag))
        if not (is_odd or re.match(_NO_SAMPLE, tag) or re.fullmatch(_MAY_BE_A_NAME, tag)):
            break
        tags.append(tag)
    return tags


def _is_a_statistic(row: Array, above: Array) -> bool:
    usable = np.isfinite(row) & (np.isfinite(above).sum(0) > 2)
    row, above = row[usable][:50], above[:, np.flatnonzero(usable)[:50]]
    if not len(row):
        return False
    above = np.where(np.isfinite(above), above, np.nan)
    spread, count = np.nanstd(above, 0, ddof=1), np.isfinite(above).sum(0)
    statistics = np.array([*(kind(above, 0) for kind in _STATISTICS), spread, count])
    agreeing = np.abs(statistics - row) <= 0.03 * spread
    return bool(agreeing.mean(1).max() > 0.75)
