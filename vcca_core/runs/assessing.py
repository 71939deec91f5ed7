"""Assessing a run's method on its data, by cross-validation, before its own model is fitted."""

import math
from functools import partial

import numpy as np

from vcca_core.analysis.assessment.labels import Labels
from vcca_core.analysis.assessment.layout import FOLDS
from vcca_core.analysis.assessment.pipeline import assess_views
from vcca_core.analysis.assessment.result import BASELINES, Assessment
from vcca_core.analysis.assessment.scores import Fitted
from vcca_core.arrays import Array
from vcca_core.datasets.pairs import GROUPS, Pairs
from vcca_core.datasets.splits import set_aside
from vcca_core.datasets.wild import WildCells
from vcca_core.models import inference
from vcca_core.runs import files
from vcca_core.runs.assessments import assessment_of
from vcca_core.runs.folder import ASSESSMENT, Run
from vcca_core.training.defaults import EVALUATIONS
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report
from vcca_core.training.recipe import Recipe


def write_assessment(run: Run, recipe: Recipe, hardware: Hardware, report: Report) -> None:
    """A method that learns by gradient is slow, so it is fitted on only one of the folds."""
    dataset, method = run.dataset, recipe.model
    whole, order, groups = dataset.whole(), np.argsort(dataset.positions()), dataset.groups()
    labels = [Labels.of_factor(f, whole.factors[f.name]) for f in dataset.factors[:1]]
    ids, views, notes = next(iter(dataset.describe_rows(np.arange(len(whole))).values())), [], []
    fate = "taken as missing" if method.takes_missing else "kept, and may spoil the fit"
    for number, (kind, values) in enumerate(zip(dataset.views, whole.views, strict=True), 1):
        wild = WildCells.of(values)
        notes += wild.notes(f"view {number}", ids, kind.measures(), fate, kind.show)
        views.append(wild.as_missing() if method.takes_missing else wild.values)
    found = assess_views(
        views[0],
        views[1],
        partial(_fit, run, recipe, hardware, report),
        method=method.label,
        same_as=method.method if method.method in BASELINES else None,
        groups=groups,
        labels=next(iter(labels), None),
        names=run.config.columns,
        order=order,
        folds=1 if method.by_gradient else FOLDS,
        side_by_side=method.thread_safe,
        standardise=not all(shape.unit_interval for shape in run.config.views),
        seed=run.config.seed,
        report=report,
    )
    notes += found.notes
    if found.drift and method.chooses_sizes and groups is None:
        notes.append(
            "The saved model chose its factors and intervals without regard to drift, so "
            "they may be too many and too narrow for rows from another time."
        )
    _write(run, found, notes)


def fitting_groups(run: Run) -> Array | None:
    """The named groups, or else the repeated rows that the assessment held out together."""
    repeats, dataset = assessment_of(run).repeats, run.dataset
    if not repeats:
        return dataset.groups()
    rows = len(dataset.positions())
    groups = rows + np.arange(rows)
    groups[list(repeats)] = list(repeats.values())
    return groups


def add_remarks(run: Run, remarks: list[str]) -> None:
    """What the run's own model has to say of its fit, such as that z has collapsed."""
    if remarks:
        found = assessment_of(run)
        _write(run, found, list(dict.fromkeys(found.notes + remarks)))


def _write(run: Run, found: Assessment, notes: list[str]) -> None:
    files.write_json(run.path / ASSESSMENT, found.model_dump() | {"notes": notes}, indent=None)


def _fit(
    run: Run, recipe: Recipe, hardware: Hardware, report: Report, x: Array, y: Array, groups: Array
) -> Fitted:
    seed, pairs, monitor = run.config.seed, Pairs((x, y), {GROUPS: groups}), None
    if schedule := recipe.schedule:
        if schedule.patience:
            pairs, tuning = set_aside(pairs, seed)
            monitor = Monitor(pairs, tuning, schedule.evaluation_rows)
        # A sample of a large table gets as many steps as the run's own model.
        epochs = round(schedule.epochs * len(run.dataset.split("train")) / len(pairs))
        if epochs > schedule.epochs:
            spaced = {
                "evaluations_per_epoch": 1,
                "epochs_per_evaluation": math.ceil(epochs / EVALUATIONS),
            }
            schedule = schedule.model_copy(update={"epochs": epochs, **spaced})
    model = new_model(recipe.model, run.config.views, pairs, seed)
    on_step = partial(report, "Trying the method on a part of the rows")
    train(model, pairs, schedule, hardware, seed, evaluate=monitor, on_step=on_step)
    return Fitted(
        z=partial(inference.shared_means, model, "x"),
        h_x=partial(inference.private_means, model, "x") if model.sizes["h_x"] else None,
        z_from_y=partial(inference.shared_means, model, "y") if "y" in model.shared_views else None,
        predict=partial(inference.expected_other, model, "x")
        if "y" in model.decoded_views
        else None,
    )
