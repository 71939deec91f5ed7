"""Scoring a model on own tables, beside raw inputs, PCA and CCA on the same held-out rows."""

import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from vcca_core.analysis import tasks
from vcca_core.analysis.maps import tsne_map
from vcca_core.analysis.tasks import Outcome, Splits
from vcca_core.arrays import VIEWS, Array, Matrix, View, dense
from vcca_core.datasets.pairs import Pairs
from vcca_core.models import inference
from vcca_core.models.base import TwoViewModel
from vcca_core.models.registry import find_method
from vcca_core.runs import files
from vcca_core.runs.folder import LATENTS, RESULTS, SCORES, Run
from vcca_core.runs.own.report import BASELINES, RETRIEVAL_ROWS, retrieval_top
from vcca_core.runs.own.stored import Rows, thirds
from vcca_core.training.progress import Report

SCORED_ROWS = 10_000  # at most, of each split
_SCORED_VALUES = 10_000_000  # which allows a very wide view fewer rows


def tuning_score(model: TwoViewModel, pairs: Pairs, rows: Rows) -> float:
    """What a search maximises: the labels' score or, without labels, how well z predicts view 2."""
    train, tune, _ = _scored_rows(pairs, rows)
    parts = [train, tune, tune]
    z = _shared(model, "x", thirds(pairs.x, parts))
    if rows.labels:
        return tasks.label_task(z, thirds(rows.labels.values, parts), rows.labels.metric).tuning
    return tasks.regression(z, thirds(pairs.y, parts)).tuning


def write_results(
    run: Run, model: TwoViewModel, pairs: Pairs, positions: Array, rows: Rows, report: Report
) -> None:
    report("Encoding", 0)
    latents = {"z": inference.shared_means(model, "x", pairs.x)}
    if model.sizes["h_x"]:
        latents |= {f"h_{v}": inference.private_means(model, v, getattr(pairs, v)) for v in VIEWS}
    files.write_arrays(run.path / LATENTS, latents | {"positions": positions})
    latents.pop("h_y", None)

    report("Fitting PCA and CCA", 0)
    parts = _scored_rows(pairs, rows)
    x, y = thirds(pairs.x, parts), thirds(pairs.y, parts)
    baselines = _baselines(run, pairs[parts[0]], model.sizes["z"])
    features = {name: thirds(values, parts) for name, values in latents.items()}
    features |= {"raw": x} | {name: _shared(found, "x", x) for name, found in baselines.items()}

    sample = _mapped_rows(rows, run.config.recipe.map_points)
    results = {name: values[sample] for name, values in latents.items()}
    jobs: dict[str, Callable[[], Any]] = {
        f"map_{name}": partial(tsne_map, values) for name, values in results.items()
    }
    jobs |= {f"view_2_{n}": partial(tasks.regression, found, y) for n, found in features.items()}
    if rows.labels:
        labels = thirds(rows.labels.values, parts)
        for name, found in (features | _multimodal(model, features["z"], x, y)).items():
            jobs[f"label_{name}"] = partial(tasks.label_task, found, labels, rows.labels.metric)
    done = _all_at_once(jobs, partial(report, "Scoring and mapping"))

    results |= {f"map_{name}": done.pop(f"map_{name}").astype(np.float16) for name in latents}
    results |= {"sample": sample} | {v: dense(getattr(pairs, v)[sample]) for v in VIEWS}
    for name, baseline in baselines.items():
        results[name] = inference.shared_means(baseline, "x", results["x"])
    for view, values in zip(VIEWS, (x.test, y.test), strict=True):
        results |= _explained(model, view, features["z"].test, values)
    files.write_arrays(run.path / RESULTS, results)

    scores = {name: outcome.test for name, outcome in done.items()}
    scores |= _pairing_scores({name: done[f"view_2_{name}"] for name in features}, y)
    files.write_json(run.path / SCORES, {name: round(score, 6) for name, score in scores.items()})


def _pairing_scores(predictions: dict[str, Outcome], y: Splits) -> dict[str, float]:
    """How well each prediction of view 2 retrieves it, and whether any beats shuffled pairs."""
    centre = y.train.mean(0)
    truth = y.test[:RETRIEVAL_ROWS] - centre
    guesses = {name: found.predicted[: len(truth)] - centre for name, found in predictions.items()}
    scores = {
        f"retrieval_{name}": tasks.recall(tasks.cosines(guess, truth), retrieval_top(len(truth)))
        for name, guess in guesses.items()
    }
    p_value = tasks.pairing_p_value([guesses[name] for name in ("z", *BASELINES)], truth)
    return scores | {"p_value": p_value, "scored_rows": len(y.test)}


def _multimodal(model: TwoViewModel, z: Splits, x: Splits, y: Splits) -> dict[str, Splits]:
    if "y" not in model.shared_views:
        return {}
    both = {"z_both": (z, _shared(model, "y", y)), "raw_both": (x, y)}
    return {name: Splits(*map(np.hstack, zip(*two, strict=True))) for name, two in both.items()}


def _mapped_rows(rows: Rows, count: int) -> Array:
    """Up to a third from each held-out split, so that the live SVM has rows to be tested on."""
    held_out = np.concatenate(rows.first(0, count // 3, count // 3))
    return np.concatenate([*rows.first(count - len(held_out)), held_out])


def _scored_rows(pairs: Pairs, rows: Rows) -> list[Array]:
    count = min(SCORED_ROWS, max(_SCORED_VALUES // max(pairs.x.shape[1], pairs.y.shape[1]), 1000))
    return rows.first(count, count, count)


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


def _all_at_once(
    jobs: dict[str, Callable[[], Any]], on_progress: Callable[[float], None]
) -> dict[str, Any]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    done: dict[str, Any] = {}
    try:
        with warnings.catch_warnings():  # an SVM that has not converged loses on the tuning split
            warnings.filterwarnings("ignore", "Liblinear failed to converge")
            for name, future in [(name, pool.submit(job)) for name, job in jobs.items()]:
                on_progress(len(done) / len(jobs))
                done[name] = future.result()
    finally:
        pool.shutdown(cancel_futures=True)
    return done
