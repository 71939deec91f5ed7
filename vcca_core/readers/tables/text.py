"""Finding the table in delimited text: its delimiter, its cells, and what stands around them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from vcca_core.arrays import Array
from vcca_core.readers.tables.header import Line, find_start
from vcca_core.readers.tables.layout import Layout, Mark
from vcca_core.readers.tables.numbers import is_number, with_numbers
from vcca_core.readers.tables.table import (
    MISSING,
    Table,
    TableError,
    distinct_names,
    listed,
    require_within_limits,
)

DELIMITERS = "\t;|, "  # the first wins a tie: 1,5;2,5 splits evenly at its commas too
_HEAD_ROWS, _HEAD_SIZE = 60, 4_000_000
LARGE = 10_000_000  # characters, from which numbers are parsed as they are read, to save memory
_FRACTION = re.compile(r"-?(?![1-9]\d{0,2}\.\d{3}$)\d+\.\d*[1-9]\d*([eE][-+]?\d+)?")  # not 1.234
_COMMENT = re.compile(r'\n *"?(?:#(?!N/A|[A-Z/0]+[!?])|//)([^\r\n]*)')  # not Excel's #DIV/0!


def table_in_text(name: str, text: str, layout: Layout, delimiters: str = DELIMITERS) -> Table:
    if "\n" not in text[:_HEAD_SIZE]:
        text = text.replace("\r", "\n")
    text, comments = _without_comments(unicodedata.normalize("NFC", text))
    text, delimiter = _delimited(text, delimiters)
    if not (head := _head(text, delimiter)):
        raise TableError(f"{name} is empty.")
    width = _usual_width(head)
    require_within_limits(name, text.count("\n", head[0].end) - 1, width)
    top, start = find_start(head, layout.named_columns(), text)

    notes = []
    if first := start if top is None else top:
        above = " ".join(head[0].cells).strip()
        notes.append(f"the table starts in row {head[first].number}, below {above[:60]!r}.")
    if top is None:
        header = _commented_header(comments, head[start].number, delimiter, width)
    else:
        header = head[top].cells
        if all(is_number(cell) or not cell for cell in header):
            notes.append(f"the row {listed(header, 3, str)} is taken as the header.")
        for line in head[top + 1 : start]:
            units = listed([cell for cell in line.cells if cell], 4)
            notes.append(f"row {line.number} is skipped, as it holds units or the like: {units}.")
    if not header:
        notes.append("there is no header, so the columns are numbered.")
    if comments:
        notes.append(f"comments are skipped, in rows {listed(list(comments), show=str)}.")

    names = _names(header, head[start:], width)
    skipped = head[start - 1] if start else Line(0, 0, [])
    tail = text[max(skipped.end, len(text) - 100_000) :]
    footnotes = _footnotes(tail, delimiter, len(names), notes)
    if not re.compile(r"\S").search(text, skipped.end, len(text) - len(footnotes)):
        raise TableError(f"{name} has a header but no rows.")
    body = pa.py_buffer(text.encode())  # a slice of this copies nothing
    body = body[len(text[: skipped.end].encode()) : len(body) - len(footnotes.encode())]
    measured = _measured(names, head[start:]) if len(text) > LARGE and layout.decimal != "," else []
    cells, every_row = _body(name, body, delimiter, names, skipped.number, measured)
    del body
    cells, rows = _without_gaps(cells, every_row, bool(header), notes)
    if not len(rows):
        raise TableError(f"{name} has a header but no rows.")
    usual: Mark = "," if delimiter == ";" else "."
    table = with_numbers(name, cells, rows, bool(header), layout.decimal, usual)
    empty = np.searchsorted(
        rows, every_row[~np.isin(every_row, np.r_[rows, list(comments)].astype(int))]
    )
    return replace(
        table,
        notes=[*(f"{name}: {note}" for note in notes), *table.notes],
        empty_rows=tuple(empty[empty < len(rows)].tolist()),
    )


def _without_comments(text: str) -> tuple[str, dict[int, str]]:
    """Comments become empty lines, so that rows keep their numbers. Each is given by its row."""
    if "#" not in text and "//" not in text:
        return text, {}
    last = [line for line in text[-_HEAD_SIZE:].splitlines() if line.strip()][-20:]
    if sum(bool(_COMMENT.match(f"\n{line}")) for line in last) > 0.8 * len(last):
        return text, {}  # the rows' IDs are #1, #2 and so on
    text, comments, row, counted = f"\n{text}", {}, 0, 0
    for match in _COMMENT.finditer(text):
        row, counted = row + text.count("\n", counted, match.end()), match.end()
        comments[row] = match[1]
    return _COMMENT.sub("\n", text)[1:], comments


def _commented_header(
    comments: dict[int, str], first_row: int, delimiter: str, width: int
) -> list[str]:
    """NumPy and others write the header as a comment. It is taken out of `comments`."""
    fitting = {}
    for row, comment in comments.items():
        for cells in (comment.split(), comment.split(","), comment.split(delimiter)):
            if row < first_row and len(cells) == width and not all(map(is_number, cells)):
                fitting[row] = [cell.strip(' "') for cell in cells]
    if not fitting:
        return []
    row = max(reversed(fitting), key=lambda row: len(set(fitting[row])))  # not a row of units
    del comments[row]
    return fitting[row]


def _delimited(text: str, delimiters: str) -> tuple[str, str]:
    """The delimiter, and the text without any padding that only lines its columns up."""
    start = text[:_HEAD_SIZE]

    def evenness(delimiter: str) -> float:
        lines = "".join(islice(io.StringIO(start, newline=""), 1000))
        return _evenness(
            _head(_unpadded(lines) if delimiter == " " else lines, delimiter), delimiter
        )

    delimiter, best = delimiters[0], 0.0
    for candidate in delimiters:
        if best < 1 and (score := evenness(candidate)) > best:
            delimiter, best = candidate, score
    if delimiter != " ":
        return text, delimiter
    # Where every gap is two spaces or more, a single one is part of a name.
    widths = {len(line.cells) for line in _head(_unpadded(start, r" {2,}", "\t"), "\t")}
    if len(widths) == 1 and min(widths) > 1 and not re.search(r"\d -?\d", start):
        return _unpadded(text, r" {2,}", "\t"), "\t"
    return _unpadded(text), " "


def _unpadded(text: str, gap: str = r"[ \t]{2,}|\t", delimiter: str = " ") -> str:
    text = re.sub(gap, delimiter, text).replace("\r", "").strip(" \t")
    for edge in {" ", delimiter}:
        text = text.replace(f"\n{edge}", "\n").replace(f"{edge}\n", "\n")
    return text


def _head(text: str, delimiter: str) -> list[Line]:
    """The first rows that are not empty."""
    source, lines = io.StringIO(text[:_HEAD_SIZE], newline=""), []
    try:
        for number, cells in enumerate(islice(csv.reader(source, delimiter=delimiter), 1000), 1):
            if any(stripped := [cell.strip() for cell in cells]):
                lines.append(Line(number, source.tell(), stripped))
            if len(lines) == _HEAD_ROWS:
                break
    except csv.Error:  # with the wrong delimiter, a wide row is one enormous cell
        return []
    return lines


def _usual_width(head: list[Line]) -> int:
    return Counter(len(line.cells) for line in reversed(head)).most_common(1)[0][0]


def _evenness(head: list[Line], delimiter: str) -> float:
    """1 if a delimiter cuts many of the later rows into the same number of cells."""
    if not head or (width := _usual_width(head)) == 1:
        return 0.1 * bool(head)
    body = head[len(head) // 2 :]
    if delimiter == " ":
        words = {line.cells[0] for line in body if not is_number(line.cells[0])}
        is_a_phrase = width == 2 and 0 < 2 * len(words) < len(body)  # such as "stage 2"
        if is_a_phrase or not any(is_number(cell) for line in body for cell in line.cells):
            return 0
    return round(sum(len(line.cells) == width for line in body) / len(body) + 0.2)


def _names(header: list[str], rows: list[Line], width: int) -> list[str]:
    if len(header) == width - 1 and header and any(line.cells[-1] for line in rows):
        header = ["", *header]  # R gives its row names no heading
    if not any(header[width:]):
        header = header[:width]
    if not header or not any(any(line.cells[len(header) :]) for line in rows):
        header = [*header, *(f"column {place + 1}" for place in range(len(header), width))]
    return distinct_names(header)


def _footnotes(text: str, delimiter: str, width: int, notes: list[str]) -> str:
    """Closing lines of words, with no other cell beside them."""
    lines = text.splitlines(keepends=True)
    end, footnote = len(text), ""
    for above, line in reversed(list(pairwise(lines)) if width > 1 else []):
        cells = [cell for cell in next(csv.reader([line.strip()], delimiter=delimiter), []) if cell]
        if cells:
            is_words = re.search(r"[^\W\d]{2}[ :]|[^\W\d] [^\W\d]", line)
            is_apart = not above.replace(delimiter, "").strip() and not is_number(cells[0])
            if not (is_words or is_apart) or len(cells) > 1 or line.count('"') % 2:
                break
            footnote = cells[0]
        end -= len(line)
    if not footnote:
        return ""
    notes.append(f"the table ends above {footnote[:60]!r}.")
    return text[end:]


def _measured(names: list[str], rows: list[Line]) -> list[str]:
    """Columns that start with plain fractions, whose spelling need not be kept.

    The first column is never among them, so that a row of NA differs from an empty one.
    """
    columns = zip(names, *(line.cells for line in rows[:5]), strict=False)
    return [
        name for name, *cells in islice(columns, 1, None) if any(map(_FRACTION.fullmatch, cells))
    ]


def _body(
    name: str, body: pa.Buffer, delimiter: str, names: list[str], above: int, measured: list[str]
) -> tuple[pa.Table, Array]:
    """The `measured` columns come as numbers, unless one of their cells is none."""
    kinds = dict.fromkeys(names, pa.string()) | dict.fromkeys(measured, pa.float64())
    uneven: list[pyarrow.csv.InvalidRow] = []

    def on_uneven(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "error" if row.text.replace(delimiter, "").strip(' "') else "skip"

    try:
        read = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            # Only a single thread knows the number of a faulty row.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven,
            ),
            pyarrow.csv.ConvertOptions(column_types=kinds, null_values=MISSING),
        )
    except pa.ArrowInvalid:
        if measured:
            return _body(name, body, delimiter, names, above, [])
        if not uneven:
            raise
        row = uneven[-1]
        raise TableError(
            f"{name}, row {above + row.number}: {row.actual_columns} cells, where the table has "
            f"{row.expected_columns} columns. The row starts with {row.text[:40]!r}."
        ) from None
    numbers = np.arange(1, len(read) + len(uneven) + 1)
    rows = above + np.delete(numbers, [row.number - 1 for row in uneven])

    columns = [pc.utf8_trim_whitespace(c) if c.type == pa.string() else c for c in read.columns]
    return pa.table(columns, names), rows


def _without_gaps(
    cells: pa.Table, rows: Array, named: bool, notes: list[str]
) -> tuple[pa.Table, Array]:
    """Without empty rows, repeats of the header, and unnamed columns with a remark at most."""
    names, kept, used = cells.column_names, [], np.zeros(len(rows), bool)
    for column, values in zip(names, cells.columns, strict=True):
        is_unnamed = re.fullmatch(r"\(index\)|column \d+", column)
        if is_unnamed or not used.all():
            is_text = values.type == pa.string()
            filled = (pc.binary_length(values) if is_text else values.is_valid()).to_numpy() > 0
            if is_unnamed and filled.sum() <= (len(rows) / 10 if named else 0):
                if filled.any():
                    remark = str(values.filter(filled)[0].as_py())
                    notes.append(f"{remark[:60]!r} in row {rows[filled][0]} is beside the table.")
                continue
            used |= filled
        kept.append(column)
    if named and len(kept) > 1 and all(cells[c].type == pa.string() for c in kept[-2:]):
        repeats = pc.and_(*(pc.equal(cells[column], column) for column in kept[-2:])).to_numpy()
        used &= ~repeats
    cells = cells.select(kept) if len(kept) < len(names) else cells
    return (cells, rows) if used.all() else (cells.filter(used), rows[used])
