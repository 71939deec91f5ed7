"""What a run's factors are made of, from its stored results alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vcca_core.arrays import VIEWS, Array
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.factors.loadings import correlations
from vcca_core.runs.folder import RESULTS, Run

MAX_FACTORS = 32  # of each latent


@dataclass(frozen=True)
class Factors:
    """A factor is one dimension of a latent: z_1, z_2, ..., h_x_1, ..., h_y_1, ..."""

    run: Run

    @cached_property
    def rows(self) -> Pairs:
        return self.run.dataset.shown()

    @cached_property
    def values(self) -> dict[str, Array]:
        """Of each factor, on the shown `rows`."""
        return {
            f"{latent}_{number}": column
            for latent in ("z", "h_x", "h_y")
            for number, column in enumerate(self._latent(latent).T, 1)
        }

    @property
    def shared(self) -> list[str]:
        return [name for name in self.values if name.startswith("z")]

    @property
    def is_held_out(self) -> bool:
        """Whether the model measured its loadings itself, on rows that it had not learnt from."""
        return "loadings_x" in self._results

    @cached_property
    def loadings(self) -> list[dict[str, Array]]:
        """For each view, the correlation of its columns with z and with its own h."""
        found = []
        for view, cells in zip(VIEWS, self.rows.views, strict=True):
            names = [name for name in self.values if name.startswith(("z", f"h_{view}"))]
            if self.is_held_out:
                both = [
                    self._results[f"{kind}_{view}"] for kind in ("loadings", "private_loadings")
                ]
                matrix = np.hstack([part[:, :MAX_FACTORS] for part in both])
            else:
                matrix = correlations(cells, np.stack([self.values[n] for n in names], 1))
            found.append(dict(zip(names, matrix.T, strict=True)))
        return found

    @cached_property
    def explained(self) -> dict[str, list[float]]:
        """For each factor, its share of each view's variance, with every column counting alike."""
        return {
            name: [
                float(np.mean(view[name] ** 2)) if name in view else 0.0 for view in self.loadings
            ]
            for name in self.values
        }

    def strongest(self, count: int) -> list[str]:
        """Those that explain most, in their own order."""
        ranked = sorted(self.values, key=lambda name: -sum(self.explained[name]))[:count]
        return [name for name in self.values if name in ranked]

    def given(self, label: Factor) -> dict[str, float]:
        """The share of each factor's variance that goes with a label, less what chance gives."""
        known = label.known(cells := self.rows.factors[label.name])
        cells = cells[known]
        design = cells[:, None] == np.unique(cells) if label.kind == "class" else cells
        design = design.reshape(len(cells), -1).astype(float)
        values = np.stack(list(self.values.values()), 1)[known].astype(float)
        design, values = design - design.mean(0), values - values.mean(0)
        weights, _, rank, _ = np.linalg.lstsq(design, values)
        left = np.square(values - design @ weights).sum(0) / max(len(cells) - 1 - rank, 1)
        total = values.var(0, ddof=1)
        shares = np.where((total > 0) & (rank < len(cells) - 1), 1 - left / total.clip(1e-30), 0)
        return dict(zip(self.values, shares.clip(0).tolist(), strict=True))

    @cached_property
    def _results(self) -> dict[str, Array]:
        return self.run.arrays(RESULTS)

    def _latent(self, name: str) -> Array:
        return self._results.get(name, np.empty((0, 0)))[:, :MAX_FACTORS]
