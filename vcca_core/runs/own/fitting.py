"""Training a planned run on own tables, after a search on the tuning split if one was asked for."""

from dataclasses import replace
from functools import partial

from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.runs import files, writing
from vcca_core.runs.folder import DATA, SEARCH, Run
from vcca_core.runs.own.scoring import tuning_score, write_results
from vcca_core.runs.own.stored import Rows, read_pairs
from vcca_core.runs.plan import candidates
from vcca_core.runs.preview import write_preview
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import Report
from vcca_core.training.recipe import Recipe

_LABELLED = 400  # rows for the SVM of the accuracy curve


def fit_and_score(run: Run, hardware: Hardware, report: Report) -> None:
    report("Reading the rows", 0)
    rows, (pairs, positions) = Rows.of(run), read_pairs(run)
    if rows.labels and rows.labels.metric == "accuracy":
        pairs = replace(pairs, factors={"label": rows.labels.values})
    training, tuning = _training_and_tuning(run, pairs)

    config = run.config
    recipe = _search(run, pairs, rows, hardware, report) if config.own.grid else config.recipe
    settled = config.model_copy(update={"hardware": hardware.describe(), "recipe": recipe})
    writing.write_config(run.path, settled)
    run = Run(run.path)

    monitor = Monitor(
        training, tuning, recipe.evaluation_rows, "label" if pairs.factors else None, _LABELLED
    )

    def evaluate(model: TwoViewModel) -> Row:
        write_preview(run.path, model, tuning)
        return monitor(model)

    model = writing.train_into(run, training, hardware, evaluate, report)
    write_results(run, model, pairs, positions, rows, report)
    (run.path / DATA).unlink()


def _search(run: Run, pairs: Pairs, rows: Rows, hardware: Hardware, report: Report) -> Recipe:
    """The grid's best recipe. Only scores are kept, so a stopped search goes on from the last."""
    config, tried = run.config, run.search()
    options, (training, tuning) = candidates(config.own.grid), _training_and_tuning(run, pairs)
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
        tried.append({"settings": options[number], "score": tuning_score(model, pairs, rows)})
        files.write_json(run.path / SEARCH, tried)
    return config.recipe.changed(**max(tried, key=lambda trial: trial["score"])["settings"])


def _training_and_tuning(run: Run, pairs: Pairs) -> tuple[Pairs, Pairs]:
    train_rows, tune_rows, _ = run.config.own.sizes
    return pairs[:train_rows], pairs[train_rows : train_rows + tune_rows]
