"""How much of a known factor a simple model can read from some features."""

from functools import partial
from typing import NamedTuple

import numpy as np

from vcca_core.analysis.svm import LinearSVM
from vcca_core.analysis.tasks import Splits, mean_average_precision, r2, regression
from vcca_core.arrays import Array, chunks
from vcca_core.datasets.factors import Factor, Kind

METRICS: dict[Kind, str] = {"class": "accuracy", "number": "R2", "angle": "R2", "tags": "mAP"}


class Probe(NamedTuple):
    tuning: float
    test: float
    svm: LinearSVM | None = None


def probe(features: Splits, factor: Factor, values: Splits) -> Probe | None:
    """On the rows where the factor is known. None if a split has none."""
    known = [factor.known(part) for part in values]
    if not all(rows.any() for rows in known):
        return None
    if not all(rows.all() for rows in known):
        features, values = (
            Splits(*(part[rows] for part, rows in zip(parts, known, strict=True)))
            for parts in (features, values)
        )
    if factor.kind == "class":
        svm = LinearSVM.tuned(features.train, values.train, features.tune, values.tune)
        tuning, test = map(svm.accuracy, features[1:], values[1:], strict=True)
        return Probe(tuning, test, svm)
    targets = Splits(*_as_targets(factor, *values))
    if factor.neighbours:
        guess = partial(_from_neighbours, features.train, targets.train, factor.neighbours)
        return Probe(r2(targets.tune, guess(features.tune)), r2(targets.test, guess(features.test)))
    found = regression(features, targets, mean_average_precision if factor.kind == "tags" else r2)
    return Probe(found.tuning, found.test)


def quick_probe(known: Array, factor: Factor, values: Array, new: Array, truth: Array) -> float:
    """The score on `new` rows of a probe that needs no tuning."""
    if factor.kind == "class":
        return LinearSVM.fit(known, values).accuracy(new, truth)
    targets, wanted = _as_targets(factor, values, truth)
    return r2(wanted, _from_neighbours(known, targets, factor.neighbours, new))


def chance(factor: Factor, values: Array) -> float:
    """The score of always naming the commonest class, or the mean."""
    return float(np.bincount(values).max() / len(values)) if factor.kind == "class" else 0.0


def _as_targets(factor: Factor, *parts: Array) -> list[Array]:
    if factor.goes_round(parts[0]):
        return [np.stack([np.cos(a), np.sin(a)], 1) for a in map(np.radians, parts)]
    return [part.reshape(len(part), -1) for part in parts]


def _from_neighbours(known: Array, targets: Array, count: int, new: Array) -> Array:
    """For each new row, the mean target of the `count` known rows that are nearest to it."""
    if not len(new) or not np.ptp(known, axis=0).any():
        return np.tile(targets.mean(0), (len(new), 1))
    count, halves = min(count, len(known) // 3 + 1), np.square(known).sum(1) / 2
    nearest = (
        np.argpartition(halves - rows @ known.T, count - 1)[:, :count] for rows in chunks(new, 200)
    )
    return np.concatenate([targets[rows].mean(1) for rows in nearest])
