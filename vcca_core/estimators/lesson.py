"""Two small clouds of points that share one number, and what PCA, CCA and kernel CCA find."""

from dataclasses import dataclass

import numpy as np

from vcca_core.arrays import Array
from vcca_core.estimators.cca import CCA, KernelCCA
from vcca_core.estimators.one_view import PCA

POINTS = 400
_FUZZ = 0.25


@dataclass(frozen=True)
class Lesson:
    """PCA and CCA learn from the points that are shown, so their identities hold exactly.

    Kernel CCA could learn those by heart, so it learns from others.
    """

    shared: Array  # (n,), between -1 and 1
    views: tuple[Array, Array]  # (n, 2) each
    directions: dict[str, list[Array]]  # along which PCA and CCA read each view
    readings: dict[str, Array]  # (n, 2): the one number that a method reads from each view
    before: Array  # (4, 4): the covariance of both views
    after: Array  # and of their canonical variates

    def correlation(self, method: str) -> float:
        return abs(float(np.corrcoef(self.readings[method].T)[0, 1]))


def teach(signal: float, noise: float, bend: float) -> Lesson:
    """View 1 follows the shared number in a line. At `bend` 1, view 2 follows its square."""
    random = np.random.RandomState(0)
    shared = random.uniform(-1, 1, 2 * POINTS)
    bent = (1 - bend) * shared + bend * (2 * shared**2 - 2 / 3)
    views = []
    for course, angle in ((shared, 0.5), (bent, -0.7)):
        along = signal * course / course.std() + _FUZZ * random.normal(size=len(shared))
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        views.append(np.stack([along, noise * random.normal(size=len(shared))], 1) @ turn)
    others, (x, y) = [view[POINTS:] for view in views], (view[:POINTS] for view in views)

    pcas = [PCA(1).fit(view) for view in (x, y)]
    cca = CCA(2).fit(x, y)
    variates, origin = cca.transform(x, y), np.vstack([np.zeros(2), np.eye(2)])
    probes = cca.transform(origin, origin)
    readings = {
        "PCA": np.hstack([pcas[0].transform(x), pcas[1].transform(y)]),
        "CCA": variates[:, ::2],
        "Kernel CCA": KernelCCA(1, n_landmarks=60, ridge=1e-2).fit(*others).transform(x, y),
    }
    return Lesson(
        shared[:POINTS],
        (x, y),
        {
            "PCA": [pca.components_[0] for pca in pcas],
            "CCA": list((probes[1:] - probes[0])[:, ::2].T),
        },
        readings,
        np.cov(np.hstack([x, y]).T),
        np.cov(variates.T),
    )
