"""The factor model as a method like any other. Its mathematics is in arrays, from `fitting` on."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from vcca_core.arrays import VIEWS, Array, Matrix, View, chunks
from vcca_core.datasets.pairs import GROUPS, Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.factors.fitting import fit_factors
from vcca_core.models.factors.settings import FactorsSettings
from vcca_core.models.factors.solution import Solution
from vcca_core.models.factors.storage import packed, unpacked
from vcca_core.models.inference import CHUNK
from vcca_core.models.loadings import ColumnNames, factor_names, loadings_frame
from vcca_core.models.settings import Shapes


class FactorsModel(TwoViewModel):
    shared_views = VIEWS
    stored: Tensor  # the solution, packed, because the data decide the shape of nearly every array

    def __init__(self, settings: FactorsSettings, shapes: Shapes) -> None:
        super().__init__(*(size or 0 for size in (settings.n_components, *settings.private_sizes)))
        self.settings = settings
        self.register_buffer("stored", torch.zeros(settings.stored_bytes, dtype=torch.uint8))

    @cached_property
    def solution(self) -> Solution:
        return unpacked(Solution, self.stored.cpu().numpy())

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def solve(self, pairs: Pairs, seed: int) -> None:
        found = fit_factors(
            pairs.x,
            pairs.y,
            groups=pairs.factors.get(GROUPS),
            shared=self.settings.n_components,
            private=self.settings.private_sizes,
            seed=seed,
        )
        self.stored = torch.from_numpy(packed(found))
        vars(self).pop("solution", None)
        self.sizes = {"z": len(found.x.decoder.line.weights)} | {
            f"h_{view}": len(found.side(view).private.patterns) for view in VIEWS
        }

    def learnt_settings(self) -> dict[str, Any]:
        sizes = zip(("n_components", "n_private", "n_private_y"), self.sizes.values(), strict=True)
        return {**dict(sizes), "stored_bytes": len(self.stored)}

    def notes(self) -> list[str]:
        if not (count := np.count_nonzero(self.solution.x.reading.columns.knees)):
            return []
        return [
            f"Columns of view 1 that are skewed as counts are ({count:,}) were put on a log scale, "
            "which predicted view 2 better."
        ]

    def shared(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(_tensor(self.solution.shared(view, values.numpy())))

    def private(self, view: View, values: Tensor) -> Posterior:
        return Posterior.point(_tensor(self.solution.private(view, values.numpy())))

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        own = np.zeros((len(z), self.sizes[f"h_{view}"])) if h is None else h.numpy()
        side, mean = self.solution.side(view), self.solution.decode(view, z.numpy(), own)
        return Gaussian(
            _tensor(mean), _tensor(side.noise * side.reading.columns.spread_at(mean) ** 2)
        )

    def expected_other(self, view: View, values: Tensor) -> Tensor:
        """It also uses the many directions that are each too weak to count as a factor."""
        return _tensor(self.solution.predict(view, values.numpy()))

    def interval(self, view: View, values: Matrix, level: float) -> tuple[Array, Array]:
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.9, and is {level}.")
        ends = _by_chunks(lambda rows: np.hstack(self.solution.interval(view, rows, level)), values)
        low, high = np.hsplit(ends, 2)
        return low, high

    def filled(self, view: View, values: Matrix, other: Matrix) -> Array:
        return _by_chunks(lambda *rows: self.solution.fill(view, *rows), values, other)

    def held_out_loadings(self) -> dict[str, Array]:
        sides = {view: self.solution.side(view) for view in VIEWS}
        private = {f"private_loadings_{v}": side.private_loadings for v, side in sides.items()}
        return {f"loadings_{view}": side.loadings for view, side in sides.items()} | private

    def loadings(self, names: ColumnNames) -> pd.DataFrame:
        """Each column's correlation with z as the other view gives it, on held-out rows."""
        parts = [self.solution.side(view).loadings for view in VIEWS]
        return loadings_frame(parts, names, factor_names("z", self.sizes["z"]))

    def private_loadings(self, names: ColumnNames) -> pd.DataFrame:
        """Each column's correlation with its own view's h. The other view's columns have 0."""
        x, y = (self.solution.side(view).private_loadings for view in VIEWS)
        parts = [np.pad(x, [(0, 0), (0, y.shape[1])]), np.pad(y, [(0, 0), (x.shape[1], 0)])]
        factors = [name for h in ("h_x", "h_y") for name in factor_names(h, self.sizes[h])]
        return loadings_frame(parts, names, factors)

    def variance_explained(self) -> pd.DataFrame:
        """Shares of the standardised columns' variance: a row a factor, and a column a view."""
        both = pd.concat([self.loadings((None, None)), self.private_loadings((None, None))], axis=1)
        return (both**2).groupby("view").mean().T


def _tensor(values: Array) -> Tensor:
    return torch.from_numpy(values.astype(np.float32))


def _by_chunks(function: Callable[..., Array], *views: Matrix) -> Array:
    parts = zip(*(chunks(values, CHUNK) for values in views), strict=True)
    return np.concatenate([function(*rows).astype(np.float32) for rows in parts])
