"""A recipe: a method's settings, and how to train it."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, SerializeAsAny, field_validator, model_validator

from vcca_core.models.registry import settings_class
from vcca_core.models.settings import MethodSettings
from vcca_core.settings import Settings, checked
from vcca_core.training.schedule import Schedule

if TYPE_CHECKING:
    from vcca_core.models.base import TwoViewModel


class Recipe(Settings):
    name: str
    title: str
    model: SerializeAsAny[MethodSettings]
    schedule: Schedule | None = None  # None for a method that needs no gradient
    dataset: str | None = None  # the one that it is made for, if that is not the default
    map_points: Annotated[int, Field(ge=100, le=10_000)] = 10_000  # test digits on each map

    @field_validator("model", mode="before")
    @classmethod
    def _of_its_method(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        return settings_class(values.get("method")).model_validate(values)

    @model_validator(mode="after")
    def _has_what_its_method_needs(self) -> Self:
        if self.model.by_gradient != bool(self.schedule):
            raise ValueError("only a method that is trained by gradient has a schedule")
        return self

    @property
    def evaluation_rows(self) -> int:
        return self.schedule.evaluation_rows if self.schedule else 0

    def as_fitted(self, model: TwoViewModel) -> Recipe:
        """With the sizes that the fit chose, as a run must store it."""
        return self.changed(**model.learnt_settings())

    def changed(self, **changes: Any) -> Recipe:
        """This recipe with other values for some of its model's or schedule's settings."""
        values = self.model_dump()
        homes = {key: values[part] for part in ("model", "schedule") for key in values[part] or ()}
        homes["map_points"] = values
        del homes["method"]
        for key, value in changes.items():
            if key not in homes:
                raise ValueError(f"{self.name} has no setting {key!r}. It has: {', '.join(homes)}.")
            homes[key][key] = value
        return checked(Recipe, values)
