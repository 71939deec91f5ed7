"""Training in a process of its own, which outlives the page and the server that started it."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from vcca_core.runs.catalog import new_run_path, user_runs
from vcca_core.runs.folder import CONFIG, Run, RunError
from vcca_core.runs.status import BACKGROUND, status
from vcca_core.training.recipes import find_recipe

if TYPE_CHECKING:
    from vcca_core.runs.experiments import LabPlan
    from vcca_core.runs.plan import Plan

_starting = threading.Lock()


def start(recipe: str, changes: Mapping[str, object], seed: int = 0, device: str = "auto") -> Run:
    """Returns once the run is under way."""
    find_recipe(recipe).changed(**changes)  # a wrong setting is refused here, at once
    options = [f"--set={name}={json.dumps(value)}" for name, value in changes.items()]
    options += [f"--seed={seed}", f"--device={device}"]
    with _starting:
        _require_idle()
        return _launch(new_run_path(recipe), [recipe, *options])


def start_planned(plan: Plan | LabPlan) -> Run:
    with _starting:
        _require_idle()
        run = plan.write(new_run_path(plan.config.recipe.name))
        return _launch(run.path, [run.config.recipe.name, "--resume"])


def resume(run: Run, device: str = "auto") -> Run:
    with _starting:
        _require_idle()
        return _launch(run.path, [run.config.recipe.name, "--resume", f"--device={device}"])


def _require_idle() -> None:
    for run in user_runs():
        if status(run).state == "running":
            raise RunError(f"{run.name} is still training. Stop it, or wait until it ends.")


def _launch(path: Path, arguments: list[str]) -> Run:
    command = [sys.executable, "-P", "-m", "vcca_core", "train", *arguments, f"--out={path}"]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | {BACKGROUND: "1"},
            # Ctrl-C on the server must not reach it. In a session of its own, Linux would give it
            # as much of the processor as the server, however low its priority.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
        while not (
            (path / CONFIG).is_file() and status(Run(path)).state in ("running", "finished")
        ):
            if process.returncode is not None:
                errors.seek(0)
                lines = errors.read().decode(errors="replace").strip().splitlines()
                raise RunError(f"Training did not start. {lines[-1] if lines else ''}")
            time.sleep(0.1)
    with suppress(psutil.Error):  # pages come first
        psutil.Process(process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    return Run(path)
