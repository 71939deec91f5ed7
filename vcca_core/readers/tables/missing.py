"""Cells without a value: empty ones, those past a limit of detection, and codes such as 9999."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array, Matrix, is_sparse
from vcca_core.readers.tables.table import MISSING, PAST_A_LIMIT, Table

Codes = Mapping[str, Sequence[float]]  # by column

_NINES = [99, 999, 9999, 99_999, 999_999, 9_999_999, 999.9, 9999.9, 999.99, 9999.99]
_CODES = np.array([*_NINES, *(-n for n in _NINES), -9, -99.9, -99.99, -999.25, -32_768, 8888])
_ENOUGH = 10  # honest values, to show that a code is not one of them


def numbers(table: Table, columns: Sequence[str]) -> Matrix:
    """With NaN for a cell that is missing. Any other that is not a number is an error."""
    for column in columns:
        if column not in table.places and not _is_missing(table, column).all():
            raise table.not_a_number(int(_is_missing(table, column).argmin()), column)
    values = table.values
    if list(columns) != table.numeric:
        absent = [place for place, column in enumerate(columns) if column not in table.places]
        if absent:  # in a few new rows, a column may have no value at all
            values = np.hstack([values, np.full((len(table), 1), np.nan)])
        places = [table.places.get(column, -1) for column in columns]
        is_a_run = places and min(places) >= 0 and (np.diff(places) == 1).all()
        values = values[:, places[0] : places[-1] + 1] if is_a_run else values[:, places]
    if np.isfinite(values.data if is_sparse(values) else values).all():
        return values
    with np.errstate(invalid="ignore"):
        counts = np.asarray((values * 0 != 0).sum(0)).ravel()
    for place in np.flatnonzero(counts).tolist():
        column = columns[place]
        if column in table.places:
            faulty = ~np.isfinite(table.column(column)) & ~_is_missing(table, column)
            if faulty.any():
                raise table.not_a_number(int(faulty.argmax()), column, int(faulty.sum()) - 1)
    return values


def _is_missing(table: Table, column: str) -> Array:
    if not table.is_written(column) or (table.cells and table.cells[column].type == pa.float64()):
        missing: Array = np.isnan(table.column(column))
        return missing
    cells = table.written(column)
    missing = pc.is_in(cells, pa.array(MISSING)).to_numpy(zero_copy_only=False)
    if column not in table.places or np.isnan(table.column(column)[~missing]).any():
        missing |= pc.match_substring_regex(cells, PAST_A_LIMIT).to_numpy(zero_copy_only=False)
    return missing


def gaps(values: Matrix) -> tuple[Array, Array]:
    """The rows and columns of the missing cells, row by row."""
    rows, places = ((values != values) if is_sparse(values) else np.isnan(values)).nonzero()
    return rows, places


def codes_in(
    values: Matrix, columns: Sequence[str], said: Sequence[float] | None
) -> dict[str, tuple[float, ...]]:
    """For each column that has any: the codes that the user has said, or else the likely ones."""
    if said is None or is_sparse(values):
        return likely_codes(values, columns)
    has = {code: (values == values.dtype.type(code)).any(0) for code in said}
    found = {c: tuple(code for code in has if has[code][place]) for place, c in enumerate(columns)}
    return {column: codes for column, codes in found.items() if codes}


def likely_codes(values: Matrix, columns: Sequence[str]) -> dict[str, tuple[float, ...]]:
    """Numbers such as 9999 and -999 that lie where no other value of their column does."""
    if is_sparse(values) or len(values) <= _ENOUGH:
        return {}
    codes = _CODES.astype(values.dtype)
    ends = np.stack([np.fmin.reduce(values), np.fmax.reduce(values)])
    far: dict[float, dict[int, int]] = {}  # for each code, how often each column has it
    outside: dict[float, list[int]] = {}
    for place in np.flatnonzero(np.isin(ends, codes).any(0)).tolist():
        column = values[:, place]
        is_code = np.isin(column, codes)
        honest = column[~is_code & ~np.isnan(column)]
        is_prices = 2 * np.count_nonzero(honest % 10 >= 9) > len(honest)
        if len(honest) < max(_ENOUGH, len(column) / 4) or is_prices or not np.ptp(honest):
            continue
        for code, count in zip(*np.unique(column[is_code], return_counts=True), strict=True):
            gap = max(code - honest.max(), honest.min() - code) / np.ptp(honest)
            if gap > 2 or (code <= -99 and honest.min() >= 0):
                far.setdefault(float(code), {})[place] = int(count)
            elif gap > 0.5:
                outside.setdefault(float(code), []).append(place)

    found: dict[str, tuple[float, ...]] = {}
    wild = _columns_with_a_lone_peak(values, codes) if far else 0
    for code, counts in far.items():
        # Where many columns have a lone peak, as counts do, a few will be 99 or 999 by chance.
        by_chance = 30 * wild / abs(code) if code > 0 else 0
        if sum(counts.values()) > by_chance + (abs(code) < 100 and code != -99):
            for place in (*counts, *outside.get(code, ())):
                found[columns[place]] = (*found.get(columns[place], ()), code)
    return found


def _columns_with_a_lone_peak(values: Array, codes: Array) -> int:
    sample = values[:: max(1, len(values) // 2000)]
    low = np.fmin.reduce(sample)
    honest = np.where(np.isin(sample, codes) | np.isnan(sample), low, sample)
    second, first = np.sort(honest, 0)[-2:]
    return int(np.count_nonzero(first - second > second - low))


def without_codes(values: Matrix, columns: Sequence[str], codes: Codes) -> Matrix:
    places = {column: place for place, column in enumerate(columns) if column in codes}
    if not places or is_sparse(values):
        return values
    values = values.copy()
    for column, place in places.items():
        values[np.isin(values[:, place], np.array(codes[column], values.dtype)), place] = np.nan
    return values
