"""What several subcommands have in common: options, errors, training and printing."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vcca_core.cli.results import print_results

if TYPE_CHECKING:
    from vcca_core.training.hardware import Hardware
    from vcca_core.training.recipe import Recipe

RUN_HELP = "The path of a run folder, or a name from `vcca runs`."
TABLE_HELP = "CSV, TSV, Excel, Parquet, NPY, NPZ or MATLAB. FILE:NAME picks a sheet or an array."

Out = Annotated[
    Path | None, typer.Option(help="The run folder. Default: a new one among your runs.")
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, as in epochs=20."),
]
Force = Annotated[bool, typer.Option("--force", help="Write over --out if it exists.")]
Device = Annotated[str, typer.Option(help="auto, cuda, mps or cpu.")]
Precision = Annotated[str, typer.Option(help="auto, float32 or bfloat16.")]


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, FloatingPointError, MemoryError) as error:
        typer.echo(f"Error: {str(error) or 'out of memory'}", err=True)
        raise typer.Exit(1) from None


@contextmanager
def waiting(message: str = "Loading torch") -> Iterator[None]:
    """A sign of life on a terminal, for a wait that cannot tell how far it has come."""
    from rich.console import Console

    with Console(stderr=True).status(message):
        yield


def parse_changes(texts: list[str] | None) -> dict[str, Any]:
    """The values are JSON, whose words need no quotes: a shell would take them off."""
    word = re.compile(r'("[^"]*"|(?:true|false|null)\b)|\b[A-Za-z][\w-]*')
    changes = {}
    for text in texts or []:
        name, _, value = text.partition("=")
        try:
            changes[name] = json.loads(word.sub(lambda found: found[1] or f'"{found[0]}"', value))
        except ValueError:
            raise ValueError(
                f"Write NAME=VALUE, with a value such as 20, true, torch or [256,256]: {text!r}"
            ) from None
    return changes


def train_aloud(
    path: Path, recipe: Recipe, seed: int, hardware: Hardware, resume: bool, rank: int = 0
) -> None:
    from vcca_core.runs.status import Stopped
    from vcca_core.runs.training import train_run
    from vcca_core.training.progress import progress_bar

    if rank == 0:
        typer.echo(f"Training {recipe.name} on {hardware.describe()}, into {path}")
    try:
        with progress_bar(show=rank == 0) as report:
            run = train_run(path, recipe, seed, hardware, resume=resume, report=report)
    except Stopped, KeyboardInterrupt:
        typer.echo(f'Stopped. To go on: vcca train {recipe.name} --out "{path}" --resume')
        raise typer.Exit(130) from None
    if rank == 0:
        print_results(run, run.scores())


def require_new(out: Path, suffix: str, force: bool) -> None:
    if out.suffix.lower() != suffix:
        raise ValueError(f"--out must end in {suffix}, not {out.name!r}.")
    if out.exists() and not force:
        raise ValueError(f"{out} exists. Choose another --out, or add --force to write over it.")
