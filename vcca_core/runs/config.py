"""What a run's `config.json` holds."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from itertools import product
from typing import Annotated, Any

from pydantic import AwareDatetime, Field, JsonValue

from vcca_core.models.settings import Shapes
from vcca_core.runs.migrations import FORMAT
from vcca_core.settings import Settings
from vcca_core.training.recipe import Recipe

MAX_CANDIDATES = 64


Grid = Mapping[str, Sequence[Any]]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


@cache
def _version() -> str:
    return version("vcca-explorer")


class RunConfig(Settings):
    format: int = FORMAT
    recipe: Recipe
    seed: Seed
    dataset: str  # its name in the registry
    views: Shapes
    columns: tuple[tuple[str, ...] | None, tuple[str, ...] | None] = (None, None)  # their names
    data: dict[str, JsonValue] = Field(default_factory=dict)  # for the data set itself
    grid: dict[str, list[JsonValue]] = Field(default_factory=dict)  # of settings to search
    hardware: str
    package_version: str = Field(default_factory=_version)
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))


def candidates(grid: Grid) -> list[dict[str, Any]]:
    """Every combination of the values. An empty grid has one, which changes nothing."""
    count = math.prod(map(len, grid.values()))
    if not 1 <= count <= MAX_CANDIDATES:
        raise ValueError(f"A search can try 1 to {MAX_CANDIDATES} settings; this has {count}.")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
