"""Trying a grid of settings on the tuning split."""

from collections.abc import Callable
from functools import partial

import numpy as np

from vcca_core.analysis.assessment.features import filled, standardised
from vcca_core.analysis.probes import probe
from vcca_core.analysis.tasks import Splits, regression
from vcca_core.arrays import dense
from vcca_core.datasets.base import DataSet
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import shared_means
from vcca_core.runs import files
from vcca_core.runs.config import candidates
from vcca_core.runs.folder import SEARCH, Run
from vcca_core.runs.writing import write_model
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report
from vcca_core.training.recipe import Recipe


def best_recipe(
    run: Run,
    splits: list[Pairs],
    monitor: Callable[[Recipe], Monitor],
    hardware: Hardware,
    report: Report,
) -> Recipe:
    """The best model so far is stored as the run's. A stopped search goes on from the last."""
    config, tried, (training, tuning, _) = run.config, run.search(), splits
    options = candidates(config.grid)
    rows = min(max(10_000_000 // max(shape.columns for shape in config.views), 1000), 10_000)
    for number in range(len(tried), len(options)):
        recipe = config.recipe.changed(**options[number])
        model = new_model(recipe.model, config.views, training, config.seed)
        history = train(
            model,
            training,
            recipe.schedule,
            hardware,
            config.seed,
            evaluate=monitor(recipe),
            on_step=partial(report, f"Trying setting {number + 1} of {len(options)}"),
        )
        score = _tuning_score(model, run.dataset, [training[:rows], *[tuning[:rows]] * 2])
        if all(score > trial["score"] for trial in tried):
            write_model(run.path, model, history)
        tried.append({"settings": options[number], "score": score})
        files.write_json(run.path / SEARCH, tried)
    return config.recipe.changed(**max(tried, key=lambda trial: trial["score"])["settings"])


def _tuning_score(model: TwoViewModel, dataset: DataSet, splits: list[Pairs]) -> float:
    """How well z gives the first factor or, without one, view 2."""
    found = (shared_means(model, "x", part.x) for part in splits)
    z = Splits(*(np.pad(part, ((0, 0), (0, 1))) for part in found)).scaled()  # z may be empty
    for factor in dataset.factors[:1]:
        if probed := probe(z, factor, Splits(*(part.factors[factor.name] for part in splits))):
            return probed.tuning
    y = filled(standardised(np.vstack([dense(part.y) for part in splits])))
    return regression(z, Splits(*np.split(y, np.cumsum([len(part) for part in splits[:2]])))).tuning
