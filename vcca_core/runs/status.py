"""Whether a run is training, and how another process asks it to stop.

The trainer holds a lock, which the system frees however the trainer ends, and looks out for a
stop file. No process ids or signals are involved, so this is the same on every system.
"""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vcca_core.runs import files
from vcca_core.runs.folder import Run, RunError

LOCK = ".lock"
STOP = ".stop"
STATUS = ".status.json"
STOPPING = "Stopping…"
BACKGROUND = "VCCA_BACKGROUND"  # is set in a process that does nothing but train one run
_INTERVAL = 0.25  # seconds between reports


class Stopped(Exception):
    """Someone asked the training to stop."""


@dataclass(frozen=True)
class Status:
    state: Literal["running", "finished", "stopped", "failed"]
    message: str = ""  # what is being done, or why it failed
    progress: float = 0.0


def status(run: Run) -> Status:
    running = not run.finished and is_locked(run.path)
    if run.finished:  # asked again, so that a run that ends now does not look stopped
        return Status("finished", progress=1.0)
    last = Status("running", "Starting")
    with suppress(OSError, ValueError, TypeError):
        last = Status(**json.loads((run.path / STATUS).read_bytes()))
    if running:
        message = STOPPING if (run.path / STOP).exists() else last.message
        return Status("running", message, last.progress)
    return last if last.state == "failed" else Status("stopped", progress=last.progress)


def request_stop(run: Run) -> None:
    if is_locked(run.path):
        (run.path / STOP).touch()


class Reporter:
    """The trainer's end: publishes progress, and raises `Stopped` when asked to."""

    def __init__(self, path: Path) -> None:
        self.path, self.message, self.due = path, "", 0.0

    def __call__(self, message: str, progress: float) -> None:
        if message == self.message and time.monotonic() < self.due:
            return
        self.message, self.due = message, time.monotonic() + _INTERVAL
        if (self.path / STOP).exists():
            raise Stopped
        self.publish(Status("running", message, progress))

    def publish(self, status: Status) -> None:
        with suppress(OSError):  # a report is never worth the training
            files.write_json(self.path / STATUS, vars(status))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and finished runs have no lock

    lock = FileLock(path / LOCK)
    try:
        lock.acquire(timeout=1)  # a reader holds it for an instant
    except Timeout:
        raise RunError(f"Another process is training or saving in {path}.") from None
    try:
        yield
    finally:
        lock.release()
        if Run(path).finished:
            with suppress(OSError):
                (path / LOCK).unlink()


@contextmanager
def holding(path: Path) -> Iterator[Reporter]:
    """Be the only writer of a folder, and leave word of a failure."""
    reporter, ended = Reporter(path), threading.Event()
    with locked(path):
        try:
            for name in (STOP, STATUS):
                (path / name).unlink(missing_ok=True)
            files.remove_drafts(path)
            if BACKGROUND in os.environ:
                threading.Thread(target=_exit_on_stop, args=(path, ended), daemon=True).start()
            yield reporter
            (path / STATUS).unlink(missing_ok=True)
        except Stopped:
            raise
        except Exception as error:
            reporter.publish(Status("failed", str(error) or type(error).__name__))
            raise
        finally:
            ended.set()
            (path / STOP).unlink(missing_ok=True)


def _exit_on_stop(path: Path, ended: threading.Event) -> None:
    """An SVM or a map can take many seconds between two reports, and cannot be interrupted.

    Ending the process loses nothing more than `Stopped` does: every file is replaced atomically.
    """
    while not ended.wait(_INTERVAL):
        if (path / STOP).exists() and not ended.wait(2 * _INTERVAL) and not Run(path).finished:
            os._exit(130)


def is_locked(path: Path) -> bool:
    if not (path / LOCK).exists():
        return False
    from filelock import FileLock, Timeout

    try:
        # Long enough to outlast another reader's look.
        with FileLock(path / LOCK).acquire(timeout=0.02, poll_interval=0.005):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that we cannot write to is not one that we train in
        return False
