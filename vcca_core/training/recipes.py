"""Named ways to train on noisy MNIST. Each shipped run comes from the recipe of its name."""

from typing import Annotated, Any

from pydantic import Field

from vcca_core.models.settings import CrossSettings, ModelSettings, Settings, VCCASettings, checked
from vcca_core.training.schedule import Schedule


class Recipe(Settings):
    name: str
    title: str
    model: ModelSettings
    schedule: Schedule
    map_points: Annotated[int, Field(ge=100, le=10_000)] = 10_000  # test digits on each map

    def changed(self, **changes: Any) -> "Recipe":
        """This recipe with other values for some of its model's or schedule's settings."""
        values = self.model_dump()
        for key, value in changes.items():
            part = next((p for p in ("model", "schedule") if key in values[p]), None)
            if part is None or key == "method":
                known = ", ".join(sorted({*values["model"], *values["schedule"]} - {"method"}))
                raise ValueError(f"{self.name} has no setting {key!r}. It has: {known}.")
            values[part][key] = value
        return checked(Recipe, values)


def _paper(name: str, title: str, width: int = 512, epochs: int = 100, **model: Any) -> Recipe:
    """The networks and likelihoods of section 4.1, on our shorter schedule."""
    settings = VCCASettings(hidden=(width,) * 3, likelihoods=("bernoulli", "gaussian"), **model)
    schedule = Schedule(epochs=epochs, learning_rate=1e-3 * 512 / width)
    return Recipe(name=name, title=title, model=settings, schedule=schedule)


def _cross(name: str, title: str, **model: Any) -> Recipe:
    schedule = Schedule(epochs=25, learning_rate=3e-3, weight_decay=0.05)
    return Recipe(name=name, title=title, model=CrossSettings(**model), schedule=schedule)


_QUICK = Recipe(
    name="quick",
    title="a small VCCA-cross, to watch in class",
    model=CrossSettings(convolutions=((16, 2), (32, 2), (48, 2)), hidden=(256,), jitter=0.3),
    schedule=Schedule(
        epochs=3,
        batch_size=128,
        learning_rate=8e-3,
        weight_decay=0.05,
        evaluations_per_epoch=4,
        evaluation_rows=1000,
    ),
    map_points=2000,
)

_ALL = [
    _QUICK,
    _cross("vcca-cross", "our variant, the app's default"),
    _paper("vcca-private", "VCCA-private (the paper's, at width 512)"),
    _paper("vcca", "VCCA (the paper's, at width 512)", n_private=0),
    _paper("vcca-private-no-dropout", "VCCA-private without dropout", dropout=0),
]
RECIPES = {recipe.name: recipe for recipe in _ALL}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise ValueError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name]
