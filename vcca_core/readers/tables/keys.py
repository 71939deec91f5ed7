"""The key that pairs two tables: the one that the user named, or the one that the files show."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vcca_core.arrays import Array
from vcca_core.readers.tables import roles
from vcca_core.readers.tables.links import Link, find_links, link
from vcca_core.readers.tables.table import INDEX, Table, TableError, missing_column

_NEARLY_UNIQUE = 0.8  # with more repeats than this allows, a column holds groups, not faulty IDs


@dataclass(frozen=True)
class Key:
    links: Sequence[Link]
    why: str
    only_counts: bool = False  # True if it numbers the rows of both, and so proves nothing

    def columns(self, side: int) -> tuple[str, ...]:
        return tuple(link.columns[side] for link in self.links)

    def codes(self) -> tuple[Array, Array]:
        """One number for each distinct key, in each table's rows."""
        joint = np.concatenate(self.links[0].codes)
        for part in self.links[1:]:
            codes = np.concatenate(part.codes)
            joint = np.unique(joint * (codes.max() + 1) + codes, return_inverse=True)[1]
        first, second = np.split(joint, [len(self.links[0].codes[0])])
        return first, second

    def described(self) -> str:
        ours, theirs = (" and ".join(map(repr, self.columns(side))) for side in (0, 1))
        which = f"the column{'s' if len(self.links) > 1 else ''} {ours}"
        return which if ours == theirs else f"{which} (in the other file {theirs})"


def named_key(x: Table, y: Table, names: Sequence[str]) -> Key:
    """A name that only one table has stands for the other's column with the same values."""
    for name in names:
        if name not in x.columns and name not in y.columns:
            raise missing_column(name, x, y)
    ours, theirs = (
        [name for name in names if name in table.columns and name not in other.columns]
        for table, other in ((x, y), (y, x))
    )
    links = [link(x, name, y, name) for name in names if name not in (*ours, *theirs)]
    if len(ours) == len(theirs):
        links += [link(x, a, y, b) for a, b in zip(ours, theirs, strict=True)]
    else:
        found = sorted(find_links(x, y), key=lambda link: (link.same_name, link.common))
        for side, name in [*((0, name) for name in ours), *((1, name) for name in theirs)]:
            fitting = [link for link in found if link.columns[side] == name and link.overlap > 0.5]
            if not fitting:
                raise missing_column(name, (y, x)[side])
            links.append(fitting[-1])
    return Key(links, "as asked")


def find_key(x: Table, y: Table, links: Sequence[Link], taken: Collection[str]) -> Key | None:
    """The best evidence comes first. `taken` columns, such as labels, are no key on their own."""
    free = [link for link in links if not {*link.columns} & {*taken}]
    ids = sorted((link for link in free if _holds_ids(x, y, link)), key=_strength, reverse=True)
    real = [link for link in ids if not _is_numbering(x, y, link)]
    why = "which names each row once in both files"

    best = real[0] if real else None
    if best and min(best.uniqueness) == 1 and best.overlap > 0.5:
        return Key([best], why)
    if several := _several_columns(x, y, links):
        return several
    if best:
        return Key([best], why)  # pairing then names the repeated ID, or counts the few pairs
    for found in ids:
        if key := _numbering_key(x, y, found):
            return key
    return None


def _strength(link: Link) -> tuple[bool, bool, int, bool, bool]:
    is_named = all(map(roles.has_id_name, link.columns))
    return link.overlap > 0.5, min(link.uniqueness) == 1, link.common, is_named, link.same_name


def _holds_ids(x: Table, y: Table, link: Link) -> bool:
    a, b = link.columns
    if min(link.uniqueness) < _NEARLY_UNIQUE or not link.common:
        return False
    if a not in x.places or b not in y.places:
        return link.same_name or link.common >= 3
    if roles.is_id(x, a) and roles.is_id(y, b):
        return True
    if any(re.search(r"(?i)rank|order", column) for column in link.columns) and not link.same_name:
        return False
    come_first = (
        x.columns.index(a) == 0 or roles.is_id(x, a),
        y.columns.index(b) == 0 or roles.is_id(y, b),
    )
    are_tags = min(link.uniqueness) == 1 and x.column(a).min() > 1  # ranks would start at 1
    if link.overlap >= 0.9 and (link.same_name or all(come_first) or are_tags):
        return True
    return link.common > 5 + 3 * _common_by_chance(x.column(a), y.column(b))


def _common_by_chance(ours: Array, theirs: Array) -> float:
    """Measurements that merely lie in the same range agree as often when one is moved a step."""
    ours, theirs = (np.unique(values[np.abs(values) < 1e18]) for values in (ours, theirs))
    if (ours % 1).any() or (theirs % 1).any():
        return math.inf
    step = math.gcd(*np.diff(ours).astype(int).tolist())
    return max(int(np.isin(ours + shift * step, theirs).sum()) for shift in (-2, -1, 1, 2))


def _is_numbering(x: Table, y: Table, link: Link) -> bool:
    """Numbers that a program may have given to the rows as they stood."""
    sides = list(zip((x, y), link.columns, strict=True))
    return all(roles.counts_rows(*side) for side in sides) or any(
        roles.has_counter_name(column) and column in table.places for table, column in sides
    )


def _numbering_key(x: Table, y: Table, link: Link) -> Key | None:
    """None leaves it to the order. A run of numbers from 101 on is an ID, not a count."""
    a, b = link.columns
    only_counts = roles.counts_rows(x, a) and roles.counts_rows(y, b)
    is_an_index = a.startswith(INDEX) or b.startswith(INDEX)
    starts = {x.column(a)[0], y.column(b)[0]}
    has_a_purpose = link.same_name and not roles.has_counter_name(a)
    if only_counts and (is_an_index or (starts <= {0, 1} and not has_a_purpose)):
        return None
    is_shifted = only_counts and starts == {0, 1} and len(x) == len(y)
    if is_shifted or (is_an_index and not link.common == len(x) == len(y)):
        raise TableError(
            f"The index columns of {x.name} and {y.name} differ, so it is unclear how their "
            f"rows pair. Name {a!r} as the ID column, or ask to pair by order."
        )
    if link.same_name or only_counts or link.common == len(x) == len(y):
        return Key([link], "which numbers the rows of both", only_counts)
    return None


def _several_columns(x: Table, y: Table, links: Sequence[Link]) -> Key | None:
    """Such as a donor and a visit. Smaller sets are tried first, and so are IDs and text."""

    def is_a_name(link: Link) -> bool:
        return link.columns[0] not in x.places or roles.has_id_name(link.columns[0])

    whole = roles.whole_number_columns(x)
    parts = [
        link
        for link in links
        if link.overlap > 0.5
        and min(link.uniqueness) < 1
        and (is_a_name(link) or (link.same_name and link.columns[0] in whole))
    ]
    parts.sort(key=lambda link: (not link.same_name, not is_a_name(link), -link.common))
    for chosen in (each for size in (2, 3, 4) for each in combinations(parts[:6], size)):
        key = Key(chosen, "which together name each row once in both files")
        too_few = math.prod(len(link.sets[0]) for link in chosen) < len(x)
        if too_few or any(len({*key.columns(side)}) < len(chosen) for side in (0, 1)):
            continue
        joint = Link(("", ""), key.codes())
        needed = 0.5 if any(map(is_a_name, chosen)) else 0.8
        if min(joint.uniqueness) == 1 and joint.overlap > needed:
            in_order = sorted(chosen, key=lambda link: x.columns.index(link.columns[0]))
            return Key(in_order, key.why)
    return None
