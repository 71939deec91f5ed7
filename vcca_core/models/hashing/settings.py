"""The settings of cross-modal hashing. `vcca_core.CrossModalHashing` explains each."""

from typing import Literal

from vcca_core.models.settings import CoderSettings, Weight, Width


class HashingSettings(CoderSettings):
    title = "Cross-modal hashing"
    group = "coordinated"
    model_class = "vcca_core.models.hashing.model:HashingModel"
    capturable = True
    decodes = False

    method: Literal["hashing"] = "hashing"
    n_components: Width = 32
    quantisation: Weight = 0.01
    balance: Weight = 0.1

    @property
    def variant(self) -> str:
        return f"{self.n_components} bits"

    @property
    def purpose(self) -> str:
        return "Gives both views short binary codes, for a fast search of one by the other."

    @property
    def caveat(self) -> str:
        return "It is made for labels; without them, only a row's own partner counts as similar."
