"""The settings of the raw inputs and of PCA."""

from typing import ClassVar, Literal

from vcca_core.arrays import Matrix
from vcca_core.models.settings import DataDefaults, MethodSettings, Width


class RawSettings(MethodSettings):
    title = "Raw inputs"
    model_class = "vcca_core.models.pca.model:RawModel"
    by_gradient, one_view = False, True

    method: Literal["raw"] = "raw"

    @property
    def purpose(self) -> str:
        return "View 1 as it is: the score that a method has to beat."


class PCASettings(MethodSettings):
    title = "PCA"
    group = "factorised"
    model_class = "vcca_core.models.pca.model:PCAModel"
    by_gradient, one_view = False, True
    data_defaults: ClassVar[DataDefaults] = {
        "n_components": lambda data: min(10, data.x.columns, data.training_rows - 1)
    }

    method: Literal["pca"] = "pca"
    n_components: Width = 10

    @property
    def purpose(self) -> str:
        return "Keeps the directions in which view 1 varies most."

    def check_values(self, x: Matrix, y: Matrix, training_rows: int) -> None:
        if self.n_components > (most := min(training_rows, x.shape[1])):
            raise ValueError(f"n_components is {self.n_components}, but PCA finds {most} here.")
