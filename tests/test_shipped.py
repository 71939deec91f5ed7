"""The shipped runs are what they say they are."""

import numpy as np
import pytest
import torch

import vcca_core as vc
from benchmarks.variants import grey_share
from vcca_core.analysis.maps import nearest
from vcca_core.analysis.probes import probe
from vcca_core.analysis.tasks import Splits
from vcca_core.datasets.lab.experiment import PRESETS
from vcca_core.datasets.noisy_mnist import NoisyMNIST
from vcca_core.paths import shipped_runs_folder
from vcca_core.runs.catalog import find_run, shipped_runs
from vcca_core.runs.folder import RESULTS, Run
from vcca_core.runs.loaded import LoadedModel
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.recipes import RECIPES

WITH_WEIGHTS = ["vcca", "vcca-private", "vcca-cross"]


@pytest.mark.parametrize(
    ("name", "limit"), [("vcca", 0.04), ("vcca-private", 0.04), ("vcca-cross", 0.007)]
)
def test_shipped_weights_reproduce_their_stored_accuracy(splits, name, limit):
    run, test = find_run(name), splits["test"]
    z = vc.load(name).transform(test.x)
    error = 1 - run.svm().accuracy(z, test.labels)
    assert error == pytest.approx(run.scores()["test_error"], abs=3e-4)
    assert error <= limit

    spots = run.arrays(RESULTS)["map_z"].astype(np.float32)
    assert spots.shape == (10_000, 2)
    agree = [
        test.labels[nearest(spots, spots[row], 2)[1]] == test.labels[row] for row in range(300)
    ]
    assert np.mean(agree) > 0.9


@pytest.mark.parametrize(
    "run", [r for r in shipped_runs() if r.name not in PRESETS], ids=lambda run: run.name
)
def test_each_shipped_run_is_a_whole_run_of_its_recipe(run):
    recipe = run.config.recipe
    assert recipe == RECIPES[recipe.name]
    assert run.history()[-1]["epoch"] == (recipe.schedule.epochs if recipe.schedule else 0)
    assert run.finished


@pytest.mark.parametrize("name", WITH_WEIGHTS)
def test_shipped_weights_give_the_terms_of_their_last_evaluation(splits, name):
    """So today's loss is the one that they were trained on. Its samples differ, by a little."""
    run = find_run(name)
    torch.manual_seed(0)
    with torch.no_grad():
        terms = Monitor(splits["train"], splits["tune"], run.config.recipe.evaluation_rows)(
            run.model()
        )
    stored = run.history()[-1]
    assert terms.keys() >= {"loss", "log_p_x", "log_p_y"}
    for term in terms.keys() - {"orthogonality_x", "orthogonality_y"}:
        slack = 0.15 if "penalty" in term else 0.03  # it is measured on a tenth of the rows
        assert terms[term] == pytest.approx(stored[term], rel=slack), term


@pytest.mark.parametrize("name", ["dcca", pytest.param("mvae", marks=pytest.mark.slow)])
def test_training_again_repeats_the_first_epoch(splits, name):
    """The shipped runs were trained in bfloat16, so not to the last digit."""
    run, losses = find_run(name), []
    config, pairs = run.config, splits["train"]

    def stop(checkpoint):
        losses.append(checkpoint.history[0]["training_loss"])
        raise InterruptedError

    model = new_model(config.recipe.model, config.views, pairs, config.seed)
    hardware = Hardware.choose("cpu", "float32")
    with pytest.raises(InterruptedError):
        train(model, pairs, config.recipe.schedule, hardware, config.seed, on_checkpoint=stop)
    assert losses == pytest.approx([run.history()[0]["training_loss"]], rel=0.03)


@pytest.mark.slow
def test_solving_cca_again_gives_its_stored_scores(tmp_path, no_tsne):
    again = train_run(tmp_path / "cca", RECIPES["cca"], 0, Hardware.choose("cpu", "float32"))
    assert again.scores() == pytest.approx(find_run("cca").scores(), abs=0.002)


def test_every_recipe_ships_its_results_but_these():
    assert RECIPES.keys() - {run.name for run in shipped_runs()} == {
        "quick",
        "vcca-cross-no-jitter",
        "vcca-private-no-dropout",
    }


def test_the_runs_of_the_sweeps_share_their_release_and_their_start():
    swept = [run.config for run in shipped_runs() if run.config.recipe.title.endswith("40 epochs")]
    assert len(swept) == 13
    assert len({(c.package_version, c.recipe.model.initialisation) for c in swept}) == 1


def test_vcca_at_full_width_is_within_half_a_point_of_the_paper():
    assert (
        find_run("vcca-full").scores()["test_error"]
        <= NoisyMNIST.published_errors["vcca-full"] + 0.005
    )


def test_vcca_private_gains_from_the_papers_width_on_the_papers_bound():
    full, half = find_run("vcca-private-full"), find_run("vcca-private")
    assert full.config.recipe.model.is_bound
    assert full.scores()["test_error"] < min(0.031, half.scores()["test_error"])


@pytest.mark.parametrize(
    ("name", "slack"),
    [("dcca", 0.01), ("dccae", 0.01), ("contrastive", 0.01), ("cca", 0.02), ("mvae", 0.02)],
)
def test_no_baseline_is_much_weaker_than_in_the_paper(name, slack):
    assert find_run(name).scores()["test_error"] <= NoisyMNIST.published_errors[name] + slack


def test_the_default_model_separates_shared_from_private(splits):
    model, run = vc.load(), find_run("vcca-cross")
    assert isinstance(model, vc.VCCACross)
    parts = [part[:2500] for part in splits.values()]
    digit, rotation = NoisyMNIST.factors
    for name, encode, factor, low, high in [
        ("digit_from_h_x", model.transform_private, digit, 0, 0.15),
        ("rotation_from_z", model.transform, rotation, -0.02, 0.1),
        ("rotation_from_h_x", model.transform_private, rotation, 0.45, 1),
    ]:
        features = Splits(*(encode(part.x) for part in parts))
        score = probe(features, factor, Splits(*(p.factors[factor.name] for p in parts))).test
        assert low <= score <= high
        assert score == pytest.approx(run.scores()[name], abs=0.025)


def test_the_default_model_draws_sharp_digits_and_varies_view_2(splits):
    model, pairs = vc.load(), splits["test"][:1000]
    z, h = model.transform(pairs.x), np.random.default_rng(0).normal(size=(2, len(pairs), 10))
    assert np.square(model.decode(z, model.transform_private(pairs.x)) - pairs.x).sum(1).mean() < 8
    assert grey_share(model.decode(z, h[0])) < 0.58
    assert np.std([model.decode(z, draw, view=2) for draw in h], axis=0, ddof=1).mean() > 0.05
    assert find_run("vcca-cross").svm().accuracy(model.transform(Y=pairs.y), pairs.labels) > 0.95


def test_a_saved_copy_of_a_shipped_run_keeps_its_results(tmp_path):
    vc.load().save(tmp_path / "copy")
    assert Run(tmp_path / "copy").results() == find_run("vcca-cross").results()


def test_the_checkpoints_fit_their_budget():
    assert sum(p.stat().st_size for p in shipped_runs_folder().rglob("*")) < 37 << 20


@pytest.mark.parametrize("name", WITH_WEIGHTS)
def test_z_and_h_x_are_the_same_found_together_or_apart(name):
    model, x = LoadedModel(find_run(name)), vc.noisy_mnist("test").x[:20]
    z, h = model.latents(x)
    assert np.array_equal(z, model.shared(x))
    assert np.array_equal(h, model.private(x))
