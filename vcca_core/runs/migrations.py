"""Bringing the files of an earlier format up to date as they are read. They never change on disk.

Each file is known by what it holds, as a copy or a resumed run may have files of two formats.
"""

from typing import Any

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets.factors import MAX_CLASSES, Kind, as_numbers
from vcca_core.models.migrations import current_cross_name, recipe_from_format_1

FORMAT = 2


def current_config(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["format"] != 1:
        return stored
    config: dict[str, Any] = stored | {
        "format": 2,
        "recipe": recipe_from_format_1(stored["recipe"]),
    }
    if tables := config.pop("tables", None):
        config |= {"dataset": "tables", "grid": tables.pop("grid"), "data": tables}
    elif config["dataset"] == "own":
        config["dataset"] = "arrays"
    return config


def current_scores(stored: dict[str, float]) -> dict[str, float]:
    from_z = [name for name in stored if name.endswith("_from_z")]
    if "test_error" in stored and from_z == ["rotation_from_z"]:
        return stored | {"digit_from_z": 1 - stored["test_error"]}
    return {
        name if "_from_" in name else name.replace("label_", "label_from_"): score
        for name, score in stored.items()
    }


def current_results(stored: dict[str, Array]) -> dict[str, Array]:
    latents = (name for name in ("z", "h_x") if name in stored)
    return {f"variance_{name}": stored[name].var(0) for name in latents} | stored


def current_weights(stored: dict[str, Array], method: str) -> dict[str, Array]:
    """Also of a training state."""
    if method != "vcca-cross":
        return stored
    return {current_cross_name(name): array for name, array in stored.items()}


def current_rows(stored: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
    if "label_kind" in stored:
        return stored
    labels = [np.array(stored["annotations"][name], object) for name in data["layout"]["labels"]]
    return stored | {"label_kind": _kind_in_format_1(labels)}


def _kind_in_format_1(labels: list[Array]) -> Kind | None:
    """That which the stored scores are of."""
    if len(labels) != 1:
        return "tags" if labels else None
    numbers, count = as_numbers(labels[0]), len(set(labels[0]))
    if numbers is None or count <= 12:
        return "class"
    return (
        "number" if count > min(MAX_CLASSES, len(numbers) / 5) or (numbers % 1).any() else "class"
    )
