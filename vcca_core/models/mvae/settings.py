"""The settings of the multi-view autoencoder. `vcca_core.MVAE` explains each."""

from typing import Literal

from vcca_core.models.settings import CoderSettings, Shapes, Weight


class MVAESettings(CoderSettings):
    group = "joint"
    model_class = "vcca_core.models.mvae.model:MVAEModel"
    capturable = True

    method: Literal["mvae"] = "mvae"
    cross_entropy: bool = False
    view_weights: tuple[Weight, Weight] = (1.0, 1.0)

    @property
    def label(self) -> str:
        return "MVAE-var" if self.cross_entropy else "MVAE"

    @property
    def purpose(self) -> str:
        scoring = ", with view 2 read as chances" if self.cross_entropy else ""
        return f"Redraws both views from view 1 alone{scoring}."

    def keeps_units(self, index: int) -> bool:
        return self.cross_entropy and index == 1

    def check_shapes(self, shapes: Shapes) -> None:
        if self.cross_entropy and not shapes[1].unit_interval:
            raise ValueError("MVAE-var needs a view 2 in [0, 1], such as tags. Use MVAE.")
