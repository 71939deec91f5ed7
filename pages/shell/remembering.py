"""A model that keeps its latest answers, since a class asks it the same things."""

import hashlib
from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np

from vcca_core.arrays import Array, View
from vcca_core.models.base import TwoViewModel
from vcca_core.runs.folder import Run
from vcca_core.runs.loaded import LoadedModel

_KEPT_BYTES, _KEPT_ANSWERS = 8 << 20, 300


class RememberingModel(LoadedModel):
    """For rows that every visitor may see. Its answers are read-only."""

    def __init__(self, run: Run, model: TwoViewModel) -> None:
        super().__init__(run, model)
        self._answers: dict[tuple[object, ...], Array] = {}
        self._lock = Lock()

    def shared(self, x: Array) -> Array:
        return self._answer(super().shared, x)

    def private(self, values: Array, view: View = "x") -> Array:
        return self._answer(super().private, values, view=view)

    def decode(self, z: Array, h: Array, view: View = "x") -> Array:
        return self._answer(super().decode, z, h, view=view)

    def decode_std(self, z: Array, h: Array, view: View = "x") -> Array:
        return self._answer(super().decode_std, z, h, view=view)

    def _answer(self, method: Callable[..., Array], *arrays: Array, **options: Any) -> Array:
        digest = hashlib.sha256(np.hstack(arrays, dtype=np.float32).tobytes()).digest()
        key = method.__name__, len(arrays[0]), digest, *options.values()
        if (answer := self._answers.get(key)) is None:
            answer = method(*arrays, **options)
            answer.flags.writeable = False
            with self._lock:
                self._answers[key] = answer
                while len(self._answers) > _KEPT_ANSWERS or _size(self._answers) > _KEPT_BYTES:
                    del self._answers[next(iter(self._answers))]
        return answer


def _size(answers: dict[Any, Array]) -> int:
    return sum(answer.nbytes for answer in answers.values())
