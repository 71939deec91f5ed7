"""Finding the table in delimited text: its delimiter, its header, and what stands above it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from vcca_core.readers.tables.numbers import LIKE_A_NUMBER, with_numbers
from vcca_core.readers.tables.table import (
    MISSING,
    Table,
    TableError,
    distinct_names,
    require_within_limits,
)

DELIMITERS = "\t;|, "  # the first wins a tie: 1,5;2,5 splits evenly at its commas too
_HEAD_ROWS, _HEAD_SIZE = 60, 4_000_000
_SUMMARY = r"^(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b:?$"

Row = list[str]


@dataclass(frozen=True)
class _Line:
    number: int  # of the row
    end: int  # of its last character in the text
    cells: Row

    @property
    def filled(self) -> int:
        return 1 + sum(map(bool, self.cells[1:]))  # an index column has no name


def table_in_text(
    name: str, text: str, known: Collection[str] = (), delimiters: str = DELIMITERS
) -> Table:
    """`known` holds names that the user expects in the header."""
    heads = {delimiter: _head(text, delimiter) for delimiter in delimiters}
    delimiter = max(heads, key=lambda d: _evenness(heads[d], d))
    head = heads[delimiter]
    if not head:
        raise TableError(f"{name} is empty.")
    width = _usual_width(head)
    require_within_limits(name, text.count("\n", head[0].end) - 1, width)
    first, has_header = _first_row(head, width, known)

    notes = []
    if first:
        above = " ".join(head[0].cells).strip()
        notes.append(f"{name}: the table starts in row {head[first].number}, below {above[:60]!r}.")
    header = head[first].cells if has_header else [f"column {i + 1}" for i in range(width)]
    if not has_header:
        notes.append(f"{name} has no header, so its columns are numbered.")
    elif all(_is_number(cell) or not cell for cell in header):
        notes.append(f"{name}: the row {', '.join(header[:3])}, ... is taken as the header.")
    header = [""] * (len(header) == width - 1) + header  # R gives its row names no heading
    header = header[:width] if not any(header[width:]) else header
    skipped = head[first + has_header - 1] if first + has_header else _Line(0, 0, [])
    cells, rows = _body(
        name, text[skipped.end :], delimiter, distinct_names(header), skipped.number
    )
    return with_numbers(name, cells, rows, has_header, notes)


def _head(text: str, delimiter: str) -> list[_Line]:
    """The first rows that are not empty."""
    source, lines = io.StringIO(text[:_HEAD_SIZE], newline=""), []
    try:
        for number, cells in enumerate(islice(csv.reader(source, delimiter=delimiter), 1000), 1):
            if any(stripped := [cell.strip() for cell in cells]):
                lines.append(_Line(number, source.tell(), stripped))
            if len(lines) == _HEAD_ROWS:
                break
    except csv.Error:  # with the wrong delimiter, a wide row is one enormous cell
        return []
    return lines


def _usual_width(head: list[_Line]) -> int:
    return Counter(len(line.cells) for line in reversed(head)).most_common(1)[0][0]


def _evenness(head: list[_Line], delimiter: str) -> float:
    """The share of the later rows that a delimiter cuts into the same number of cells."""
    if not head or _usual_width(head) == 1:
        return 0.1 * bool(head)
    body = head[len(head) // 2 :]
    if delimiter == " " and not any(map(_is_number, body[-1].cells)):
        return 0
    return round(sum(len(line.cells) == _usual_width(head) for line in body) / len(body) + 0.2)


def _first_row(head: list[_Line], width: int, known: Collection[str]) -> tuple[int, bool]:
    """Which line starts the table, and whether it is a header."""
    wide = [index for index, line in enumerate(head) if 2 * line.filled > width] or [0]
    with_number = (index for index in wide if any(map(_is_number, head[index].cells)))
    first = next(with_number, len(head))
    if above := [index for index in wide if index < first]:
        # Over a lone column of numbers, a title is as wide as the header.
        nearest_first = above[::-1] if width == 1 and first <= 3 else above
        return max(nearest_first, key=lambda index: head[index].filled), True

    cells, below = head[first].cells, head[-1].cells
    over_numbers = (cell for cell, under in zip(cells, below, strict=False) if _is_number(under))
    return first, (
        not cells[0]
        or any(cell in known or cell.lower() == "id" for cell in cells)
        or any(not _is_number(cell) and cell not in MISSING for cell in over_numbers)
        or (_counts_up(cells) and not _counts_up(below))
    )


def _counts_up(cells: Row) -> bool:
    """As pandas' numbered columns, years and wavelengths do. The last may be a label's."""
    numbers = [float(cell) for cell in cells if re.fullmatch(r"\d{1,9}(\.\d+)?", cell)]
    steps = np.diff(numbers[:-1] if len(numbers) > 3 else numbers)
    even = len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.05)
    return bool(even and len(numbers) >= len(cells) - 2)


def _is_number(cell: str) -> bool:
    return bool(re.match(LIKE_A_NUMBER, cell))


def _body(
    name: str, text: str, delimiter: str, names: list[str], above: int
) -> tuple[pa.Table, np.ndarray]:
    if not text.strip():
        raise TableError(f"{name} has a header but no rows.")
    uneven: list[pyarrow.csv.InvalidRow] = []

    def on_uneven(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "error" if row.text.replace(delimiter, "").strip() else "skip"

    try:
        read = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            # Only a single thread knows the number of a faulty row.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        if not uneven:
            raise
        row = uneven[-1]
        raise TableError(
            f"{name}, row {above + row.number}: {row.actual_columns} cells, where the table has "
            f"{row.expected_columns} columns. The row starts with {row.text[:40]!r}."
        ) from None
    numbers = np.arange(1, len(read) + len(uneven) + 1)
    rows = above + np.delete(numbers, [row.number - 1 for row in uneven])

    columns, used = {}, np.zeros(len(read), bool)
    for column, values in zip(names, read.columns, strict=True):
        values = pc.utf8_trim_whitespace(values)
        filled = pc.binary_length(values).to_numpy() > 0
        if filled.any() or not re.fullmatch(r"\(index\)|column \d+", column):
            columns[column], used = values, used | filled
    cells = pa.table(columns) if used.all() else pa.table(columns).filter(used)
    if not used.any():
        raise TableError(f"{name} has a header but no rows.")
    if re.match(_SUMMARY, last := cells[0][-1].as_py(), re.IGNORECASE):
        raise TableError(f"{name}, row {rows[used][-1]}: {last!r} is not a sample. Remove the row.")
    return cells, rows[used]
