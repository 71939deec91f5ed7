"""What several subcommands have in common: options, errors, training and printing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from vcca_core.runs.folder import Run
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
    changes = {}
    for text in texts or []:
        name, _, value = text.partition("=")
        try:
            changes[name] = json.loads(value)
        except ValueError:
            raise ValueError(
                f"Write NAME=VALUE, with a value such as 20, 0.1, true or [256,256]: {text!r}"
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
        print_results(run)


def print_results(run: Run) -> None:
    if run.config.tables:
        _print_findings(run)
    else:
        print_scores(run.scores())


def print_scores(scores: dict[str, float]) -> None:
    lines = {
        "test_error": "Linear SVM error on z:      {:.2%}",
        "tuning_error": "  on the tuning split:      {:.2%}",
        "one_versus_one_error": "  one versus one:           {:.2%}",
        "digit_from_h_x": "Digit accuracy from h_x:    {:.1%} (chance is about 10%)",
        "rotation_from_z": "Rotation from z, R2:        {:.3f}",
        "rotation_from_h_x": "Rotation from h_x, R2:      {:.3f}",
    }
    for name, line in lines.items():
        if name in scores:
            typer.echo(line.format(scores[name]))


def _print_findings(run: Run) -> None:
    from vcca_core.runs.own.report import explained_columns, findings
    from vcca_core.runs.own.stored import Rows

    for trial in run.search():
        typer.echo(f"On the tuning split, {json.dumps(trial['settings'])}: {trial['score']:.3f}")
    found = findings(Rows.of(run))
    width = max(map(len, found.table))
    typer.echo("\n" + "   ".join([" " * width, *found.headings]))
    for name, scores in found.table.items():
        cells = (
            ("" if score is None else f"{score:.3f}").rjust(len(heading))
            for score, heading in zip(scores, found.headings, strict=True)
        )
        typer.echo("   ".join([name.ljust(width), *cells]).rstrip())
    typer.echo("\n" + "\n".join(found.verdict))
    for view, explained in explained_columns(run).items():
        for kind, shares in (("shared", explained.shared), ("private", explained.private)):
            best = [place for place in (-shares).argsort()[:5] if shares[place] >= 0.1]
            if best and (found.shares or kind == "private"):
                listed = ", ".join(f"{explained.columns[p]} {shares[p]:.0%}" for p in best)
                typer.echo(f"Most {kind} in view {view}: {listed}")
