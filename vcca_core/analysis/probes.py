"""How much of a known factor a linear model can read from some features."""

from typing import NamedTuple

import numpy as np

from vcca_core.analysis.svm import LinearSVM
from vcca_core.analysis.tasks import Splits, mean_average_precision, r2, regression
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
    if factor.kind == "angle" and np.ptp(values.train) > 180:  # 359 degrees is near to 0
        values = Splits(*(np.stack([np.cos(a), np.sin(a)], 1) for a in map(np.radians, values)))
    targets = Splits(*(part.reshape(len(part), -1) for part in values))
    found = regression(features, targets, mean_average_precision if factor.kind == "tags" else r2)
    return Probe(found.tuning, found.test)
