"""What a column is for, going by its name and its cells: an ID, an index or a label."""

import re

import numpy as np
import pyarrow.compute as pc

from vcca_core.arrays import dense
from vcca_core.readers.tables.table import INDEX, Table

_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|identifier|barcode)|id[ _.-].*|(sample|subject|patient)(id)?"
    r"|name|key)|.*[a-z]I[Dd]"
)
_NUMBERING_NAME = re.compile(r"(?i).*[ _.-](no|nr|num|number|tag|code)\.?")
_COUNTER_NAME = re.compile(r"(?i)(no|nr|num|number|#|row|line|index|idx|obs|s[ ./]?no?)\.?")
_FEATURE_NAME = re.compile(
    r"(?i)(feature|variable|gene|probe(set)?|protein|analyte|metabolite|marker|measure(ment)?"
    r"|parameter|item|taxon|otu|transcript|wavelength)s?([ _.]?(id|name|symbol))?|symbol"
)
_LABEL_NAMES = ("label", "class", "target")


def has_id_name(column: str) -> bool:
    return bool(_ID_NAME.fullmatch(column))


def has_feature_name(column: str) -> bool:
    """Whether its cells would be the names of features."""
    return bool(_FEATURE_NAME.fullmatch(column))


def has_counter_name(column: str) -> bool:
    return column.startswith(INDEX) or bool(_COUNTER_NAME.fullmatch(column))


def is_label(column: str) -> bool:
    return column.lower() in _LABEL_NAMES


def counts_rows(table: Table, column: str) -> bool:
    if column not in table.places or len(table) < 10:
        return False
    values = table.column(column)
    return bool(values[9] - values[0] == 9 and (np.diff(values) == 1).all())


def is_id(table: Table, column: str) -> bool:
    """By its name, or because its cells are all different and not measurements."""
    if table.text_annotates and column in table.places:
        return False
    if has_id_name(column) or column.startswith(INDEX):
        return True
    if table.cells is None:
        return False
    if column not in table.places:
        return is_unique(table, column)
    first = table.values[:10, table.places[column]]
    if len(set(first)) < len(first) or any(not value.is_integer() for value in first.tolist()):
        return False
    if table.named and counts_rows(table, column):
        return True
    head = (str(cell) for cell in table.cells[column][:50].to_pylist())
    is_padded = any(re.fullmatch(r"0\d+", cell) for cell in head)
    is_numbering = has_counter_name(column) or bool(_NUMBERING_NAME.fullmatch(column))
    if is_numbering and not is_padded:
        # A count such as "cell number" is not in order, and leaves most numbers out.
        values = table.column(column)
        is_numbering = bool((np.diff(values) > 0).all() or np.ptp(values) < 1.2 * len(values))
    return (is_padded or is_numbering) and is_unique(table, column)


def distinct(table: Table, column: str) -> int:
    count: int = pc.count_distinct(table.written(column)).as_py()
    return count


def is_unique(table: Table, column: str) -> bool:
    return distinct(table, column) == len(table)


def whole_number_columns(table: Table) -> list[str]:
    """Going by the first rows."""
    if table.cells is None or table.text_annotates or not table.numeric:
        return []
    head = np.nan_to_num(dense(table.values[:100]))
    return [table.numeric[place] for place in np.flatnonzero((head == head.round()).all(0))]
