"""The settings of VCCA-cross. `vcca_core.VCCACross` explains each."""

import math
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from vcca_core.models import settings as common
from vcca_core.models.settings import ImageShape, Layers, Positive, Shapes, Weight, Width


class CrossSettings(common.MethodSettings):
    title = "VCCA-cross"
    group = "joint"
    model_class = "vcca_core.models.vcca_cross.model:CrossModel"
    capturable = True
    schedule_defaults: ClassVar[dict[str, Any]] = {
        "epochs": 25,
        "batch_size": 200,
        "learning_rate": 3e-3,
        "weight_decay": 0.05,
    }

    method: Literal["vcca-cross"] = "vcca-cross"
    n_components: Width = 9
    n_private: Width = 4
    n_private_y: Width = 16
    image_shape: ImageShape | None = None
    convolutions: Annotated[
        tuple[tuple[Width, Literal[1, 2]], ...], Field(min_length=1, max_length=16)
    ] = ((32, 2), (32, 1), (64, 2), (64, 1))
    hidden: Layers = (384, 384)
    hidden_y: Layers = (256, 256)
    jitter: Annotated[float, Field(ge=0, le=3)] = 1.0
    cross_weight: Positive = 120.0
    matching: Weight = 600.0
    private_kl_weight: Positive = 2.0
    decorrelation: Weight = 100.0
    consistency: Weight = 5.0

    @property
    def variant(self) -> str:
        return "" if self.jitter else "without jitter"

    @property
    def description(self) -> str:
        return "our variant, in which z learns only by predicting view 2"

    @property
    def has_private(self) -> bool:
        return True

    @property
    def purpose(self) -> str:
        return "Keeps in z only what the views share, and the rest in private variables."

    @property
    def caveat(self) -> str:
        extras = "convolutions and jitter" if self.jitter else "convolutions"
        return f"It has {extras}, so it is not like-for-like with the others."

    def keeps_units(self, index: int) -> bool:
        return True

    def image(self, shape: common.ViewShape) -> ImageShape:
        side = math.isqrt(shape.columns)
        return shape.image or self.image_shape or (1, side, side)

    def check_shapes(self, shapes: Shapes) -> None:
        x, y = shapes
        if math.prod(self.image(x)) != x.columns or not (x.unit_interval and y.unit_interval):
            raise ValueError(
                "VCCA-cross needs values in [0, 1] in both views, and as view 1 grey square images "
                "or images of the given image_shape. For other data use VCCA."
            )
