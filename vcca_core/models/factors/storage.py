"""Nested dataclasses of arrays as one array of bytes, in the safetensors format."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, get_type_hints

import numpy as np
from safetensors.numpy import load, save

from vcca_core.arrays import Array


def packed(whole: Any) -> Array:
    return np.frombuffer(bytearray(save(_flattened(whole))), np.uint8)


def unpacked[T](kind: type[T], data: Array) -> T:
    return _rebuilt(kind, load(data.tobytes()))


def _flattened(part: Any, prefix: str = "") -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for name, value in vars(part).items():
        if is_dataclass(value):
            arrays |= _flattened(value, f"{prefix}{name}.")
        else:
            arrays[prefix + name] = np.ascontiguousarray(value)
    return arrays


def _rebuilt[T](kind: type[T], arrays: Mapping[str, Array], prefix: str = "") -> T:
    fields = {
        name: _rebuilt(hint, arrays, f"{prefix}{name}.")
        if isinstance(hint, type) and is_dataclass(hint)
        else arrays[prefix + name]
        for name, hint in get_type_hints(kind).items()
    }
    return kind(**fields)
