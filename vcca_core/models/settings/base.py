"""What the settings of all methods have in common."""

from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field

from vcca_core.settings import Settings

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


class ViewShape(Settings):
    """What a model needs to know of a view before it sees the data."""

    columns: Annotated[int, Field(ge=1)]
    unit_interval: bool = False  # every value lies in [0, 1], so the mean gets a sigmoid
    binary: bool = False  # and most are at an end of it, as tags and ink are
    image: tuple[Width, Width, Width] | None = None  # channels, height and width, if it is one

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
    def description(self) -> str:
        """What ends the sentence "This run is ..."."""
        return f"a baseline: {self.label}"

    @property
    def variant(self) -> str:
        """What tells it from other runs of its method, in a few words."""
        return ""

    def likelihood(self, index: int, shape: ViewShape) -> str | None:
        """Its name, if the method gives that view one."""
        return None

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
