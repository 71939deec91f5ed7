"""Whether two views are related at all, and what z is worth beside raw inputs, PCA and CCA."""

import numpy as np

from vcca_core.analysis import tasks
from vcca_core.analysis.tasks import RETRIEVAL_ROWS, Outcome, Splits, retrieval_top
from vcca_core.arrays import VIEWS, Array, Matrix, View, dense
from vcca_core.datasets.pairs import Pairs
from vcca_core.models import inference
from vcca_core.models.base import TwoViewModel
from vcca_core.models.registry import find_method
from vcca_core.runs import files
from vcca_core.runs.folder import LATENTS, Run

SCORED_ROWS = 10_000  # at most, of each split
_SCORED_VALUES = 10_000_000  # which allows a very wide view fewer rows


def first_rows(splits: list[Pairs]) -> list[Pairs]:
    widest = max(view.shape[1] for view in splits[0].views)
    return [part[: min(SCORED_ROWS, max(_SCORED_VALUES // widest, 1000))] for part in splits]


def write_latents(run: Run, model: TwoViewModel, splits: list[Pairs]) -> None:
    """Of every row, as the run will keep the values of only a few."""
    latents = {"z": [inference.shared_means(model, "x", part.x) for part in splits]}
    for view in VIEWS if model.sizes["h_x"] else ():
        parts = (getattr(part, view) for part in splits)
        latents[f"h_{view}"] = [inference.private_means(model, view, part) for part in parts]
    order = {"positions": run.dataset.positions()}
    files.write_arrays(
        run.path / LATENTS, {n: np.concatenate(v) for n, v in latents.items()} | order
    )


def assess(
    run: Run, model: TwoViewModel, splits: list[Pairs], latents: dict[str, Splits]
) -> tuple[dict[str, Splits], dict[str, float], dict[str, Array]]:
    """The features to probe, all at one scale; the scores; and arrays for the run's results."""
    x, y = (Splits(*(dense(getattr(part, view)) for part in splits)) for view in VIEWS)
    baselines = _baselines(run, splits[0], model.sizes["z"])
    features = latents | {"raw": x} | {n: _shared(m, "x", x) for n, m in baselines.items()}
    predictions = {name: tasks.regression(found, y) for name, found in features.items()}
    scores = {f"view_2_{name}": found.test for name, found in predictions.items()}
    scores |= _pairing_scores(predictions, y)
    results = {
        n: inference.shared_means(m, "x", run.dataset.shown().x) for n, m in baselines.items()
    }
    for view, values in zip(VIEWS, (x.test, y.test), strict=True):
        results |= _explained(model, view, features["z"].test, values)
    features |= _multimodal(model, features["z"], x, y)
    return {name: found.scaled() for name, found in features.items()}, scores, results


def _pairing_scores(predictions: dict[str, Outcome], y: Splits) -> dict[str, float]:
    """How well each prediction of view 2 retrieves it, and whether any beats shuffled pairs."""
    centre = y.train.mean(0)
    truth = y.test[:RETRIEVAL_ROWS] - centre
    guesses = {name: found.predicted[: len(truth)] - centre for name, found in predictions.items()}
    scores = {
        f"retrieval_{name}": tasks.recall(tasks.cosines(guess, truth), retrieval_top(len(truth)))
        for name, guess in guesses.items()
    }
    p_value = tasks.pairing_p_value([guesses[name] for name in ("z", "raw", "pca", "cca")], truth)
    return scores | {"p_value": p_value, "scored_rows": len(y.test)}


def _multimodal(model: TwoViewModel, z: Splits, x: Splits, y: Splits) -> dict[str, Splits]:
    if "y" not in model.shared_views:
        return {}
    both = {"z_both": (z, _shared(model, "y", y)), "raw_both": (x, y)}
    return {name: Splits(*map(np.hstack, zip(*two, strict=True))) for name, two in both.items()}


def _baselines(run: Run, training: Pairs, size: int) -> dict[str, TwoViewModel]:
    """As many components as z has, or as there can be."""
    shapes = run.config.views
    size = max(min(size, shapes[0].columns, len(training) - 1), 1)
    models = {
        "pca": find_method("pca").settings(n_components=size).build(shapes),
        "cca": find_method("cca").settings(n_components=min(size, shapes[1].columns)).build(shapes),
    }
    for model in models.values():
        model.solve(training, run.config.seed)
    return models


def _shared(model: TwoViewModel, view: View, parts: Splits) -> Splits:
    return Splits(*(inference.shared_means(model, view, part) for part in parts))


def _explained(model: TwoViewModel, view: View, z: Array, values: Matrix) -> dict[str, Array]:
    """Each column's R2 when it is redrawn from z alone, and what the view's own h adds to that."""
    if view not in model.decoded_views:
        return {}
    h = inference.private_means(model, view, values)
    alone, both = (
        tasks.r2_by_column(values, inference.decoded_means(model, view, z, own))
        for own in (0 * h, h)
    )
    return {f"shared_{view}": alone, f"private_{view}": (both - alone).clip(0)}
