"""The settings that runs of earlier formats left implicit."""

from typing import Any


def recipe_from_format_1(recipe: dict[str, Any]) -> dict[str, Any]:
    return recipe
