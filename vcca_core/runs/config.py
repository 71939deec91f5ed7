"""What a run's `config.json` holds."""

from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, JsonValue

from vcca_core.models.settings import Shapes
from vcca_core.readers.tables.layout import Layout
from vcca_core.runs.migrations import FORMAT
from vcca_core.settings import Settings
from vcca_core.training.recipe import Recipe

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Size = Annotated[int, Field(ge=1)]


@cache
def _version() -> str:
    return version("vcca-explorer")


class Tables(Settings):
    """How a run was made of a user's files."""

    files: tuple[str, str]
    columns: tuple[tuple[str, ...], tuple[str, ...]]  # of the files, before any context window
    layout: Layout
    notes: tuple[str, ...]
    fold: Annotated[int, Field(ge=1)]
    sizes: tuple[Size, Size, Size]  # of the training, tuning and test splits
    grid: dict[str, list[JsonValue]]


class RunConfig(Settings):
    format: int = FORMAT
    recipe: Recipe
    seed: Seed
    dataset: Literal["noisy-mnist", "own"]
    views: Shapes
    columns: tuple[tuple[str, ...] | None, tuple[str, ...] | None] = (None, None)  # their names
    tables: Tables | None = None  # an estimator's run has none
    hardware: str
    package_version: str = Field(default_factory=_version)
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))

    @property
    def own(self) -> Tables:
        if self.tables is None:
            raise ValueError("This needs a run that `vcca fit` or the Your data page made.")
        return self.tables
