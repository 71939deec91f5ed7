"""`vcca train` and its recipes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vcca_core.cli.runs import print_named
from vcca_core.cli.shared import (
    Changes,
    Device,
    Out,
    Precision,
    parse_changes,
    plain_errors,
    train_aloud,
    waiting,
)

if TYPE_CHECKING:
    from vcca_core.runs.folder import Run


def train(
    recipe: Annotated[str, typer.Argument(help="A name from `vcca recipes`.")],
    out: Out = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with --out, or the recipe's last stopped run.")
    ] = False,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="Default: 0.")] = None,
    changes: Changes = None,
    device: Device = "auto",
    precision: Precision = "auto",
    cuda_graph: Annotated[
        bool, typer.Option("--cuda-graph", help="Capture the step as one graph, where possible.")
    ] = False,
) -> None:
    """Train a model from a recipe, or go on with any stopped run."""
    from vcca_core.runs.catalog import new_run_path
    from vcca_core.training.recipes import find_recipe

    with plain_errors():
        stopped = _run_to_resume(recipe, out) if resume else None
        chosen = stopped.config.recipe if stopped else find_recipe(recipe)
        chosen = chosen.changed(**parse_changes(changes))
        if seed is None:
            seed = stopped.config.seed if stopped else 0

        with waiting():
            from vcca_core.training.distributed import process_group
            from vcca_core.training.hardware import Hardware

        hardware = Hardware.choose(device, precision, cuda_graph)
        with process_group(hardware.device) as rank:
            path = stopped.path if stopped else out or (Path() if rank else new_run_path(recipe))
            train_aloud(path, chosen, seed, hardware, resume, rank)


def recipes() -> None:
    """List what `vcca train` can train."""
    from vcca_core.training.recipes import RECIPES

    print_named({recipe.name: recipe.title for recipe in RECIPES.values()})


def _run_to_resume(recipe: str, out: Path | None) -> Run:
    from vcca_core.runs.catalog import user_runs
    from vcca_core.runs.folder import Run

    unfinished = (r for r in user_runs() if r.config.recipe.name == recipe and not r.finished)
    run = Run(out) if out else next(unfinished, None)
    if run is None:
        raise ValueError(f"None of your runs is a stopped {recipe}. Name its folder with --out.")
    if run.config.recipe.name != recipe:
        raise ValueError(f"{run.path} holds a run of {run.config.recipe.name}, not of {recipe}.")
    return run
