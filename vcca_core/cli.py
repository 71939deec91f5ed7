"""The `vcca` command. Each subcommand imports what it needs, so that help comes at once."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from vcca_core.runs.folder import Run
    from vcca_core.training.recipes import Recipe

app = typer.Typer(
    help="Deep Variational CCA: what two views share, and what each keeps to itself.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

RUN_HELP = "The path of a run folder, or a name from `vcca runs`."


@app.command("app")
def serve(
    classroom: Annotated[
        bool, typer.Option("--classroom", help="Let the local network in, as visitors.")
    ] = False,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
) -> None:
    """Open the explorer in the browser."""
    from vcca_core.serving import launch

    with _plain_errors():
        launch(port, classroom)


@app.command()
def train(
    recipe: Annotated[str, typer.Argument(help="A name from `vcca recipes`.")],
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: a new one among your runs.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with --out, or the recipe's last stopped run.")
    ] = False,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="Default: 0.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, as in epochs=20."),
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cuda, mps or cpu.")] = "auto",
    precision: Annotated[str, typer.Option(help="auto, float32 or bfloat16.")] = "auto",
    cuda_graph: Annotated[
        bool, typer.Option("--cuda-graph", help="Capture the step as a CUDA graph.")
    ] = False,
) -> None:
    """Train a model on noisy MNIST."""
    from vcca_core.runs.catalog import new_run_path
    from vcca_core.training.recipes import find_recipe

    with _plain_errors():
        stopped = _run_to_resume(recipe, out) if resume else None
        chosen: Recipe = stopped.config.recipe if stopped else find_recipe(recipe)
        chosen = chosen.changed(**dict(map(_parse_change, changes or [])))
        if seed is None:
            seed = stopped.config.seed if stopped else 0

        from vcca_core.runs.status import Stopped
        from vcca_core.runs.training import train_run
        from vcca_core.training.distributed import process_group
        from vcca_core.training.hardware import Hardware
        from vcca_core.training.progress import progress_bar

        hardware = Hardware.choose(device, precision, cuda_graph)
        with process_group(hardware.device) as rank:
            path = stopped.path if stopped else out or (Path() if rank else new_run_path(recipe))
            if rank == 0:
                typer.echo(f"Training {recipe} on {hardware.describe()}, into {path}")
            try:
                with progress_bar(show=rank == 0) as report:
                    run = train_run(path, chosen, seed, hardware, resume=resume, report=report)
            except (Stopped, KeyboardInterrupt):
                typer.echo(f'Stopped. To go on: vcca train {recipe} --out "{path}" --resume')
                raise typer.Exit(130) from None
        if rank == 0:
            _print_scores(run.scores())


@app.command()
def evaluate(run: Annotated[str, typer.Argument(help=RUN_HELP)]) -> None:
    """Score a run on the test split of noisy MNIST."""
    from vcca_core.runs.catalog import find_run
    from vcca_core.training.progress import progress_bar

    with _plain_errors():
        found = find_run(run)
        if found.finished and not found.has_weights:
            typer.echo(f"{found.name} keeps no weights. These are the scores stored with it.")
            _print_scores(found.scores())
            return
        from vcca_core.runs.results import evaluate_run

        with progress_bar() as report:
            scores = evaluate_run(found, report)
        _print_scores(scores)


@app.command()
def variants(
    image: Annotated[Path, typer.Argument(help="A drawing, scan or photo of one digit.")],
    out: Annotated[Path, typer.Option(help="The PNG file to write.")] = Path("variants.png"),
    run: Annotated[str | None, typer.Option(help=f"{RUN_HELP} Default: vcca-cross.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the styles.")] = 0,
) -> None:
    """Write a digit again in 30 other styles."""
    from vcca_core.data.digit import read_digit

    with _plain_errors():
        if out.suffix.lower() != ".png":
            raise ValueError(f"--out must end in .png, not {out.name!r}.")
        if out.exists() and out.samefile(image):
            raise ValueError("--out is the image itself. Choose another name.")
        digit = read_digit(image)

        from vcca_core.analysis.pictures import png
        from vcca_core.runs.catalog import DEFAULT_RUN, find_run
        from vcca_core.runs.digit_model import DigitModel

        model = DigitModel(find_run(run or DEFAULT_RUN))
        out.write_bytes(png(model.variants(digit, seed), scale=4))
        typer.echo(f"The SVM reads a {model.verdict(digit)}. Its variants are in {out}")


@app.command()
def recipes() -> None:
    """List what `vcca train` can train."""
    from vcca_core.training.recipes import RECIPES

    for recipe in RECIPES.values():
        typer.echo(f"{recipe.name:28}{recipe.title}")


@app.command()
def runs() -> None:
    """List the shipped runs and yours."""
    from vcca_core.runs.catalog import shipped_runs, user_runs
    from vcca_core.runs.status import status

    for run in shipped_runs():
        typer.echo(f"{run.name:28}shipped{'' if run.has_weights else ', results only'}")
    for run in user_runs():
        typer.echo(f"{run.name:28}{status(run).state:10}{run.path}")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, FloatingPointError, MemoryError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


def _parse_change(text: str) -> tuple[str, object]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value)
    except ValueError:
        raise ValueError(
            f"--set takes NAME=VALUE, with a value such as 20, 0.1, true or [256,256]: {text!r}"
        ) from None


def _run_to_resume(recipe: str, out: Path | None) -> "Run":
    from vcca_core.runs.catalog import user_runs
    from vcca_core.runs.folder import Run

    unfinished = (r for r in user_runs() if r.config.recipe.name == recipe and not r.finished)
    run = Run(out) if out else next(unfinished, None)
    if run is None:
        raise ValueError(f"None of your runs is a stopped {recipe}. Name its folder with --out.")
    if run.config.recipe.name != recipe:
        raise ValueError(f"{run.path} holds a run of {run.config.recipe.name}, not of {recipe}.")
    return run


def _print_scores(scores: dict[str, float]) -> None:
    lines = {
        "test_error": "Linear SVM error on z:      {:.2%}",
        "tuning_error": "  on the tuning split:      {:.2%}",
        "digit_from_h_x": "Digit accuracy from h_x:    {:.1%} (chance is about 10%)",
        "rotation_from_z": "Rotation from z, R2:        {:.3f}",
        "rotation_from_h_x": "Rotation from h_x, R2:      {:.3f}",
    }
    for name, line in lines.items():
        if name in scores:
            typer.echo(line.format(scores[name]))
