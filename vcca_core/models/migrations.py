"""The settings that runs of earlier formats left implicit."""

from typing import Any

from vcca_core.models.parts.settings import LABELS as WITHOUT_LAYERS


def recipe_from_format_1(recipe: dict[str, Any]) -> dict[str, Any]:
    model = dict(recipe["model"])
    if model["method"] == "vcca":
        model |= {"initialisation": "narrow" if len(model["hidden"]) > 1 else "he", "warm_up": 0.05}
    if model["method"] in WITHOUT_LAYERS:
        model.pop("hidden", None)
    return recipe | {"model": model}
