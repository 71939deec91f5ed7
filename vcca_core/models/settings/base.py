"""What the settings of all methods have in common."""

from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

if TYPE_CHECKING:
    from vcca_core.models.base import TwoViewModel

MAX_WIDTH = 16_384

Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]
Layers = Annotated[tuple[Width, ...], Field(min_length=1, max_length=16)]
AnyLayers = Annotated[tuple[Width, ...], Field(max_length=16)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, le=0.99)]
Likelihood = Literal["auto", "bernoulli", "gaussian"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class ViewShape(Settings):
    """What a model needs to know of a view before it sees the data."""

    columns: Annotated[int, Field(ge=1)]
    unit_interval: bool = False  # every value lies in [0, 1], so the mean gets a sigmoid
    binary: bool = False  # and most are at an end of it, as tags and ink are

    def require_like(self, values: Any, what: str) -> None:
        """A new row may stray a little past the training range; bytes for pixels are a mistake."""
        if self.unit_interval and (values.max() > 10 or values.min() < -10):
            raise ValueError(
                f"{what} has values from {values.min():g} to {values.max():g}, but the model "
                "learnt from values in [0, 1]. Divide 8-bit pixels by 255."
            )


Shapes = tuple[ViewShape, ViewShape]


class MethodSettings(Settings):
    """A method's parameters, and what can be said of it without loading it."""

    module: ClassVar[str]  # "file.Class" in `vcca_core.models`
    by_gradient: ClassVar[bool] = True  # otherwise it is solved in one go
    decodes: ClassVar[bool] = True  # from z back to view 1
    one_view: ClassVar[bool] = False  # it never looks at view 2

    @property
    def label(self) -> str:
        raise NotImplementedError

    @property
    def has_private(self) -> bool:
        return False

    @property
    def is_bound(self) -> bool:
        """Whether minus the loss is a lower bound on log p(x, y)."""
        return False

    def keeps_units(self, index: int) -> bool:
        """Whether a view must reach the model unscaled, whatever it holds."""
        return False

    def build(self, shapes: Shapes) -> TwoViewModel:
        file, name = self.module.split(".")
        model: TwoViewModel = getattr(import_module(f"vcca_core.models.{file}"), name)(self, shapes)
        return model


def checked[S: BaseModel](kind: type[S], values: object) -> S:
    """Settings from plain values, or a ValueError that names each wrong one in a line."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or kind.__name__}: {fault['msg']}"
            + (
                ""
                if fault["type"] == "missing" or not fault["loc"]
                else f" (got {fault['input']!r:.60})"
            )
            for fault in error.errors()
        )
        raise ValueError("; ".join(faults)) from None
