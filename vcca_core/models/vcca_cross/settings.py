"""The settings of VCCA-cross. `vcca_core.VCCACross` explains each."""

import math
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from vcca_core.models import settings as common
from vcca_core.models.settings import ImageShape, Layers, Positive, Shapes, Weight, Width
from vcca_core.readers.speech.spectrogram import BANDS, COLUMNS

Convolutions = Annotated[tuple[tuple[Width, Literal[1, 2]], ...], Field(max_length=16)]
Jitter = Annotated[float, Field(ge=0, le=3)]
JitterKind = Literal["picture", "voice"]
Likelihood = Literal["bernoulli", "gaussian"]
Warp = Literal["none", "pose", "field"]


class ViewSettings(NamedTuple):
    """Those that choose the parts of one view."""

    columns: int
    image: ImageShape | None  # without one there are no convolutions, jitter or warp
    infers_z: bool
    n_private: int
    convolutions: Convolutions
    hidden: Layers
    jitter: float
    warp: Warp
    likelihood: Likelihood
    error_weight: float
    jitter_kind: JitterKind = "picture"
    pool_columns: bool = False


class CrossSettings(common.MethodSettings):
    title = "VCCA-cross"
    group = "joint"
    model_class = "vcca_core.models.vcca_cross.model:CrossModel"
    capturable = True
    schedule_defaults: ClassVar[dict[str, Any]] = {
        "epochs": 40,
        "batch_size": 200,
        "learning_rate": 3e-3,
        "weight_decay": 0.05,
    }

    method: Literal["vcca-cross"] = "vcca-cross"
    n_components: Width = 9
    z_from: Literal["both", "x"] = "both"
    z_noise: Positive = 0.1

    n_private: Width = 10
    n_private_y: Width = 10
    image_shape: ImageShape | None = None
    image_shape_y: ImageShape | None = None
    convolutions: Convolutions = ((32, 2), (32, 1), (64, 2), (64, 1))
    convolutions_y: Convolutions = ((16, 2), (16, 1), (32, 2), (32, 1))
    pool_columns: bool = False
    hidden: Layers = (512, 512)
    hidden_y: Layers = (256, 256)
    jitter: Jitter = 1.0
    jitter_y: Jitter = 1.0
    jitter_kind: JitterKind = "picture"
    warp: Warp = "field"
    warp_y: Warp = "field"
    likelihoods: tuple[Likelihood, Likelihood] = ("bernoulli", "gaussian")
    error_weight: Positive = 15.0
    cross_weight: Positive = 15.0

    layer_norm: bool = True
    elasticity: Weight = 0.3
    matching: Weight = 600.0
    sharpness: Positive = 5.0
    private_kl_weight: Positive = 1.0
    decorrelation: Weight = 10.0
    consistency: Weight = 1.0
    landmarks: Annotated[int, Field(ge=0, le=10_000)] = 0

    @property
    def variant(self) -> str:
        return "" if self.jitter else "without jitter"

    @property
    def description(self) -> str:
        job = "matching the two views" if self.z_from == "both" else "predicting view 2"
        return f"our variant, in which z learns only by {job}"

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

    def views(self, shapes: Shapes) -> tuple[ViewSettings, ViewSettings]:
        x, y = shapes
        side = math.isqrt(x.columns)
        image = x.image or self.image_shape or (1, side, side)
        image_y = y.image or self.image_shape_y or (image if y.columns == x.columns else None)
        return (
            ViewSettings(
                columns=x.columns,
                image=image,
                infers_z=True,
                n_private=self.n_private,
                convolutions=self.convolutions,
                pool_columns=self.pool_columns,
                hidden=self.hidden,
                jitter=self.jitter,
                jitter_kind=self.jitter_kind,
                warp=self.warp,
                likelihood=self.likelihoods[0],
                error_weight=self.error_weight,
            ),
            ViewSettings(
                columns=y.columns,
                image=image_y,
                infers_z=self.z_from == "both",
                n_private=self.n_private_y,
                convolutions=self.convolutions_y if image_y else (),
                hidden=self.hidden_y,
                jitter=self.jitter_y if image_y else 0,
                warp=self.warp_y if image_y else "none",
                likelihood=self.likelihoods[1],
                error_weight=self.cross_weight,
            ),
        )

    def check_shapes(self, shapes: Shapes) -> None:
        fits = (not v.image or math.prod(v.image) == v.columns for v in self.views(shapes))
        if not (all(fits) and all(shape.unit_interval for shape in shapes)):
            raise ValueError(
                "VCCA-cross needs values in [0, 1] in both views, and as view 1 grey square images "
                "or images of the given image_shape. For other data use VCCA."
            )
        if self.landmarks and self.z_from != "both":
            raise ValueError('Landmarks are the z of view 2, so they need z_from="both".')
        if self.jitter_kind == "voice" and self.views(shapes)[0].image != (1, BANDS, COLUMNS):
            raise ValueError(
                f'jitter_kind="voice" needs as view 1 the {BANDS} by {COLUMNS} spectrograms that '
                "read_speech gives."
            )
