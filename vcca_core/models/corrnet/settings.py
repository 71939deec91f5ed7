"""The settings of CorrNet. `vcca_core.CorrNet` explains each."""

from typing import Literal

from vcca_core.models.settings import CoderSettings, Weight


class CorrNetSettings(CoderSettings):
    title = "CorrNet"
    group = "coordinated"
    model_class = "vcca_core.models.corrnet.model:CorrNetModel"
    capturable = True

    method: Literal["corrnet"] = "corrnet"
    correlation: Weight = 2.0

    @property
    def purpose(self) -> str:
        return "Redraws both views from either, through codes that correlate."
