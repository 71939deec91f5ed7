"""The settings of CorrNet. `vcca_core.CorrNet` explains each."""

from typing import Literal

from vcca_core.models.settings import CoderSettings, Weight


class CorrNetSettings(CoderSettings):
    title = "CorrNet"
    model_class = "vcca_core.models.corrnet.model:CorrNetModel"

    method: Literal["corrnet"] = "corrnet"
    correlation: Weight = 2.0
