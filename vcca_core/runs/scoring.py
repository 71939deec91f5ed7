"""Scoring and mapping a trained model, by the protocol of section 4.1.

Probes learn on the training split, are tuned on the tuning split, and are scored on the test split.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from vcca_core.analysis.maps import tsne_map
from vcca_core.analysis.probes import Probe, probe
from vcca_core.analysis.side_by_side import SideBySide
from vcca_core.analysis.svm import one_versus_one
from vcca_core.analysis.tasks import Splits
from vcca_core.arrays import Array, has_values
from vcca_core.datasets.base import SPLITS, DataSet
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import latent_means, private_means, shared_means
from vcca_core.runs import files
from vcca_core.runs.folder import LATENTS, RESULTS, SCORES, Run
from vcca_core.runs.following import yardsticks
from vcca_core.training.hardware import Hardware
from vcca_core.training.progress import Report, silent


def write_results(run: Run, model: TwoViewModel, splits: list[Pairs], report: Report) -> None:
    dataset, workers = run.dataset, SideBySide(partial(report, "Scoring and mapping"))
    report("Encoding", 0)
    shown = splits[2] if dataset.shown_splits == ("test",) else dataset.shown()
    mapped = _latents(model, shown[: run.config.recipe.map_points])
    maps: dict[str, Callable[[], Any]] = {
        f"map_{name}": partial(tsne_map, values, on_progress=workers.check)
        for name, values in mapped.items()
        if values.size
    }
    results = dataset.kept_arrays()
    results |= {f"variance_{name}": found.var(0) for name, found in mapped.items() if found.size}
    if "parts" in model.state_dict():
        results["parts"] = model.get_buffer("parts").cpu().numpy().astype(np.float16)

    if dataset.known_to_be_related:
        splits = _probed(dataset, splits)
        features = _features(partial(_all_latents, model), splits, report)
        done = workers.run(maps | _probes(dataset, features, splits))
        probes = {name: found for name, found in done.items() if name not in maps}
        scores = _scores(run, probes, features["z"], splits)
        if dataset.shared_factors is not None:
            scores |= yardsticks(dataset, model, splits[2])
        if "test_error" in scores:
            svm = probes[f"{dataset.factors[0].name}_from_z"].svm
            results |= {f"svm_{name}": array for name, array in vars(svm).items()}
            z = features["z"].test if shown is splits[2] else _latents(model, shown)["z"]
            results["predictions"] = svm.predict(z).astype(np.uint8)
    else:
        done = workers.run(maps | {"report": partial(_write_for_report, run, model, shown)})
        results, scores = results | done["report"][0], done["report"][1]
    results |= {name: done[name].astype(np.float16) for name in maps}
    files.write_arrays(run.path / RESULTS, results)
    files.write_json(run.path / SCORES, scores)


def _write_for_report(
    run: Run, model: TwoViewModel, shown: Pairs
) -> tuple[dict[str, Array], dict[str, float]]:
    """Stores every row's latents. Gives the arrays that a report needs, and the scores."""
    from vcca_core.analysis.assessment.baselines import baseline_features
    from vcca_core.runs.assessments import SCORE_NAMES, assessment_of

    order = {"positions": run.dataset.positions()}
    files.write_arrays(run.path / LATENTS, _all_latents(model, run.dataset.whole()) | order)
    arrays = _all_latents(model, shown) | model.held_out_loadings()
    learnt = np.arange(len(shown)) < len(shown) * 2 // 3  # the test rows come last
    arrays |= baseline_features(shown.x, shown.y, learnt, model.sizes["z"])
    found = assessment_of(run)
    scores = {f"{SCORE_NAMES[s.task]}_{s.features}": round(s.score, 6) for s in found.score_list}
    return arrays, scores | {"p_value": found.p_value}


def _latents(model: TwoViewModel, pairs: Pairs) -> dict[str, Array]:
    """z is inferred from view 2 where view 1 cannot give it."""
    if "x" not in model.shared_views:
        z, h = shared_means(model, "y", pairs.y), private_means(model, "x", pairs.x)
    else:
        z, h = latent_means(model, pairs.x)
        if "y" in model.shared_views and (lacking := ~has_values(pairs.x)).any():
            z[lacking] = shared_means(model, "y", pairs.y[lacking])
    return {"z": z, "h_x": h} if h.size else {"z": z}


def _all_latents(model: TwoViewModel, pairs: Pairs) -> dict[str, Array]:
    h_y = {"h_y": private_means(model, "y", pairs.y)} if model.sizes["h_y"] else {}
    return _latents(model, pairs) | h_y


def evaluate_run(run: Run, report: Report = silent) -> dict[str, float]:
    """The scores of z and h_x again, from the run's weights."""
    model = Hardware.choose().place(run.model())
    report("Making the pairs", 0)
    splits = _probed(run.dataset, [run.dataset.split(name) for name in SPLITS])
    features = _features(partial(_latents, model), splits, report)
    done = SideBySide(partial(report, "Scoring")).run(_probes(run.dataset, features, splits))
    return _scores(run, done, features["z"], splits)


def _probed(dataset: DataSet, splits: list[Pairs]) -> list[Pairs]:
    return [splits[0][: dataset.probed_rows], *splits[1:]]


def _features(
    encode: Callable[[Pairs], dict[str, Array]], splits: list[Pairs], report: Report
) -> dict[str, Splits]:
    found: list[dict[str, Array]] = []
    for part in splits:
        report("Encoding", len(found) / len(splits))
        found.append(encode(part))
    return {name: Splits(*(latents[name] for latents in found)) for name in found[0]}


def _probes(
    dataset: DataSet, features: dict[str, Splits], splits: list[Pairs]
) -> dict[str, Callable[[], Probe | None]]:
    return {
        f"{factor.name}_from_{name}": partial(
            probe, values, factor, Splits(*(part.factors[factor.name] for part in splits))
        )
        for factor in dataset.factors
        for name, values in features.items()
        if name != "h_y" or factor is dataset.factors[0]  # the others are known of view 1
    }


def _scores(
    run: Run, probes: dict[str, Probe | None], z: Splits, splits: list[Pairs]
) -> dict[str, float]:
    """Each probe's, and the paper's yardstick: the errors of the SVM that reads a class from z."""
    scores = {name: found.test for name, found in probes.items() if found}
    for factor in run.dataset.factors[:1]:
        if (found := probes[f"{factor.name}_from_z"]) and found.svm:
            scores |= {"test_error": 1 - found.test, "tuning_error": 1 - found.tuning}
            if run.config.recipe.name == "raw":  # its classes are far from convex
                train, tune, test = (part.factors[factor.name] for part in splits)
                predict = one_versus_one(z.train, train, z.tune, tune)
                scores["one_versus_one_error"] = float(np.mean(predict(z.test) != test))
    return {name: round(score, 6) for name, score in scores.items()}
