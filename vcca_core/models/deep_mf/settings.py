"""The settings of deep matrix factorisation. `vcca_core.DeepMF` explains each."""

from typing import Literal

from vcca_core.models.settings import AnyLayers, MethodSettings, Weight, Width


class DeepMFSettings(MethodSettings):
    title = "Deep matrix factorisation"
    group = "factorised"
    model_class = "vcca_core.models.deep_mf.model:DeepMFModel"
    capturable = translates = True
    decodes = False

    method: Literal["deep-mf"] = "deep-mf"
    n_components: Width = 32
    hidden: AnyLayers = (128,)
    visual: Weight = 1e-3
    semantic: Weight = 1e-3
    ridge: Weight = 1e-4
    sparsity: Weight = 1e-4

    @property
    def purpose(self) -> str:
        return "Factorises pictures and their tags together, to find the tags that were left out."

    @property
    def caveat(self) -> str:
        return "It is made for tags as view 2, and its layers are linear."
