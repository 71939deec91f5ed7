"""Telling the user how a long job is going."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str, float], None]  # what is being done, and the fraction of it that is done


def silent(message: str, progress: float) -> None:
    """A report that goes nowhere."""


@contextmanager
def progress_bar(show: bool = True) -> Iterator[Report]:
    """A bar on a terminal or in a notebook; nothing where the output is a file."""
    if not show:
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    show = console.is_terminal or console.is_jupyter
    with Progress(console=console, transient=True, disable=not show) as bar:
        task = bar.add_task("", total=1)

        def report(message: str, progress: float) -> None:
            if message != bar.tasks[0].description:
                bar.reset(task, description=message, completed=progress)  # type: ignore[arg-type]
            bar.update(task, completed=progress)

        yield report
