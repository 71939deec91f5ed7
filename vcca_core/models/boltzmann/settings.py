"""The settings of the Boltzmann machine. `vcca_core.MultimodalDBM` explains each."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings import LayerwiseSettings, Positive, Pretraining, Width

Steps = Annotated[int, Field(ge=1, le=1000)]


class BoltzmannSettings(LayerwiseSettings):
    title = "Multimodal DBM"
    group = "joint"
    model_class = "vcca_core.models.boltzmann.model:BoltzmannModel"

    method: Literal["dbm"] = "dbm"
    pretraining: Pretraining = 0.6
    n_chains: Width = 64
    gibbs_steps: Steps = 5
    sweeps: Steps = 5
    std: Positive = 0.5

    @property
    def purpose(self) -> str:
        return "Models both views at once, so that it can sample either one when it is missing."
