"""Finding runs: those that ship with the app, and the user's."""

import unicodedata
from itertools import count
from os import PathLike
from pathlib import Path

from vcca_core.paths import shipped_runs_folder, user_runs_folder
from vcca_core.runs.folder import CONFIG, Run, RunError

DEFAULT_RUN = "vcca-cross"


def shipped_runs() -> list[Run]:
    return _readable(shipped_runs_folder())


def user_runs() -> list[Run]:
    """The newest first."""
    return sorted(_readable(user_runs_folder()), key=lambda run: run.config.created, reverse=True)


def find_run(name: str | PathLike[str]) -> Run:
    """A path if there is a run at it, else a shipped run or one of the user's by name."""
    path = Path(name).expanduser()
    named = [shipped_runs_folder() / path, user_runs_folder() / path] if name == path.name else []
    for candidate in (path, *named):
        if (candidate / CONFIG).is_file():
            return Run(candidate.resolve())
    if path.is_dir():
        raise RunError(f"{path} is not a run: it has no {CONFIG}.")
    names = ", ".join(run.name for run in (*shipped_runs(), *user_runs()))
    raise RunError(f"There is no run {str(name)!r}. Give the path of a run, or one of: {names}.")


def new_run_path(recipe: str) -> Path:
    """A new, empty folder among the user's runs: quick-1, quick-2 and so on."""
    user_runs_folder().mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = user_runs_folder() / f"{recipe}-{number}"
        if namesake(path.name):
            continue
        try:
            path.mkdir()
        except FileExistsError:  # another process was faster
            continue
        return path
    raise AssertionError("unreachable")


def is_shipped(run: Run) -> bool:
    return run.path.resolve().parent.samefile(shipped_runs_folder())


def namesake(name: str, besides: Path | None = None) -> str | None:
    """A name in use that macOS or Windows would take for this one."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFD", text).casefold()

    paths = (*shipped_runs_folder().glob("*"), *user_runs_folder().glob("*"))
    return next((p.name for p in paths if p != besides and folded(p.name) == folded(name)), None)


def _readable(folder: Path) -> list[Run]:
    """One damaged run never hides the others."""
    runs = []
    for config in sorted(folder.glob(f"*/{CONFIG}")):
        run = Run(config.parent)
        try:
            _ = run.config
        except RunError:
            continue
        runs.append(run)
    return runs
