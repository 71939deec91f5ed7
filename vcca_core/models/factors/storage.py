"""Nested dataclasses of arrays as the flat names and arrays of a weights file."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, get_type_hints

from vcca_core.arrays import Array


def flattened(part: Any, prefix: str = "") -> dict[str, Array]:
    arrays = {}
    for name, value in vars(part).items():
        if is_dataclass(value):
            arrays |= flattened(value, f"{prefix}{name}.")
        else:
            arrays[prefix + name] = value
    return arrays


def rebuilt[T](kind: type[T], arrays: Mapping[str, Array], prefix: str = "") -> T:
    fields = {
        name: rebuilt(hint, arrays, f"{prefix}{name}.")
        if is_dataclass(hint)
        else arrays[prefix + name]
        for name, hint in get_type_hints(kind).items()
    }
    return kind(**fields)
