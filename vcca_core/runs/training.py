"""Training a recipe on noisy MNIST into a run folder, or going on with any run."""

from pathlib import Path

import torch.distributed as dist

from vcca_core.datasets.noisy_mnist import SIDE, noisy_mnist
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings import ViewShape
from vcca_core.runs import writing
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import STATE, Run, RunError
from vcca_core.runs.own.fitting import fit_and_score
from vcca_core.runs.preview import write_preview
from vcca_core.runs.results import write_results
from vcca_core.runs.status import holding
from vcca_core.settings import checked
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, require_buildable, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report, silent
from vcca_core.training.recipe import Recipe

DIGIT_VIEW = ViewShape(columns=SIDE * SIDE, unit_interval=True)


def train_run(
    path: Path,
    recipe: Recipe,
    seed: int,
    hardware: Hardware,
    *,
    resume: bool = False,
    report: Report = silent,
) -> Run:
    """Start a run, or go on with the one in `path`. Raises `Stopped` when asked to stop."""
    run = Run(path)
    if resume and (run.config.recipe, run.config.seed) != (recipe, seed):
        raise RunError(f"The run {run.name} was started with other settings than these.")
    if resume and run.finished:
        return run
    if resume and run.config.tables and dist.is_initialized():
        raise RunError("A run on your own tables trains in a single process.")
    config = run.config if resume else _digit_config(recipe, seed, hardware)
    if dist.is_initialized() and dist.get_rank() > 0:  # only the first process writes
        training = noisy_mnist("train")
        model = new_model(recipe.model, config.views, training, seed)
        checkpoint = writing.read_checkpoint(run) if resume else None
        train(model, training, recipe.schedule, hardware, seed, resume=checkpoint)
        return run

    with (holding if resume else writing.new_run)(path) as publish:

        def tell(message: str, progress: float) -> None:
            publish(message, progress)
            report(message, progress)

        if not resume:
            writing.write_config(path, config)
        (fit_and_score if config.tables else _train_and_score)(run, hardware, tell)
        (path / STATE).unlink(missing_ok=True)
    return run


def _digit_config(recipe: Recipe, seed: int, hardware: Hardware) -> RunConfig:
    views = DIGIT_VIEW, DIGIT_VIEW
    require_buildable(recipe.model, views)  # now, so that a refusal leaves no folder behind
    described = {"dataset": "noisy-mnist", "views": views, "hardware": hardware.describe()}
    return checked(RunConfig, {"recipe": recipe, "seed": seed, **described})


def _train_and_score(run: Run, hardware: Hardware, report: Report) -> None:
    report("Making the pairs", 0)
    training, tuning = noisy_mnist("train"), noisy_mnist("tune")
    monitor = Monitor(training, tuning, run.config.recipe.evaluation_rows, "digit")

    def evaluate(model: TwoViewModel) -> Row:
        write_preview(run.path, model, tuning)
        return monitor(model)

    model = writing.train_into(run, training, hardware, evaluate, report)
    if not run.config.recipe.schedule:
        write_preview(run.path, model, tuning)
    write_results(run, model, training, tuning, report)
