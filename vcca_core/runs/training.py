"""From a data set to a trained, scored and mapped run: the one path that every run takes."""

from functools import partial
from pathlib import Path

import torch.distributed as dist

from vcca_core.datasets.base import SPLITS, DataSet
from vcca_core.datasets.pairs import GROUPS, Pairs
from vcca_core.datasets.registry import DEFAULT_DATASET, find_dataset
from vcca_core.datasets.views import Images, ViewKind
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings import ViewShape
from vcca_core.runs import writing
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import ASSESSMENT, STATE, Run, RunError
from vcca_core.runs.preview import write_preview
from vcca_core.runs.scoring import write_results
from vcca_core.runs.status import holding
from vcca_core.settings import checked
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, require_buildable, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report, silent
from vcca_core.training.recipe import Recipe


def train_run(
    path: Path,
    recipe: Recipe,
    seed: int,
    hardware: Hardware,
    *,
    dataset: str | None = None,
    resume: bool = False,
    report: Report = silent,
) -> Run:
    """Start a run on `dataset`, or go on with the one in `path`. Raises `Stopped` when asked to."""
    run = Run(path)
    if resume and (run.config.recipe, run.config.seed) != (recipe, seed):
        raise RunError(f"The run {run.name} was started with other settings than these.")
    if resume and run.finished:
        return run
    data = run.dataset if resume else find_dataset(dataset or recipe.dataset or DEFAULT_DATASET)()
    config = run.config if resume else _new_config(data, recipe, seed)
    if dist.is_initialized() and data.is_private:
        raise RunError("A run on your own data trains in a single process.")
    if dist.is_initialized() and dist.get_rank() > 0:  # only the first process writes
        training = data.split("train")
        model = new_model(recipe.model, config.views, training, seed)
        checkpoint = writing.read_checkpoint(run) if resume else None
        train(model, training, recipe.schedule, hardware, seed, resume=checkpoint)
        return run

    with (holding if resume else writing.new_run)(path) as publish:

        def tell(message: str, progress: float) -> None:
            publish(message, progress)
            report(message, progress)

        writing.write_config(path, config.model_copy(update={"hardware": hardware.describe()}))
        _train_and_score(Run(path), hardware, tell)
        for name in (STATE, *data.scratch_files):
            (path / name).unlink(missing_ok=True)
    return Run(path)


def _new_config(dataset: DataSet, recipe: Recipe, seed: int) -> RunConfig:
    if dataset.is_private:
        raise RunError("A run on your own data starts with `vcca fit`, or from an estimator.")
    x, y = map(view_shape, dataset.views)
    require_buildable(recipe.model, (x, y))  # now, so that a refusal leaves no folder behind
    described = {"recipe": recipe, "seed": seed, "dataset": dataset.name, "views": (x, y)}
    return checked(RunConfig, described | {"hardware": ""})


def view_shape(view: ViewKind) -> ViewShape:
    image = (view.channels, view.height, view.width) if isinstance(view, Images) else None
    return ViewShape(columns=len(view.scaling.centre), unit_interval=bool(image), image=image)


def _train_and_score(run: Run, hardware: Hardware, report: Report) -> None:
    report("Making the pairs", 0)
    dataset, recipe = run.dataset, run.config.recipe
    splits = [dataset.split(name) for name in SPLITS]
    if run.config.grid:
        from vcca_core.runs.search import best_recipe

        recipe = best_recipe(run, splits, partial(_monitor, run, splits), hardware, report)
    training = splits[0]
    if not dataset.known_to_be_related:
        recipe = _assess(run, recipe, hardware, report)
        if not recipe.schedule:  # it needs no rows to tell it when to stop
            from vcca_core.runs.assessing import fitting_groups

            groups = fitting_groups(run)
            training = Pairs(dataset.whole().views, {} if groups is None else {GROUPS: groups})

    if run.config.grid and recipe.schedule:  # the search has kept its winner's weights
        writing.write_config(run.path, run.config.model_copy(update={"recipe": recipe}))
        model = Run(run.path).model()
    else:
        model = _train(run, recipe, training, splits, hardware, report)
        fitted = recipe.as_fitted(model)
        writing.write_config(run.path, run.config.model_copy(update={"recipe": fitted}))
    if not dataset.known_to_be_related:
        from vcca_core.runs.assessing import add_remarks

        add_remarks(run, model.notes() + model.remarks())
    write_preview(run, model, splits[1])
    write_results(run, model, splits, report)


def _assess(run: Run, recipe: Recipe, hardware: Hardware, report: Report) -> Recipe:
    """The recipe to fit. A method that chooses its own size shares nothing of unrelated views."""
    from vcca_core.runs.assessing import write_assessment
    from vcca_core.runs.assessments import assessment_of

    if not (run.path / ASSESSMENT).is_file():
        write_assessment(run, recipe, hardware, report)
    if getattr(recipe.model, "n_components", 0) is None and not assessment_of(run).related:
        return recipe.changed(n_components=0)
    return recipe


def _monitor(run: Run, splits: list[Pairs], recipe: Recipe) -> Monitor:
    classes, rows = run.dataset.first_factor("class"), recipe.evaluation_rows
    labelled = 400 if run.dataset.is_private else None  # a small table's epoch is a blink
    return Monitor(splits[0], splits[1], rows, classes.name if classes else None, labelled)


def _train(
    run: Run,
    recipe: Recipe,
    training: Pairs,
    splits: list[Pairs],
    hardware: Hardware,
    report: Report,
) -> TwoViewModel:
    """From the run's last checkpoint, if it has one, to its final history and weights."""
    config, monitor = run.config, _monitor(run, splits, recipe)

    def evaluate(model: TwoViewModel) -> Row:
        return write_preview(run, model, splits[1]) | monitor(model)

    model = new_model(recipe.model, config.views, training, config.seed)
    report("Training", 0)
    history = train(
        model,
        training,
        recipe.schedule,
        hardware,
        config.seed,
        evaluate=evaluate,
        on_step=partial(report, "Training"),
        on_checkpoint=partial(writing.write_checkpoint, run.path),
        resume=writing.read_checkpoint(run),
    )
    writing.write_model(run.path, model, history)
    return model
