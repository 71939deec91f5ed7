"""What each method can be told, checked once for Python, the command line and run folders.

Torch loads only when a model is built, so pages can describe a run without it.
"""

from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

if TYPE_CHECKING:
    from vcca_core.models.base import TwoViewModel

MAX_WIDTH = 16_384

Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]
Layers = Annotated[tuple[Width, ...], Field(min_length=1, max_length=16)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Likelihood = Literal["auto", "bernoulli", "gaussian"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ViewShape(Settings):
    """What a model needs to know of a view before it sees the data."""

    columns: Annotated[int, Field(ge=1)]
    unit_interval: bool = False  # every value lies in [0, 1], so the mean gets a sigmoid
    binary: bool = False  # and most are at an end of it, as tags and ink are


Shapes = tuple[ViewShape, ViewShape]


class VCCASettings(Settings):
    """See `vcca_core.VCCA` for the meaning of each field."""

    method: Literal["vcca"] = "vcca"
    n_components: Width = 40
    n_private: Annotated[int, Field(ge=0, le=MAX_WIDTH)] = 30
    mu: Share = 1.0
    hidden: Annotated[tuple[Width, ...], Field(max_length=16)] = (1024, 1024, 1024)
    dropout: Annotated[float, Field(ge=0, le=0.99)] = 0.2
    likelihoods: tuple[Likelihood, Likelihood] = ("auto", "auto")
    stds: tuple[Positive | None, Positive | None] = (None, None)
    min_std: Positive = 0.02
    view_weights: tuple[Weight, Weight] = (1.0, 1.0)
    orthogonality: Weight = 0.0
    n_samples: Annotated[int, Field(ge=1, le=1000)] = 1

    @property
    def label(self) -> str:
        return ("bi-" if self.mu < 1 else "") + ("VCCA-private" if self.n_private else "VCCA")

    @property
    def is_bound(self) -> bool:
        """Whether minus the loss is a lower bound on log p(x, y)."""
        return self.view_weights == (1, 1) and not (self.orthogonality and self.n_private)

    def build(self, shapes: Shapes) -> "TwoViewModel":
        from vcca_core.models.vcca import VCCAModel

        return VCCAModel(self, shapes)


class CrossSettings(Settings):
    """See `vcca_core.VCCACross` for the meaning of each field."""

    method: Literal["vcca-cross"] = "vcca-cross"
    n_components: Width = 8
    n_private: Width = 5
    n_private_y: Width = 16
    convolutions: Annotated[
        tuple[tuple[Width, Literal[1, 2]], ...], Field(min_length=1, max_length=16)
    ] = ((32, 2), (32, 1), (64, 2), (64, 1))
    hidden: Layers = (384, 384)
    hidden_y: Layers = (256, 256)
    jitter: Annotated[float, Field(ge=0, le=3)] = 1.0
    cross_weight: Positive = 120.0
    private_kl_weight: Positive = 2.0
    decorrelation: Weight = 40.0
    consistency: Weight = 5.0

    @property
    def label(self) -> str:
        return "VCCA-cross"

    @property
    def is_bound(self) -> bool:
        return False

    def build(self, shapes: Shapes) -> "TwoViewModel":
        from vcca_core.models.vcca_cross import CrossModel

        return CrossModel(self, shapes)


ModelSettings = Annotated[VCCASettings | CrossSettings, Field(discriminator="method")]

S = TypeVar("S", bound=Settings)


def checked(kind: type[S], values: object) -> S:
    """Settings from plain values, or a ValueError that names each wrong one in a line."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or kind.__name__}: {fault['msg']}"
            + ("" if fault["type"] == "missing" else f" (got {fault['input']!r:.60})")
            for fault in error.errors()
        )
        raise ValueError("; ".join(faults)) from None
