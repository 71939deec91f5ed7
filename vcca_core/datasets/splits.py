"""Setting rows aside to tune and to test on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vcca_core.arrays import Array, codes
from vcca_core.datasets.pairs import Pairs


class Split(NamedTuple):
    train: Array
    tune: Array
    test: Array


def held_out_count(total: int) -> int:
    """How many rows or groups to set aside for one purpose: a seventh, or a fifth of a few."""
    return min(max(total // 7, min(total // 5, 20), 1), 20_000)


def folds(groups: ArrayLike, seed: int = 0) -> Iterator[Split]:
    """Splits in which no group, such as a speaker, is on two sides. No group is tested twice.

    The groups' names decide, so the order of the rows makes no difference to who goes where.
    """
    numbers = codes(np.asarray(groups))
    total = int(numbers.max()) + 1
    if total < 3:
        raise ValueError(f"Training, tuning and testing need a group each, and there are {total}.")
    places, count = np.random.RandomState(seed).permutation(total)[numbers], held_out_count(total)
    order = np.argsort(places, kind="stable")
    for fold in range(total // count):
        part = (places[order] - fold * count) % total // count
        yield Split(order[part > 1], order[part == 1], order[part == 0])


def set_aside(pairs: Pairs, seed: int) -> tuple[Pairs, Pairs]:
    """Rows to train on, and a random few that tell when to stop."""
    if len(pairs) < 10:
        raise ValueError(f"{len(pairs)} rows are too few to tell when to stop. Set epochs.")
    order, count = np.random.default_rng(seed).permutation(len(pairs)), held_out_count(len(pairs))
    return pairs[np.sort(order[count:])], pairs[order[:count]]
