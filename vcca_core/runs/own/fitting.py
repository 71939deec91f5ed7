"""Training a planned run on own tables, after a search on the tuning split if one was asked for."""

from dataclasses import replace
from functools import partial

import numpy as np

from vcca_core.analysis.maps import principal_plane
from vcca_core.data.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import shared_means
from vcca_core.runs import files, writing
from vcca_core.runs.folder import DATA, PREVIEW, SEARCH, Run
from vcca_core.runs.own.plan import candidates
from vcca_core.runs.own.scoring import tuning_score, write_results
from vcca_core.runs.own.stored import Rows, read_pairs
from vcca_core.runs.preview import POINTS
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report

_LABELLED = 400  # rows for the SVM of the accuracy curve


def fit_and_score(run: Run, hardware: Hardware, report: Report) -> None:
    report("Reading the rows", 0)
    rows, (pairs, positions) = Rows.of(run), read_pairs(run)
    if rows.labels and rows.labels.metric == "accuracy":
        pairs = replace(pairs, labels=rows.labels.values)
    train_rows, tune_rows, _ = run.config.own.sizes
    training, tuning = pairs[:train_rows], pairs[train_rows : train_rows + tune_rows]

    config = run.config.model_copy(update={"hardware": hardware.describe()})
    tried = run.search()
    if config.own.grid:
        options = candidates(config.own.grid)
        for number in range(len(tried), len(options)):
            recipe = config.recipe.changed(**options[number])
            model = new_model(recipe.model, config.views, training, config.seed)
            monitor = Monitor(training, tuning, recipe.evaluation_rows, labelled=0)
            on_step = partial(report, f"Trying setting {number + 1} of {len(options)}")
            train(
                model,
                training,
                recipe.schedule,
                hardware,
                config.seed,
                evaluate=monitor,
                on_step=on_step,
            )
            tried.append({"settings": options[number], "score": tuning_score(model, pairs, rows)})
            files.write_json(run.path / SEARCH, tried)
        best = max(tried, key=lambda trial: trial["score"])["settings"]
        config = config.model_copy(update={"recipe": config.recipe.changed(**best)})
    writing.write_config(run.path, config)
    run = Run(run.path)

    monitor = Monitor(training, tuning, config.recipe.evaluation_rows, _LABELLED)

    def evaluate(model: TwoViewModel) -> Row:
        _write_preview(run, model, tuning[:POINTS])
        return monitor(model)

    model = writing.train_into(run, training, hardware, evaluate, report)
    write_results(run, model, pairs, positions, rows, report)
    (run.path / DATA).unlink()


def _write_preview(run: Run, model: TwoViewModel, tuning: Pairs) -> None:
    points = principal_plane(shared_means(model, "x", tuning.x), np.arange(len(tuning)))
    labels = np.zeros(len(tuning)) if tuning.labels is None else tuning.labels
    files.write_arrays(
        run.path / PREVIEW, {"points": points.astype(np.float16), "labels": labels.astype(np.uint8)}
    )
