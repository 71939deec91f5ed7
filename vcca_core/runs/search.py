"""Trying a grid of settings on the tuning split."""

from functools import partial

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
from vcca_core.runs.relation import first_rows
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report
from vcca_core.training.recipe import Recipe


def best_recipe(run: Run, splits: list[Pairs], hardware: Hardware, report: Report) -> Recipe:
    """Only scores are kept, so a stopped search goes on from the last."""
    config, tried, (training, tuning, _) = run.config, run.search(), splits
    options = candidates(config.grid)
    for number in range(len(tried), len(options)):
        recipe = config.recipe.changed(**options[number])
        model = new_model(recipe.model, config.views, training, config.seed)
        train(
            model,
            training,
            recipe.schedule,
            hardware,
            config.seed,
            evaluate=Monitor(training, tuning, recipe.evaluation_rows),
            on_step=partial(report, f"Trying setting {number + 1} of {len(options)}"),
        )
        score = _tuning_score(model, run.dataset, first_rows([training, tuning, tuning]))
        tried.append({"settings": options[number], "score": score})
        files.write_json(run.path / SEARCH, tried)
    return config.recipe.changed(**max(tried, key=lambda trial: trial["score"])["settings"])


def _tuning_score(model: TwoViewModel, dataset: DataSet, splits: list[Pairs]) -> float:
    """How well z gives the first factor or, without one, view 2."""
    z = Splits(*(shared_means(model, "x", part.x) for part in splits)).scaled()
    for factor in dataset.factors[:1]:
        if found := probe(z, factor, Splits(*(part.factors[factor.name] for part in splits))):
            return found.tuning
    return regression(z, Splits(*(dense(part.y) for part in splits))).tuning
