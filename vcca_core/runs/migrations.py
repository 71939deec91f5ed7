"""Bringing a run of an earlier format up to date as it is read. Its files never change."""

from typing import Any

from vcca_core.models.migrations import recipe_from_format_1

FORMAT = 2


def current_config(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["format"] == 1:
        stored = stored | {"format": 2, "recipe": recipe_from_format_1(stored["recipe"])}
    return stored
