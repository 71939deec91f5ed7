"""The settings of the stacked autoencoder. `vcca_core.StackedAutoencoder` explains each."""

from typing import Literal

from vcca_core.models.settings import Dropout, LayerwiseSettings


class StackedSettings(LayerwiseSettings):
    title = "Stacked autoencoder"
    group = "joint"
    model_class = "vcca_core.models.stacked_autoencoder.model:StackedModel"

    method: Literal["stacked-autoencoder"] = "stacked-autoencoder"
    corruption: Dropout = 0.2

    @property
    def purpose(self) -> str:
        return "Redraws both views from either one, after its layers have learnt one at a time."
