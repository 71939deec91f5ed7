"""What the settings of all methods have in common. Torch loads only when a model is built."""

import math
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from vcca_core.arrays import Matrix
from vcca_core.settings import Settings

if TYPE_CHECKING:
    from vcca_core.models.base import TwoViewModel

MAX_WIDTH = 16_384
MANY_ROWS = 20_000

Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]
Layers = Annotated[tuple[Width, ...], Field(min_length=1, max_length=16)]
AnyLayers = Annotated[tuple[Width, ...], Field(max_length=16)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, le=0.99)]
Pretraining = Annotated[float, Field(ge=0, lt=1)]  # a share of the training
ImageShape = tuple[Width, Width, Width]  # channels, height and width
Group = Literal["joint", "coordinated", "factorised", "other"]


class ViewShape(Settings):
    """What a model needs to know of a view before it sees the data."""

    columns: Annotated[int, Field(ge=1)]
    unit_interval: bool = False  # every value lies in [0, 1], so the mean gets a sigmoid
    binary: bool = False  # and most are at an end of it, as tags and ink are
    image: ImageShape | None = None

    @model_validator(mode="after")
    def _image_fills_the_columns(self) -> Self:
        if self.image and math.prod(self.image) != self.columns:
            raise ValueError(
                f"an image of {self.image} does not have {self.columns} values. "
                "Set image_shape to (channels, height, width)"
            )
        return self

    def require_like(self, values: Any, what: str) -> None:
        """A new row may stray a little past the training range; bytes for pixels are a mistake."""
        if self.unit_interval and (values.max() > 10 or values.min() < -10):
            raise ValueError(
                f"{what} has values from {values.min():g} to {values.max():g}, but the model "
                "learnt from values in [0, 1]. Divide 8-bit pixels by 255."
            )


Shapes = tuple[ViewShape, ViewShape]


class Data(NamedTuple):
    """What a default may depend on."""

    rows: int  # all of them, so that every way of splitting them gets the same settings
    training_rows: int  # only to cap a size that fewer rows could not give
    x: ViewShape
    y: ViewShape


DataDefaults = Mapping[str, Callable[[Data], Any]]


class MethodSettings(Settings):
    """A method's parameters, and what can be said of it without loading it."""

    title: ClassVar[str] = ""  # its label, unless that depends on the settings
    group: ClassVar[Group] = "other"  # the kind of representation that it learns
    # Called with the settings and the shapes. As "module:Class" it is imported only when needed.
    model_class: ClassVar[str | Callable[..., Any]]
    data_defaults: ClassVar[DataDefaults] = {}  # they take the place of the fields' own
    schedule_defaults: ClassVar[Mapping[str, Any]] = {}
    set_by_fit: ClassVar[tuple[str, ...]] = ()  # fields that are no parameters of its estimator
    by_gradient: ClassVar[bool] = True  # otherwise it is solved in one go
    # Whether its step can be captured as a CUDA graph: it then may read no value back to the host.
    capturable: ClassVar[bool] = False
    thread_safe: ClassVar[bool] = False  # several may be fitted at once: none seeds torch
    decodes: ClassVar[bool] = True  # from z back to view 1
    translates: ClassVar[bool] = False  # it draws view 2 from z, although not view 1
    one_view: ClassVar[bool] = False  # it never looks at view 2
    chooses_sizes: ClassVar[bool] = False  # so that its numbers of factors are findings
    takes_missing: ClassVar[bool] = False  # NaN, as a value that is not known
    keeps_zero: ClassVar[bool] = False  # it centres columns itself, and must see which are counts

    method: str  # each subclass gives its name as the default

    @property
    def label(self) -> str:
        return self.title or self.method

    @property
    def description(self) -> str:
        """What ends the sentence "This run is ..."."""
        return f"a baseline: {self.label}"

    @property
    def purpose(self) -> str:
        """What it is for, in a sentence for a student."""
        return ""

    @property
    def caveat(self) -> str:
        """What to bear in mind when its scores stand beside those of other methods."""
        return ""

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
        return self.one_view

    def check_shapes(self, shapes: Shapes) -> None:
        """Raise a ValueError if the method cannot take such views."""

    def check_values(self, x: Matrix, y: Matrix, training_rows: int) -> None:
        """Raise a ValueError if it cannot learn from these values."""

    def build(self, shapes: Shapes) -> TwoViewModel:
        self.check_shapes(shapes)
        kind = type(self).model_class
        model: TwoViewModel = (resolve_name(kind) if isinstance(kind, str) else kind)(self, shapes)
        model.capturable = self.capturable
        return model


class CoderSettings(MethodSettings):
    """Of the deep baselines, which encode a view as a point."""

    n_components: Width = 10
    hidden: AnyLayers = (256, 256)
    dropout: Dropout = 0.1


class LayerwiseSettings(MethodSettings):
    """Of the methods whose layers first learn one at a time, from the views inwards."""

    # The whole model gets no better while its first layers learn, so it must not stop early.
    schedule_defaults: ClassVar[Mapping[str, Any]] = {"patience": None}

    n_components: Width = 32
    hidden: AnyLayers = (256,)
    pretraining: Pretraining = 0.5

    def layer_in_training(self, progress: Any) -> int | None:
        """Counted from the views, each for an equal time. None once all learn together."""
        if not self.pretraining or progress >= self.pretraining:
            return None
        return min(int(progress / self.pretraining * (len(self.hidden) + 1)), len(self.hidden))
