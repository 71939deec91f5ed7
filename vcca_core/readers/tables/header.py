"""Which of a file's first lines is its header, and where its rows begin."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array
from vcca_core.readers.tables.numbers import is_number, unit_of
from vcca_core.readers.tables.roles import has_feature_name, has_id_name
from vcca_core.readers.tables.table import MISSING, PAST_A_LIMIT

_COLUMNS = 200  # that are enough to tell a header from a row


@dataclass(frozen=True)
class Line:
    number: int  # of the row
    end: int  # of its last character in the text
    cells: list[str]

    @property
    def filled(self) -> int:
        return 1 + sum(map(bool, self.cells[1:]))  # an index column has no name


def find_start(head: list[Line], known: Collection[str], text: str) -> tuple[int | None, int]:
    """The places in `head` of the header, if there is one, and of the first row."""
    width = max(line.filled for line in head)
    wide = [index for index, line in enumerate(head) if 2 * line.filled > width]
    with_number = (index for index in wide if any(map(is_number, head[index].cells)))
    first = next(with_number, None)
    if first is None:
        top = max(wide, key=lambda index: head[index].filled)
        if _is_like_the_words_below(head[top:], known, text):
            return None, top
    elif above := [index for index in wide if index < first]:
        # Over a lone column of numbers, a title is as wide as the header.
        nearest_first = above[::-1] if width == 1 and first <= 3 else above
        top = max(nearest_first, key=lambda index: len({*head[index].cells[1:]} - {""}))
    elif _is_header([line.cells[:_COLUMNS] for line in head[first:]], known):
        top = first
    else:
        return None, first
    start = top + 1
    while start < min(top + 4, len(head) - 1) and _is_units(head[start].cells, head[start + 1 :]):
        start += 1
    return top, start


def _is_word(cell: str) -> bool:
    return not (is_number(cell) or cell in MISSING or re.match(PAST_A_LIMIT, cell))


def _is_units(cells: list[str], below: list[Line]) -> bool:
    """Words over the columns of numbers, with nothing that could name a sample beside them."""
    under = max(below[-5:], key=lambda line: sum(map(is_number, line.cells[:_COLUMNS]))).cells
    pairs = list(zip(cells[:_COLUMNS], under, strict=False))
    over_numbers = [cell for cell, beneath in pairs if is_number(beneath)]
    words, numbers = sum(map(_is_word, over_numbers)), sum(map(is_number, over_numbers))
    names = [cell for cell, beneath in pairs if _is_word(beneath) and _is_word(cell)]
    if any(re.search(r"\d", name) for name in names):
        return False
    if not cells[0] and set(over_numbers) == {"-"}:  # the unit of a pure number
        return True
    return words > numbers and (words > 1 or len(over_numbers) > 1 or cells[0] in MISSING)


def _is_like_the_words_below(lines: list[Line], known: Collection[str], text: str) -> bool:
    """In a table without numbers, such as one of labels, a heading does not turn up again."""
    cells = lines[0].cells
    if any(cell in known or has_id_name(cell) for cell in cells) or len(lines) < 3:
        return False
    below = text[lines[0].end :]
    for place, cell in enumerate(cells[:10]):
        again = rf'(?:^|[\t\r;|,])[ "]*{re.escape(cell)}[ "]*(?:$|[\t\r;|,])'
        shapes = {re.sub(r"\d+", "0", "".join(line.cells[place : place + 1])) for line in lines}
        if cell and (len(shapes) == 1 or re.search(again, below, re.MULTILINE)):
            return True
    return False


def _is_header(rows: list[list[str]], known: Collection[str]) -> bool:
    """Whether the first of the rows is, although it holds numbers."""
    cells, below = rows[0], [row for row in rows[1:] if len(row) >= len(rows[0])]
    if any(cell in known or has_id_name(cell) for cell in cells) or has_feature_name(cells[0]):
        return True
    if not below:
        return False
    columns = list(zip(*below, strict=False))
    if (not cells[0] and all(columns[0])) or all(len(row) == len(cells) + 1 for row in below):
        return True
    for cell, column in zip(cells, columns, strict=False):
        has_digits = sum(bool(re.search(r"\d", under)) for under in column) > 0.8 * len(column)
        is_numbers = 2 * sum(map(is_number, column)) > len(column)
        if is_numbers and unit_of(cell) and not any(map(unit_of, column)):
            return True  # such as 24h over plain numbers
        if _is_word(cell) and (is_numbers or (has_digits and not re.search(r"\d", cell))):
            return True
    values = np.array([[_value(cell) for cell in row[: len(cells)]] for row in [cells, *below]])
    values = values[:, ~np.isnan(values[0])]
    values = values[~np.isnan(values).any(1)]
    if min(values.shape) < 2:
        return False
    # The last column may be a label's, whose heading is out of step with the others.
    return _are_names(values) or (values.shape[1] > 4 and _are_names(values[:, :-1]))


def _value(cell: str) -> float:
    match = re.match(r"-?\d{1,15}([.,]\d+)?([eE][-+]?\d\d?)?", cell)
    return float(match[0].replace(",", ".")) if match and is_number(cell) else np.nan


def _are_names(values: Array) -> bool:
    """Years, wavelengths and pandas' numbers run in order, or lie far from the values below."""
    first, below = values[0], values[1:]
    if len(set(first)) < len(first):
        return False
    steps = np.diff(values)
    in_order = (steps > 0).all(1) | (steps < 0).all(1)
    even = in_order & np.isclose(steps, steps[:, :1], rtol=0.05, atol=0).all(1)
    low, high = below.min(0), below.max(0)
    beyond, spread = np.maximum(low - first, first - high), high - low
    if below.size >= 20 and len(below) > 1 and (beyond > spread * (2 if in_order[0] else 10)).all():
        return True
    is_apart = len(below) >= 10 and (beyond > spread / 2).mean() > 0.5
    if (len(first) >= 8 or is_apart) and in_order[0] and in_order[1:].mean() < 0.2:
        return True
    is_unlike = (beyond > 0).mean() > 0.5 or ((below % 1).any() and not (first % 1).any())
    counts = first[0] == 0 and first[1] == 1
    if len(first) == 2:
        return bool(counts and is_unlike and (below % 1 > 0).mean() > 0.8)
    return bool(even[0] and even[1:].mean() < 0.2 and (is_unlike or counts or len(first) >= 5))
