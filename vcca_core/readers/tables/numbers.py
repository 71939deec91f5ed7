"""Finding the columns of numbers among cells of text, however the numbers are written."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array
from vcca_core.readers.tables.layout import Mark
from vcca_core.readers.tables.table import MISSING, PAST_A_LIMIT, Table, TableError, listed

_MINUS, _SPACERS, _SPACE = "\u2212\u2013", "' \u2019\u00a0\u202f\u2009", "[ \u00a0\u202f]"
_DIGITS = rf"[.,]?\d(?:[\d.,{_SPACERS}]*[\d.,])?(?:[eE][-+]?\d+)?"
# Generous, so that a column of "(12)" is reported as faulty numbers instead of passing for text.
_LIKE_A_NUMBER = re.compile(rf"(?:[<>≤≥]=? ?)?[-+{_MINUS}(]?{_DIGITS}[-)]?")
_DATE = re.compile(r"\d{1,2}\.\d{1,2}\.\d{2}(\d{2})?")
_WITH_A_UNIT = re.compile(
    rf"[-+{_MINUS}]?(?:(?P<before>(?:US|R)?[$€£¥₹]|USD|EUR|GBP|CHF){_SPACE}?)?[-+{_MINUS}]?"
    rf"(?P<number>{_DIGITS})(?:(?P<space>{_SPACE}?)"
    r"(?P<after>(?:[^\W\d]|[%‰°$€£¥₹])\S*(?: / \S+| per \w+| [CF])?))?"
)
# Other letters straight after a whole number make a name, as in 12B.
_COMMON_UNIT = re.compile(
    r"[%‰°$€£¥₹].*|[kcmnµμ]?[gm]|[dmµμ][lL]|m?s|h|min|hrs?|yrs?|k?Hz|lbs?|ppm|.+/\D+"
)
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 may be a fraction or a thousand
_TRUTHS = ("false", "true")
_SAMPLE, _BLOCK = 200, 1_000_000  # cells that show a column's kind, and cells parsed at a time


def is_number(cell: str) -> bool:
    return bool(_LIKE_A_NUMBER.fullmatch(cell) and not _DATE.fullmatch(cell)) or bool(unit_of(cell))


def with_numbers(
    name: str,
    cells: pa.Table,
    rows: Array,
    named: bool,
    decimal: Mark | None = None,
    usual: Mark = ".",
) -> Table:
    """One decimal mark holds for the whole file. `usual` is what its delimiter suggests."""
    numbers: dict[str, Array | pa.ChunkedArray | None] = {}
    written: dict[str, pa.ChunkedArray] = {}
    units = []
    for column, values in zip(cells.column_names, cells.columns, strict=True):
        is_text = pa.types.is_string(values.type)
        if (cast := values if values.type == pa.float64() else _cast_if_plain(values)) is None:
            sample = _sample(values) if is_text else []
            if not _mostly_numbers(sample):
                continue
            if unit := _usual_unit(sample):
                values = _without_unit(values, unit)
                units.append(f"{column!r} ({unit})")
        numbers[column] = cast
        if is_text:
            written[column] = values

    awkward = {column: written[column] for column, values in numbers.items() if values is None}
    if not decimal and (awkward or usual == ","):
        decimal = _decimal_mark(name, written, rows, usual)
    for columns, block in _blocks(written if decimal == "," else awkward):
        parsed = _parse(block, decimal or ".").reshape(len(columns), -1)
        numbers.update(zip(columns, parsed, strict=True))
    matrix = np.empty((len(numbers), len(rows)))
    for place, found in enumerate(numbers.values()):
        matrix[place] = found
    if len(written) < len(numbers):  # columns that came as numbers are held only once
        same = dict(zip(numbers, matrix, strict=True))
        kept = [
            pa.array(same[column], from_pandas=True) if values.type == pa.float64() else values
            for column, values in zip(cells.column_names, cells.columns, strict=True)
        ]
        cells = pa.table(kept, cells.column_names)
    notes = [f"{name}: read without their units: {listed(units, show=str)}."] if units else []
    return Table(
        name, cells.column_names, rows, list(numbers), matrix.T, cells, named, notes, decimal or "."
    )


def _cast_if_plain(values: pa.ChunkedArray) -> Array | None:
    try:
        # A cast that fails still reads every cell, so a few are tried first.
        if len(values) > _SAMPLE:
            _cast(values[:5])
        return _cast(values)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return None


def _cast(values: pa.ChunkedArray) -> Array:
    numbers: Array = pc.cast(values, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return numbers


def _sample(values: pa.ChunkedArray) -> list[str]:
    """Cells that are not missing, from all over the column."""
    present = values.filter(pc.invert(pc.is_in(values, pa.array(MISSING))))
    count = min(len(present), 30 if len(values) < 1000 else _SAMPLE)
    cells: list[str] = present.take(np.linspace(0, len(present) - 1, count, dtype=int)).to_pylist()
    return cells


def _mostly_numbers(sample: list[str]) -> bool:
    """Over a third are. The others are then faults, not a sign that the column is text."""
    units = Counter(unit_of(cell) for cell in sample if not _LIKE_A_NUMBER.fullmatch(cell))
    with_other_units = units.total() - units.pop("", 0) - max(units.values(), default=0)
    numbers = sum(is_number(cell) or cell.lower() in _TRUTHS for cell in sample)
    past_a_limit = sum(bool(re.match(PAST_A_LIMIT, cell)) for cell in sample if not is_number(cell))
    return 3 * (numbers - with_other_units) > len(sample) - past_a_limit


def unit_of(cell: str) -> str:
    """The kg of 70 kg, or the $ of $14."""
    match = _WITH_A_UNIT.fullmatch(cell)
    if not match or bool(match["before"]) == bool(match["after"]):
        return ""
    unit = match["before"] or match["after"]
    is_a_name = match["after"] and not match["space"] and match["number"].isdecimal()
    return "" if is_a_name and not _COMMON_UNIT.fullmatch(unit) else unit


def _usual_unit(sample: list[str]) -> str:
    """A cell in another unit is then a fault, and is never taken at its face value."""
    units = Counter(unit_of(cell) for cell in sample if not _LIKE_A_NUMBER.fullmatch(cell))
    unit, count = max(units.items(), key=lambda item: item[1] if item[0] else 0, default=("", 0))
    return unit if 3 * count > len(sample) else ""


def _without_unit(values: pa.ChunkedArray, unit: str) -> pa.ChunkedArray:
    pattern = rf"^([-+{_MINUS}]?)\Q{unit}\E{_SPACE}?|{_SPACE}?\Q{unit}\E$"
    return pc.replace_substring_regex(values, pattern, r"\1", max_replacements=1)


def _blocks(columns: dict[str, pa.ChunkedArray]) -> Iterator[tuple[list[str], pa.Array]]:
    """Short columns end to end, because each call compiles its pattern anew."""
    names = list(columns)
    step = max(1, _BLOCK // max(1, len(columns[names[0]]))) if names else 1
    for start in range(0, len(names), step):
        block = names[start : start + step]
        yield block, pa.concat_arrays([chunk for c in block for chunk in columns[c].chunks])


def _decimal_mark(name: str, written: dict[str, pa.ChunkedArray], rows: Array, usual: Mark) -> Mark:
    """The mark that more columns prove: 0,5 and 1.234.567 can only go with a decimal comma."""

    def proofs(mark: Mark, block: pa.Array, columns: int) -> int:
        fits = pc.and_(_matches(block, "[.,]"), _matches(_plain(block, mark), _PLAIN))
        proves = pc.and_not(fits, _matches(block, _EITHER)).to_numpy(zero_copy_only=False)
        return int(proves.reshape(columns, -1).any(1).sum())

    for length in (20, len(rows)):  # the first rows nearly always settle it
        blocks = list(_blocks({column: values[:length] for column, values in written.items()}))
        for_comma, for_point = (sum(proofs(m, b, len(c)) for c, b in blocks) for m in (",", "."))
        if for_comma or for_point:
            return "," if for_comma > for_point else "."
    unclear = _EITHER if usual == "," else _EITHER.replace("[.,]", ",")
    for columns, block in blocks:
        if (found := pc.index(_matches(block, unclear), True).as_py()) >= 0:
            (column, row), cell = divmod(found, len(rows)), block[found].as_py()
            raise TableError(
                f"{name}, row {rows[row]}, column {columns[column]!r}: {cell} may have a decimal "
                f"{'comma' if ',' in cell else 'point'} or a thousands separator. "
                "Name the decimal mark."
            )
    return "."


def _parse(values: pa.Array, mark: Mark) -> Array:
    values = pc.if_else(pc.is_in(values, pa.array(MISSING)), None, values)
    if mark == "." or not pc.any(pc.match_substring(values, ".")).as_py():
        simple = pc.replace_substring(values, ",", ".") if mark == "," else values
        if (numbers := _cast_if_plain(simple)) is not None:
            return numbers
    plain = _plain(values, mark)
    truths = pc.cast(pc.index_in(pc.utf8_lower(values), pa.array(_TRUTHS)), pa.string())
    return _cast(pc.if_else(_matches(plain, _PLAIN), plain, truths))


def _plain(values: pa.Array, mark: Mark) -> pa.Array:
    """Without thousands separators, and with a point. A stray point spoils a comma's number."""
    separator = f"[{',' if mark == '.' else '.'}{_SPACERS}]"
    for minus in _MINUS:
        values = pc.replace_substring(values, minus, "-")
    groups = rf"[1-9]\d{{0,2}}({separator}\d{{3}})+|[1-9]\d?({separator}\d\d)+{separator}\d{{3}}"
    grouped = _matches(values, rf"^[-+]?({groups})([{mark}]\d*)?$")
    if pc.any(grouped).as_py():
        values = pc.if_else(grouped, pc.replace_substring_regex(values, separator, ""), values)
    if mark == ",":
        values = pc.replace_substring(pc.replace_substring(values, ".", "?"), ",", ".")
    return values


def _matches(values: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(values, pattern)
