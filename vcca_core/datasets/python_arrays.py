"""The arrays that an estimator was fitted to. Its run keeps their scaling, and no rows."""

from functools import cached_property
from typing import Self

from vcca_core.arrays import VIEWS
from vcca_core.datasets.base import DataSet, SplitName, Stored
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.scaling import Scaling
from vcca_core.datasets.views import Columns

SCALING = "scaling.safetensors"


class PythonArrays(DataSet):
    name, title = "arrays", "arrays in Python"
    is_private, known_to_be_related = True, False
    shown_splits = ()

    run: Stored

    @classmethod
    def of(cls, run: Stored) -> Self:
        dataset = cls()
        dataset.run = run
        return dataset

    @property
    def identity(self) -> str:
        return self.run.identity

    @cached_property
    def views(self) -> list[Columns]:  # type: ignore[override]
        with self.run.reading(SCALING):
            stored = self.run.arrays(SCALING)
            return [
                self._columns(index, Scaling(stored[f"centre_{view}"], stored[f"spread_{view}"]))
                for index, view in enumerate(VIEWS)
            ]

    def split(self, name: SplitName) -> Pairs:
        raise ValueError("A run that was saved from Python keeps none of its rows.")

    def _columns(self, index: int, scaling: Scaling) -> Columns:
        return Columns(scaling, self.run.config.columns[index], VIEWS[index])
