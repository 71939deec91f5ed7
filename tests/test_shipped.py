"""The shipped runs are what they say they are."""

import numpy as np
import pytest

import vcca_core as vc
from vcca_core.analysis.maps import nearest
from vcca_core.datasets.noisy_mnist import NoisyMNIST
from vcca_core.paths import shipped_runs_folder
from vcca_core.runs.catalog import find_run, shipped_runs
from vcca_core.runs.folder import RESULTS, Run
from vcca_core.runs.loaded import LoadedModel
from vcca_core.training.recipes import RECIPES


@pytest.mark.parametrize(
    ("name", "limit"), [("vcca", 0.04), ("vcca-private", 0.04), ("vcca-cross", 0.009)]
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


@pytest.mark.parametrize("run", shipped_runs(), ids=lambda run: run.name)
def test_each_shipped_run_is_a_whole_run_of_its_recipe(run):
    recipe = run.config.recipe
    assert recipe == RECIPES[recipe.name]
    assert run.history()[-1]["epoch"] == (recipe.schedule.epochs if recipe.schedule else 0)
    assert run.finished


def test_every_recipe_but_the_one_for_class_ships_its_results():
    assert RECIPES.keys() - {run.name for run in shipped_runs()} == {"quick"}


def test_vcca_at_full_width_is_within_half_a_point_of_the_paper():
    assert (
        find_run("vcca-full").scores()["test_error"]
        <= NoisyMNIST.published_errors["vcca-full"] + 0.005
    )


@pytest.mark.parametrize(
    ("name", "slack"),
    [("dcca", 0.01), ("dccae", 0.01), ("contrastive", 0.01), ("cca", 0.02), ("mvae", 0.02)],
)
def test_no_baseline_is_much_weaker_than_in_the_paper(name, slack):
    assert find_run(name).scores()["test_error"] <= NoisyMNIST.published_errors[name] + slack


def test_the_default_model_separates_shared_from_private():
    assert isinstance(vc.load(), vc.VCCACross)
    scores = find_run("vcca-cross").scores()
    assert scores["digit_from_h_x"] <= 0.15
    assert scores["rotation_from_z"] <= 0.10
    assert scores["rotation_from_h_x"] >= 0.45


def test_a_saved_copy_of_a_shipped_run_keeps_its_results(tmp_path):
    vc.load().save(tmp_path / "copy")
    assert Run(tmp_path / "copy").results() == find_run("vcca-cross").results()


def test_the_checkpoints_fit_their_budget():
    assert sum(p.stat().st_size for p in shipped_runs_folder().rglob("*")) < 32 << 20


@pytest.mark.parametrize("name", ["vcca", "vcca-private", "vcca-cross"])
def test_z_and_h_x_are_the_same_found_together_or_apart(name):
    model, x = LoadedModel(find_run(name)), vc.noisy_mnist("test").x[:20]
    z, h = model.latents(x)
    assert np.array_equal(z, model.shared(x))
    assert np.array_equal(h, model.private(x))
