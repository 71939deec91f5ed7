"""What a run's `config.json` holds."""

from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from vcca_core.models.settings import Settings, Shapes
from vcca_core.training.recipes import Recipe

FORMAT = 1

Seed = Annotated[int, Field(ge=0, lt=2**32)]


@cache
def _version() -> str:
    return version("vcca-explorer")


class RunConfig(Settings):
    format: int = FORMAT
    recipe: Recipe
    seed: Seed
    dataset: Literal["noisy-mnist", "own"]
    views: Shapes
    columns: tuple[tuple[str, ...] | None, tuple[str, ...] | None] = (None, None)  # their names
    hardware: str
    package_version: str = Field(default_factory=_version)
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
