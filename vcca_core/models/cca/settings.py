"""The settings of CCA. `vcca_core.CCA` explains each."""

from typing import ClassVar, Literal

from vcca_core.models.settings import DataDefaults, MethodSettings, Shapes, Weight, Width


class CCASettings(MethodSettings):
    group = "coordinated"
    model_class = "vcca_core.models.cca.model:CCAModel"
    by_gradient = False
    data_defaults: ClassVar[DataDefaults] = {
        "n_components": lambda data: min(10, data.x.columns, data.y.columns, data.rows - 1)
    }

    method: Literal["cca", "pcca"] = "cca"
    n_components: Width = 10
    ridge: Weight | None = None

    @property
    def label(self) -> str:
        return "CCA" if self.method == "cca" else "Probabilistic CCA"

    @property
    def purpose(self) -> str:
        if self.method == "pcca":
            return "Reads CCA as a model of how both views arise, with a doubt about z."
        return "Finds the linear mixes of each view's columns that correlate most."

    def check_shapes(self, shapes: Shapes) -> None:
        if self.n_components > (most := min(shape.columns for shape in shapes)):
            raise ValueError(
                f"n_components is {self.n_components}, but CCA finds at most as many as the "
                f"narrower view has columns: {most}."
            )
