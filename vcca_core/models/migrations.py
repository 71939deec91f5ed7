"""The settings that runs of earlier formats left implicit, and the names of their weights."""

import re
from typing import Any

from vcca_core.models.parts.settings import LABELS as WITHOUT_LAYERS

_CROSS_IN_FORMAT_1 = {
    "z_from": "x",
    "convolutions_y": (),
    "jitter_y": 0,
    "warp": "pose",
    "warp_y": "none",
    "layer_norm": False,
    "elasticity": 0,
}
_CROSS_PARTS = {
    "z_encoder": "x.z_encoder",
    "h_x_encoder": "x.h_encoder",
    "x_decoder": "x.decoder",
    "x_pose": "x.pose",
    "y_key": "y.z_encoder",
    "h_y_encoder": "y.h_encoder",
    "y_decoder": "y.decoder",
    "y_spread": "y.spread",
}
# In a training state the name follows one word, such as "model" or "first".
_CROSS_PART = re.compile(rf"^(\w+\.)?({'|'.join(_CROSS_PARTS)})(?=\.)")


def recipe_from_format_1(recipe: dict[str, Any]) -> dict[str, Any]:
    model = dict(recipe["model"])
    if model["method"] == "vcca":
        model |= {"initialisation": "narrow" if len(model["hidden"]) > 1 else "he", "warm_up": 0.05}
    if model["method"] == "vcca-cross":
        model |= _CROSS_IN_FORMAT_1
    if model["method"] in WITHOUT_LAYERS:
        model.pop("hidden", None)
    return recipe | {"model": model}


def current_cross_name(name: str) -> str:
    return _CROSS_PART.sub(lambda found: f"{found[1] or ''}views.{_CROSS_PARTS[found[2]]}", name)
