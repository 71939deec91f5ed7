"""The settings of tensor fusion. `vcca_core.TensorFusion` explains each."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings import AnyLayers, CoderSettings


class FusionSettings(CoderSettings):
    title = "Tensor fusion"
    group = "joint"
    model_class = "vcca_core.models.tensor_fusion.model:FusionModel"
    capturable = True
    decodes = False
    set_by_fit = ("classes",)

    method: Literal["tensor-fusion"] = "tensor-fusion"
    n_components: Annotated[int, Field(ge=1, le=256)] = 10  # the fused tensor has its square
    head: AnyLayers = (128,)
    classes: tuple[bool | int | float | str, ...] = ()

    @property
    def purpose(self) -> str:
        return "Multiplies the views' features, for a decision that neither view can make alone."

    @property
    def caveat(self) -> str:
        if self.classes:
            return "It has learnt from labels."
        return "It is made for labels; here it learns to tell pairs from mismatches instead."
