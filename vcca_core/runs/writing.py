"""Putting a run into its folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from vcca_core.arrays import Array, View
from vcca_core.datasets.python_arrays import SCALING
from vcca_core.datasets.scaling import Scaling
from vcca_core.runs import files
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import CONFIG, HISTORY, SCORES, STATE, WEIGHTS, Run, RunError
from vcca_core.runs.status import Reporter, holding
from vcca_core.training.loop import Checkpoint, Row


@contextmanager
def new_run(path: Path) -> Iterator[Reporter]:
    """Be the only writer of an empty folder. Nothing that exists is ever written over."""
    _require_free(path)
    path.mkdir(parents=True, exist_ok=True)
    with holding(path) as reporter:
        _require_free(path)  # again: another process may have been faster
        yield reporter


def _require_free(path: Path) -> None:
    if (path / CONFIG).exists():
        advice = "" if Run(path).finished else ", or resume that run"
        raise RunError(f"{path} already holds a run. Choose another folder{advice}.")
    if path.exists() and (path.is_file() or any(path.glob("[!.]*"))):
        raise RunError(f"{path} is not an empty folder. Choose another.")


@contextmanager
def all_or_nothing(path: Path) -> Iterator[None]:
    """If filling a new folder fails, it is left empty, so that the command can be run again."""
    try:
        yield
    except BaseException:
        for file in path.glob("[!.]*"):
            file.unlink()
        raise


def write_config(path: Path, config: RunConfig) -> None:
    files.write_json(path / CONFIG, config.model_dump(mode="json"))


def write_model(path: Path, model: torch.nn.Module, history: list[Row]) -> None:
    files.write_json_lines(path / HISTORY, history)
    files.write_arrays(path / WEIGHTS, _arrays(model.state_dict()))


def write_fitted(
    path: Path,
    config: RunConfig,
    history: list[Row],
    model: torch.nn.Module,
    scalings: Mapping[View, Scaling],
    results: Mapping[str, bytes],
) -> None:
    """A finished run, all at once. Until its configuration is there, a folder is not a run."""
    with new_run(path), all_or_nothing(path):
        write_model(path, model, history)
        write_scalings(path, scalings)
        for name, content in {SCORES: b"{}\n", **results}.items():
            files.write_bytes(path / name, content)
        write_config(path, config)


def write_scalings(path: Path, scalings: Mapping[View, Scaling]) -> None:
    arrays = {f"{k}_{view}": a for view, s in scalings.items() for k, a in vars(s).items()}
    files.write_arrays(path / SCALING, arrays)


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    """The history goes first: killed in between, the run has a row too many, which is cut."""
    files.write_json_lines(path / HISTORY, checkpoint.history)
    rows = np.array(len(checkpoint.history))
    files.write_arrays(path / STATE, _arrays(checkpoint.state) | {"rows": rows})


def read_checkpoint(run: Run) -> Checkpoint | None:
    if not (run.path / STATE).is_file():
        return None
    state = {name: torch.from_numpy(array) for name, array in run.arrays(STATE).items()}
    history, rows = run.history(), int(state.pop("rows"))
    if len(history) < rows:
        raise RunError(f"{HISTORY} of the run {run.name} has {len(history)} of its {rows} rows.")
    return Checkpoint(history[:rows], state)


def _arrays(tensors: Mapping[str, torch.Tensor]) -> dict[str, Array]:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
