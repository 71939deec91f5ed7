"""Writing the files of a run, so that a reader sees the old one or the new one, never half."""

import json
import os
import time
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from vcca_core.arrays import Array


def write_bytes(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    except OSError as error:
        raise OSError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses to replace a file for as long as a page is reading it."""
    for _ in range(40):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.05)
    draft.replace(path)


def remove_drafts(folder: Path) -> None:
    """Those of a writer that was killed."""
    for draft in folder.glob(".*.draft"):
        draft.unlink()


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    write_bytes(path, (json.dumps(value, indent=indent) + "\n").encode())


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    write_bytes(path, "".join(json.dumps(row) + "\n" for row in rows).encode())


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    # safetensors writes memory as it lies, which would scramble an array in any other order.
    ordered = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_bytes(path, safetensors.numpy.save(ordered))
