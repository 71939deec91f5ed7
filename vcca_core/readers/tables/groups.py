"""A column that plainly groups the rows, as the subject does in repeated measures."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from vcca_core.arrays import Array, codes
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.columns import annotation
from vcca_core.readers.tables.table import Table

_SUFFIX = r"([ _.-]?(id|no|nr|num|number|code|name))?"
_PERSON = re.compile(
    rf"(?i)(subj|patient|participant|donor|person|individual|speaker|user){_SUFFIX}"
)
# These may name classes, such as cat and dog, or hold counts of them.
_PERHAPS = re.compile(
    r"(?i)(subject|animal|mouse|rat|cow|bird|fish|plant|tree|family|household|litter|cage|"
    rf"child|student|school|plot|site|specimen|sample){_SUFFIX}"
)
_CLASS_OR_TIME = re.compile(
    r"(?i)label|class|target|digit|categor|type|kind|topic|cluster|group|diet|treat|cond|dose|"
    r"stage|grade|level|visit|time|date|day|week|month|year|trial|session|wave|rep|well"
)
_FEW, _MANY = 5, 10  # groups: enough to split by, and more than a class label usually has


def likely_group(
    tables: Sequence[Table], rows: Sequence[Array], taken: Collection[str]
) -> str | None:
    """Of several, one named like a person comes first, and then the one with most groups."""
    paired = (rows[0] >= 0) & (rows[1] >= 0)
    rows, found = [kept[paired] for kept in rows], {}
    for index, table in enumerate(tables):
        columns = [column for column in table.columns if column not in taken]
        if index > 1 and len(columns) == 1:
            continue  # a file of its own was given for it, so it is the label
        for column in filter(table.is_written, columns):
            is_named = _is_named_so(column)
            if (is_named or column not in table.places) and not _CLASS_OR_TIME.search(column):
                cells = annotation(column, tables, rows)
                if count := _groups(column, cells, column in table.places):
                    found[column] = bool(_PERSON.fullmatch(column)), is_named, count
    return max(found, key=found.__getitem__, default=None)


def _is_named_so(column: str) -> bool:
    return bool(_PERSON.fullmatch(column) or _PERHAPS.fullmatch(column)) or roles.has_id_name(
        column
    )


def _groups(column: str, cells: Array, is_numeric: bool) -> int:
    """How many groups the column makes, or 0 if it does not plainly make any."""
    present = cells[cells != ""]
    if len(present) < 0.9 * len(cells):
        return 0
    numbers = codes(present)
    sizes, names = np.bincount(numbers), present[np.unique(numbers, return_index=True)[1][:200]]
    if not _FEW <= len(sizes) <= 0.8 * len(present):
        return 0
    shapes = {re.sub(r"\d+", "0", name) for name in names}
    if is_numeric:
        in_runs = np.count_nonzero(np.diff(numbers)) < len(sizes)
        is_sure = _PERSON.fullmatch(column) or roles.has_id_name(column)
        is_plain = all(re.fullmatch(r"\d+(\.0)?", name) for name in names) and bool(
            is_sure or in_runs or not np.ptp(sizes)
        )
    elif _PERSON.fullmatch(column):
        is_plain = True
    elif _is_named_so(column):
        is_plain = all("0" in shape for shape in shapes) or len(sizes) > _MANY
    else:
        is_a_serial = len(shapes) == 1 and re.fullmatch(r"[^\W\d]+[ _-]?0", shapes.pop())
        is_plain = bool(is_a_serial) and len(sizes) > _MANY
    return len(sizes) if is_plain else 0
