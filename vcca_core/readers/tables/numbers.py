"""Finding the columns of numbers among cells of text, however the numbers are written."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array
from vcca_core.readers.tables.table import MISSING, Table, TableError

Mark = Literal[".", ","]

_MINUS, _SPACERS = "\u2212", "' \u2019\u00a0\u202f"
# Generous, so that a column of "12 %" is reported as faulty numbers instead of passing for text.
LIKE_A_NUMBER = rf"^[-+{_MINUS}(]?[$€£]?[.,]?\d[\d.,{_SPACERS}]*([eE][-+]?\d+)?[-%$€£)]?$"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 may be a fraction or a thousand
_TRUTHS = pa.array(["false", "true"])
_DATE = r"^\d{1,2}\.\d{1,2}\.\d{2}(\d{2})?$"


def with_numbers(name: str, cells: pa.Table, rows: Array, named: bool, notes: list[str]) -> Table:
    """One decimal mark holds for the whole file."""
    numbers: dict[str, Array | None] = {}
    for column, values in zip(cells.column_names, cells.columns, strict=True):
        try:
            numbers[column] = _cast(values)
        except pa.ArrowInvalid, pa.ArrowNotImplementedError:
            if pa.types.is_string(values.type) and _has_numbers(values):
                numbers[column] = None

    awkward = [column for column, values in numbers.items() if values is None]
    written = [column for column in numbers if pa.types.is_string(cells[column].type)]
    mark = _decimal_mark(name, cells, rows, awkward, written)
    for column in written if mark == "," else awkward:
        numbers[column] = _parse(cells[column], mark)
    matrix = np.empty((len(numbers), len(rows)))
    for place, values in enumerate(numbers.values()):
        matrix[place] = values
    return Table(name, cells.column_names, rows, list(numbers), matrix.T, cells, named, notes)


def _cast(values: pa.ChunkedArray) -> Array:
    numbers: Array = pc.cast(values, pa.float64(), safe=False).to_numpy()
    return numbers


def _has_numbers(values: pa.ChunkedArray) -> bool:
    """In over a third of its cells. The others are then faults, not a sign that it is text."""
    present = values.filter(pc.invert(pc.is_in(values, pa.array(MISSING))))
    numbers = pc.and_not(_matches(present, LIKE_A_NUMBER), _matches(present, _DATE))
    truths = pc.is_in(pc.utf8_lower(present), _TRUTHS)
    return bool(3 * pc.sum(pc.or_(numbers, truths), min_count=0).as_py() > len(present))


def _decimal_mark(
    name: str, cells: pa.Table, rows: Array, awkward: list[str], written: list[str]
) -> Mark:
    def proves(mark: Mark, column: str) -> bool:
        values = cells[column]
        fits = pc.and_(pc.match_substring(values, mark), _matches(_plain(values, mark), _PLAIN))
        return bool(pc.any(pc.and_not(fits, _matches(values, _EITHER))).as_py())

    commas = [c for c in awkward if pc.any(pc.match_substring(cells[c], ",")).as_py()]
    if not commas:
        return "."
    for_comma, for_point = (sum(proves(m, c) for c in written) for m in (",", "."))
    if for_comma or for_point:
        return "," if for_comma > for_point else "."
    for column in commas:
        row = pc.index(_matches(cells[column], r"^[-+]?\d{1,3},\d{3}$"), True).as_py()
        if row >= 0:
            raise TableError(
                f"{name}, row {rows[row]}, column {column!r}: {cells[column][row]} may have a "
                "decimal comma or a thousands separator. Save the file with decimal points and "
                "no separators."
            )
    return "."


def _parse(values: pa.ChunkedArray, mark: Mark) -> Array:
    plain = _plain(values, mark)
    truths = pc.cast(pc.index_in(pc.utf8_lower(values), _TRUTHS), pa.string())
    return _cast(pc.if_else(_matches(plain, _PLAIN), plain, truths))


def _plain(values: pa.ChunkedArray, mark: Mark) -> pa.ChunkedArray:
    """Without thousands separators, and with a point. A stray point spoils a comma's number."""
    separator = f"[{',' if mark == '.' else '.'}{_SPACERS}]"
    values = pc.replace_substring(values, _MINUS, "-")
    grouped = _matches(values, rf"^[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+([{mark}]\d*)?$")
    values = pc.if_else(grouped, pc.replace_substring_regex(values, separator, ""), values)
    if mark == ",":
        values = pc.replace_substring(pc.replace_substring(values, ".", "?"), ",", ".")
    return values


def _matches(values: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(values, pattern)
