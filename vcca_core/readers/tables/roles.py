"""What a column is for, when the user has not said: an ID, an index, a label or a feature."""

import re

import numpy as np

from vcca_core.readers.tables.table import INDEX, Table

_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|identifier)|id[ _.-].*|sample|subject|patient|name|key)|.*[a-z]I[Dd]"
)
_LABEL_NAMES = ("label", "class", "target")


def is_index(table: Table, column: str) -> bool:
    """Left by pandas or R, or a count of the rows under any name."""
    if column.startswith(INDEX):
        return True
    if column not in table.places or len(table) < 10 or not table.named:
        return False
    return bool(
        np.array_equal(table.column(column) - table.column(column)[0], np.arange(len(table)))
    )


def is_id(table: Table, column: str) -> bool:
    """By its name, or because its cells are all different and not measurements."""
    if _ID_NAME.fullmatch(column) or is_index(table, column):
        return True
    if table.cells is None:
        return False
    if column in table.places:
        head = (str(cell) for cell in table.cells[column][:50].to_pylist())
        if not any(re.fullmatch(r"0\d+", cell) for cell in head):
            return False
    return is_unique(table, column)


def is_unique(table: Table, column: str) -> bool:
    return len(set(table.text(column))) == len(table)


def is_shared_serial(x: Table, y: Table, column: str) -> bool:
    """Whole numbers that never repeat, and that mostly turn up in the other table too."""
    if not (x.named and y.named and column in x.places and column in y.places):
        return False
    first, second = x.column(column), y.column(column)
    if not (first[:20] == first[:20].round()).all() or len(np.unique(first[:100])) < len(
        first[:100]
    ):
        return False
    return len(np.unique(first)) == len(first) >= 10 and bool(np.isin(first, second).mean() > 0.9)


def is_label(column: str) -> bool:
    return column.lower() in _LABEL_NAMES
