"""The settings of the Lab's model. `vcca_core.VCCALab` explains each."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from vcca_core.models import settings as common
from vcca_core.models.settings import ImageShape, Layers, Positive, Shapes, Weight, Width
from vcca_core.models.vcca_cross.settings import Convolutions, CrossSettings

STEPS, BATCH, MAX_EPOCHS = 1680, 128, 200
HELD_BACK = 0.1  # of the training rows, to test the directions of z on
# The settings of VCCA-cross that apply. Both views have the networks of view 1.
_USED = {
    *("method", "n_components", "z_noise", "n_private", "image_shape", "convolutions", "hidden"),
    *("jitter", "layer_norm", "matching", "sharpness", "private_kl_weight", "decorrelation"),
}


def epochs_for(rows: int) -> int:
    return min(round(STEPS / max((1 - HELD_BACK) * rows // BATCH, 1)) or 1, MAX_EPOCHS)


class LabSettings(CrossSettings):
    title = "VCCA-cross for the Lab"
    model_class = "vcca_core.models.lab.model:LabModel"
    capturable = False  # its step changes when z is settled
    data_defaults: ClassVar[common.DataDefaults] = {
        "epochs": lambda data: epochs_for(data.training_rows)
    }
    schedule_defaults: ClassVar[dict[str, Any]] = {
        "batch_size": BATCH,
        "learning_rate": 5e-3,
        "weight_decay": 0.05,
    }

    method: Literal["lab"] = "lab"  # type: ignore[assignment]
    n_components: Width = 32
    codes: tuple[Width, Width, Width] = (16, 6, 3)
    matching_share: Annotated[float, Field(gt=0, lt=1)] = 0.375
    alignment: Weight = 0.5
    independence: Weight = 60.0
    inks: bool = True

    image_shape: ImageShape | None = (3, 28, 28)
    convolutions: Convolutions = ((16, 2), (32, 2), (48, 2))
    hidden: Layers = (176, 176)
    z_noise: Positive = 0.02
    elasticity: Weight = 0.0
    sharpness: Positive = 7.0
    private_kl_weight: Positive = 1.5
    decorrelation: Weight = 2.0
    consistency: Weight = 0.0

    @model_validator(mode="after")
    def _treats_both_views_alike(self) -> Self:
        for name in CrossSettings.model_fields.keys() - _USED:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"the Lab's model has no use for {name}")
        return self

    @property
    def variant(self) -> str:
        return ""

    @property
    def description(self) -> str:
        return "VCCA-cross for the Lab, whose z keeps only what passes a test"

    @property
    def purpose(self) -> str:
        return "Finds whatever two pictures have in common, even if that is nothing."

    @property
    def caveat(self) -> str:
        return "It has convolutions, so it is not like-for-like with the others."

    def check_shapes(self, shapes: Shapes) -> None:
        image = self.views(shapes)[0].image or ()
        if any(shape.columns != math.prod(image) for shape in shapes):
            raise ValueError(
                f"The Lab's model takes pictures of image_shape {image}, which is "
                f"{math.prod(image):,} columns, in both views. These have {shapes[0].columns:,} "
                f"and {shapes[1].columns:,}. Set image_shape to (channels, height, width)."
            )
        if not all(shape.unit_interval for shape in shapes):
            raise ValueError("The Lab's model needs values in [0, 1]. Divide 8-bit pixels by 255.")
