"""Scoring a trained model on noisy MNIST, by the protocol of section 4.1."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from vcca_core.analysis.maps import tsne_map
from vcca_core.analysis.probes import linear_r2
from vcca_core.analysis.svm import LinearSVM, one_versus_one
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import DigitPairs, noisy_mnist
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import latent_means, private_means, shared_means
from vcca_core.runs import files
from vcca_core.runs.folder import RESULTS, SCORES, Run
from vcca_core.training.hardware import Hardware
from vcca_core.training.progress import Report, silent


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, float]
    svm: LinearSVM  # on z
    latents: dict[str, Array]  # of the test split: "z" and, if the model has it, "h_x"


def evaluate(
    model: TwoViewModel, training: DigitPairs, tuning: DigitPairs, report: Report = silent
) -> Evaluation:
    """Probes learn on the training split, C is chosen on the tuning split, scores are on test."""
    test = noisy_mnist("test")
    splits = training, tuning, test
    report("Scoring", 0)
    (z, h), (z_tuning, h_tuning), (z_test, h_test) = (_encode(model, split) for split in splits)
    report("Scoring", 0.6)
    svm = LinearSVM.tuned(z, training.labels, z_tuning, tuning.labels)
    latents = {"z": z_test}
    scores = {
        "test_error": 1 - svm.accuracy(z_test, test.labels),
        "tuning_error": 1 - svm.accuracy(z_tuning, tuning.labels),
        "rotation_from_z": linear_r2(z, training.angles, z_test, test.angles),
    }
    if (
        model.sizes["z"] == training.x.shape[1]
    ):  # where the scheme matters most: classes are far from convex
        predict = one_versus_one(z, training.labels, z_tuning, tuning.labels)
        scores["one_versus_one_error"] = float(np.mean(predict(z_test) != test.labels))
    if model.sizes["h_x"]:
        report("Scoring", 0.8)
        latents["h_x"] = h_test
        probe = LinearSVM.tuned(h, training.labels, h_tuning, tuning.labels)
        scores["digit_from_h_x"] = probe.accuracy(h_test, test.labels)
        scores["rotation_from_h_x"] = linear_r2(h, training.angles, h_test, test.angles)
    return Evaluation({name: round(score, 6) for name, score in scores.items()}, svm, latents)


def _encode(model: TwoViewModel, pairs: DigitPairs) -> tuple[Array, Array]:
    if "x" in model.shared_views:
        return latent_means(model, pairs.x)
    return shared_means(model, "y", pairs.y), private_means(model, "x", pairs.x)


def evaluate_run(run: Run, report: Report = silent) -> dict[str, float]:
    """The scores again, from the run's weights."""
    run.require_noisy_mnist()
    model = run.model().to(Hardware.choose().device)
    report("Making the pairs", 0)
    return evaluate(model, noisy_mnist("train"), noisy_mnist("tune"), report).scores


def write_results(
    run: Run, model: TwoViewModel, training: DigitPairs, tuning: DigitPairs, report: Report
) -> None:
    evaluation = evaluate(model, training, tuning, report)
    results = {f"svm_{name}": array for name, array in vars(evaluation.svm).items()}
    if "parts" in model.state_dict():
        results["parts"] = model.get_buffer("parts").cpu().numpy().astype(np.float16)
    points = run.config.recipe.map_points
    results["predictions"] = evaluation.svm.predict(evaluation.latents["z"]).astype(np.uint8)
    for name, latents in evaluation.latents.items():
        coordinates = tsne_map(latents[:points], on_progress=partial(report, f"Mapping {name}"))
        results[f"map_{name}"] = coordinates.astype(np.float16)
    files.write_arrays(run.path / RESULTS, results)
    files.write_json(run.path / SCORES, evaluation.scores)
