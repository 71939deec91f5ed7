"""Listing, renaming and deleting the user's runs, damaged ones included."""

import json
import ntpath
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from vcca_core.datasets.python_arrays import SCALING
from vcca_core.datasets.tables import DATA, ROWS
from vcca_core.paths import shipped_runs_folder, user_runs_folder
from vcca_core.runs import folder
from vcca_core.runs.catalog import is_shipped, namesake
from vcca_core.runs.folder import CONFIG, Run, RunError
from vcca_core.runs.status import LOCK, STATUS, STOP, is_locked, locked, status

MAX_NAME = 60  # characters, which in any script stay under a file system's 255 bytes

# In the order of deletion. While its configuration is left, a half-deleted run is still a run.
RUN_FILES = (
    *(folder.SCORES, folder.RESULTS, folder.WEIGHTS, folder.STATE, DATA, ROWS),
    *(folder.LATENTS, SCALING, folder.PREVIEW, folder.SEARCH, folder.HISTORY),
    *(folder.ASSESSMENT, STATUS, STOP, CONFIG),
)


@dataclass(frozen=True)
class Entry:
    run: Run
    state: str  # as `status` gives it, or "damaged"
    created: datetime
    size: int  # of its own files, in bytes
    fault: str = ""  # why a damaged run cannot be read


def user_entries() -> list[Entry]:
    """The newest first."""
    entries = []
    for path in sorted(user_runs_folder().glob("*")):
        with suppress(OSError):  # it is changing or going as we look
            if _is_run(path) and ((path / CONFIG).exists() or not is_locked(path)):
                entries.append(_entry(Run(path)))
    return sorted(entries, key=lambda entry: entry.created, reverse=True)


def find_to_delete(name: str) -> Run:
    """By path or name. Unlike `find_run` it finds a damaged run, and does not follow a link."""
    if not name:
        raise RunError("Give the name or the path of a run.")
    path = Path(name).expanduser().absolute()
    places = [path, user_runs_folder() / name] if name == path.name else [path]
    found = [place for place in places if _is_run(place)]
    if len(found) == 2 and not found[0].samefile(found[1]):
        raise RunError(f"Both {found[0]} and {found[1]} are runs. Give the path of one.")
    if name == path.name:
        places.append(shipped_runs_folder() / name)
    if existing := found or [place for place in places if place.exists()]:
        return Run(existing[0])
    raise RunError(f"There is no run {name!r}. `vcca runs` lists them.")


def delete_run(run: Run) -> list[str]:
    """Returns the names of what else the folder held. Those stay, and so does the folder."""
    path = run.path
    _require_changeable(run)
    if _is_link(path):
        path.unlink()
        return []
    if (path / LOCK).is_symlink():
        (path / LOCK).unlink()
    with locked(path):
        for file in _own_files(path):
            file.unlink()
    (path / LOCK).unlink(missing_ok=True)
    kept = sorted(file.name for file in path.iterdir())
    if not kept:
        path.resolve().rmdir()
    return kept


def rename_run(run: Run, name: str) -> Run:
    """The run stays among the user's runs, under a name that any system can hold."""
    _require_changeable(run)
    name = name.strip()
    if not 1 <= len(name) <= MAX_NAME:
        raise RunError(f"A name has 1 to {MAX_NAME} characters. This one has {len(name)}.")
    if set(name) & set('/\\:*?"<>|') or not name.isprintable():
        raise RunError('A name cannot hold an invisible character, or any of / \\ : * ? " < > |')
    if name[0] in ".-~":
        raise RunError(f"A name cannot start with {name[0]!r}.")
    if ntpath.isreserved(name):
        raise RunError(f"A folder cannot be called {name!r} on Windows. Choose another name.")
    if other := namesake(name, besides=run.path):
        raise RunError(f"The name {other} is taken. Capitals make no difference.")
    return Run(run.path.rename(run.path.with_name(name)))


def _require_changeable(run: Run) -> None:
    if not _is_run(run.path):
        raise RunError(f"{run.path} is not a run: it has no {CONFIG} that describes one.")
    if is_shipped(run) and not _is_link(run.path):
        raise RunError(f"{run.name} ships with the app, so it cannot be renamed or deleted.")
    if is_locked(run.path):
        raise RunError(f"{run.name} is still training. Stop it first.")


def _entry(run: Run) -> Entry:
    size = sum(file.lstat().st_size for file in _own_files(run.path))
    try:
        _ = run.dataset.title  # which checks what the data set keeps in the configuration
        return Entry(run, status(run).state, run.config.created, size)
    except RunError as error:
        changed = datetime.fromtimestamp(run.path.stat().st_mtime, UTC)
        return Entry(run, "damaged", changed, size, str(error))


def _is_run(path: Path) -> bool:
    """Many programs write a config.json, so only among the user's runs is a damaged one enough."""
    if not path.is_dir():
        return False
    try:
        values = json.loads((path / CONFIG).read_bytes())
        if isinstance(values, dict) and {"format", "recipe"} <= values.keys():
            return True
        traces = [file for file in _own_files(path) if file.name != CONFIG]
    except OSError, ValueError, RecursionError:
        traces = _own_files(path)
    at_home = path.name != ".." and path.parent.resolve() == user_runs_folder().resolve()
    return at_home and bool(traces)


def _own_files(path: Path) -> list[Path]:
    """With the drafts that a killed writer left."""
    patterns = (p for name in RUN_FILES for p in (f".{name}.{'[0-9a-f]' * 8}.draft", name))
    found = (file for pattern in patterns for file in path.glob(pattern, case_sensitive=True))
    return [file for file in found if file.is_symlink() or file.is_file()]


def _is_link(path: Path) -> bool:
    return path.is_symlink() or path.is_junction()
