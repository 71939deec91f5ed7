"""Columns of categories in a view, which become a column of zeros and ones for each category."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.table import Table, listed

Categories = Mapping[str, Sequence[str]]  # by column

MAX_CATEGORIES = 30
_REMARKS = re.compile(r"(?i)(.*[ _.-])?(comments?|notes?|remarks?|description|date)")
_DATE = re.compile(r"\d{1,4}[-./]\w{1,3}[-./]\d{1,4}")


def categories_of(table: Table, column: str) -> tuple[str, ...]:
    """None for free text and dates, and where a missing header may hide that it is a label."""
    if not table.named or table.text_annotates:
        return ()
    if roles.distinct(table, column) > 2 * MAX_CATEGORIES:
        return ()
    return categories_in(column, table.annotation(column))


def categories_in(column: str, cells: Array) -> tuple[str, ...]:
    """Of text in which "" is missing."""
    found, filled = sorted({*cells} - {""}), np.count_nonzero(cells != "")
    is_prose = sum(len(name.split()) for name in found) > 4 * len(found)
    if _REMARKS.fullmatch(column) or is_prose or any(map(_DATE.match, found)):
        return ()
    is_few = 2 <= len(found) <= min(MAX_CATEGORIES, filled / 3)
    return tuple(found) if is_few and 2 * filled >= len(cells) else ()


def spelt_alike(names: Sequence[str]) -> tuple[str, str] | None:
    """Two that may be one. They are not merged, as the genotypes AA and Aa show."""
    seen: dict[str, str] = {}
    for name in names:
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        if seen.setdefault(plain, name) != name:
            return seen[plain], name
    return None


def indicator_names(column: str, categories: Categories) -> list[str]:
    """Any other column keeps its name."""
    return [f"{column}={name}" for name in categories[column]] if column in categories else [column]


def sources(features: Sequence[str], categories: Categories) -> list[str]:
    """For each feature, the column of the file that it comes from."""
    origins = {name: c for c in categories for name in indicator_names(c, categories)}
    return [origins.get(feature, feature) for feature in features]


def indicators(
    cells: Array, column: str, names: Sequence[str], fault: Callable[[int, str, str], ValueError]
) -> Array:
    """A row whose category is missing has NaN in all of them. `fault` is as a table's."""
    places = pc.index_in(pa.array(cells, pa.string()), pa.array(names)).fill_null(-1).to_numpy()
    for row in np.flatnonzero((places < 0) & (cells != ""))[:1].tolist():
        what = f"{cells[row]!r} is not a category that was learnt: {listed(names)}."
        raise fault(row, column, what)
    found: Array = np.where(places[:, None] < 0, np.nan, places[:, None] == np.arange(len(names)))
    return found
