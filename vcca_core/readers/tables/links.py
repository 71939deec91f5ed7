"""Columns of two tables that hold the same things, however each file spells them."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vcca_core.arrays import Array
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.table import Table

_CANDIDATES = 10  # columns of each kind that are compared with the other table's
_SHARED_NAMES = 3  # with more columns of numbers named alike, both tables measure the same things


def spellings(cells: pa.Array) -> list[pa.Array]:
    """The cells as written, and then ever more loosely."""
    replace = pc.replace_substring_regex
    whole = replace(cells, r"^(\d+)[.,]0+$", r"\1")
    letters = "a-zA-Z"  # all of Unicode's take far longer to compile
    if pc.all(pc.string_is_ascii(whole)).as_py() is False:
        letters = r"\pL"
        whole = pa.array([unicodedata.normalize("NFKC", cell) for cell in whole.to_pylist()])
    # R turns punctuation into dots, and puts an X before a digit.
    as_r = replace(replace(whole, rf"[^{letters}0-9]+", "."), r"^X(\d)", r"\1")
    lower = pc.utf8_lower(as_r)
    unpadded = replace(lower, r"(^|\D)0+(\d)", r"\1\2")
    return [
        cells,
        whole,
        as_r,
        lower,
        unpadded,
        replace(unpadded, rf"([{letters}])\.(\d)", r"\1\2"),
    ]


def loosely(cells: pa.Array) -> pa.Array:
    return spellings(cells)[-1]


@dataclass(frozen=True)
class Link:
    """A column of each table, with one code for the cells that mean the same."""

    columns: tuple[str, str]
    codes: tuple[Array, Array]
    respelt: tuple[str, str] | None = None  # two cells that are alike only if spelt loosely

    @cached_property
    def sets(self) -> tuple[Array, Array]:
        ours, theirs = (np.flatnonzero(np.bincount(codes)) for codes in self.codes)
        return ours, theirs

    @cached_property
    def common(self) -> int:
        return int(np.isin(*self.sets).sum())

    @property
    def overlap(self) -> float:
        return self.common / min(map(len, self.sets))

    @property
    def uniqueness(self) -> tuple[float, float]:
        """The share of each table's rows that the column tells apart."""
        return len(self.sets[0]) / len(self.codes[0]), len(self.sets[1]) / len(self.codes[1])

    @property
    def same_name(self) -> bool:
        return plain_name(self.columns[0]) == plain_name(self.columns[1])


def plain_name(column: str) -> str:
    return re.sub(r"[ _.]", "", column).casefold()


def link(x: Table, a: str, y: Table, b: str) -> Link:
    """By the strictest spelling that matches the most, and makes no two IDs of a table one."""
    encoded = x.written(a).dictionary_encode(), y.written(b).dictionary_encode()
    ours, theirs = (column.dictionary for column in encoded)
    found, respelt = pc.index_in(theirs, ours), None
    if len(theirs) - found.null_count < min(len(ours), len(theirs)):
        for step, (left, right) in enumerate(zip(spellings(ours), spellings(theirs), strict=True)):
            looser = pc.index_in(right, left)
            if looser.null_count < found.null_count and _are_distinct(left, right):
                new = pc.index(pc.and_(found.is_null(), looser.is_valid()), True).as_py()
                if step > 1:  # that 103.0 is 103 needs no word
                    respelt = ours[looser[new].as_py()].as_py(), theirs[new].as_py()
                found = looser
    places = found.fill_null(-1).to_numpy().astype(np.int64)
    recoded = np.where(places < 0, len(ours) + np.arange(len(theirs)), places)
    first, second = (column.indices.to_numpy().astype(np.int64) for column in encoded)
    return Link((a, b), (first, recoded[second]), respelt)


def _are_distinct(*columns: pa.Array) -> bool:
    return all(pc.count_distinct(cells).as_py() == len(cells) for cells in columns)


def find_links(x: Table, y: Table, ignored: Collection[str] = ()) -> list[Link]:
    """Every pair of columns that could bear on which rows belong together."""
    ours, theirs = ([c for c in naming_columns(t) if c not in ignored] for t in (x, y))
    pairs = [(a, b) for a in ours for b in theirs]
    alike = [(a, b) for a, b in named_alike(x, y) if a not in ignored]
    numeric = [(a, b) for a, b in alike if a in x.places and b in y.places]
    pairs += [(a, b) for a, b in alike if a not in x.places or b not in y.places][:_CANDIDATES]
    if len(numeric) <= _SHARED_NAMES and len(numeric) < max(len(x.numeric), len(y.numeric)):
        pairs += numeric
    else:
        whole = {*roles.whole_number_columns(x)}
        pairs += [(a, b) for a, b in numeric[:_SHARED_NAMES] if a in whole]
        pairs += [(a, b) for a, b in numeric if roles.is_label(a)]
    return [link(x, a, y, b) for a, b in dict.fromkeys(pairs)]


def named_alike(x: Table, y: Table) -> list[tuple[str, str]]:
    if not (x.named and y.named):
        return []
    exact = dict.fromkeys(filter(y.is_written, y.columns))
    theirs = {plain_name(column): column for column in exact}
    ours = filter(x.is_written, x.columns)
    pairs = ((a, a if a in exact else theirs.get(plain_name(a))) for a in ours)
    return [(a, b) for a, b in pairs if b]


def naming_columns(table: Table) -> list[str]:
    """Text, columns named like IDs, and whole numbers that hardly repeat."""
    if table.cells is None:
        return []
    named = [c for c in table.columns if roles.has_id_name(c) or roles.has_counter_name(c)]
    named = list(filter(table.is_written, named))
    text = [c for c in table.columns if c not in table.places]
    serials = []
    for column in roles.whole_number_columns(table):
        head = table.values[:2000, table.places[column]]
        if len(np.unique(head)) >= 0.8 * len(head):
            serials.append(column)
    serials = serials[:3] + serials[-1:]
    return list(dict.fromkeys([*named[:_CANDIDATES], *text[:_CANDIDATES], *serials]))
