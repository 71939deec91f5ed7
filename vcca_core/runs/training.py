"""Training a recipe on noisy MNIST, into a run folder."""

from functools import partial
from pathlib import Path

import torch.distributed as dist

from vcca_core.data.noisy_mnist import SIDE, noisy_mnist
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings import ViewShape, checked
from vcca_core.runs import files, writing
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import HISTORY, STATE, Run, RunError
from vcca_core.runs.preview import write_preview
from vcca_core.runs.results import write_results
from vcca_core.runs.status import holding
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report, silent
from vcca_core.training.recipes import Recipe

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
    config = checked(
        RunConfig,
        {
            "recipe": recipe,
            "seed": seed,
            "dataset": "noisy-mnist",
            "views": (DIGIT_VIEW, DIGIT_VIEW),
            "hardware": hardware.describe(),
        },
    )
    if resume and (run.config.recipe, run.config.seed) != (recipe, seed):
        raise RunError(f"The run {run.name} was started with other settings than these.")
    if resume and run.finished:
        return run
    if dist.is_initialized() and dist.get_rank() > 0:  # only the first process writes
        training = noisy_mnist("train")
        model = new_model(recipe.model, config.views, training, seed)
        checkpoint = writing.read_checkpoint(run) if resume else None
        train(model, training, recipe.schedule, hardware, seed, resume=checkpoint)
        return run

    if not resume:
        writing.make_folder(path)
    with holding(path) as publish:

        def tell(message: str, progress: float) -> None:
            publish(message, progress)
            report(message, progress)

        if not resume:
            writing.make_folder(path)  # again: another process may have been faster
            writing.write_config(path, config)
        _train_and_score(run, hardware, tell)
    return run


def _train_and_score(run: Run, hardware: Hardware, report: Report) -> None:
    config, schedule = run.config, run.config.recipe.schedule
    report("Making the pairs", 0)
    training, tuning = noisy_mnist("train"), noisy_mnist("tune")
    model = new_model(config.recipe.model, config.views, training, config.seed)
    monitor = Monitor(training, tuning, schedule.evaluation_rows if schedule else 0)

    def evaluate(model: TwoViewModel) -> Row:
        write_preview(run.path, model, tuning)
        return monitor(model)

    history = train(
        model,
        training,
        schedule,
        hardware,
        config.seed,
        evaluate=evaluate,
        on_step=partial(report, "Training"),
        on_checkpoint=partial(writing.write_checkpoint, run.path),
        resume=writing.read_checkpoint(run),
    )
    files.write_json_lines(run.path / HISTORY, history)
    writing.write_weights(run.path, model)
    write_results(run, model, training, tuning, report)
    (run.path / STATE).unlink(missing_ok=True)
