"""The shipped runs of the Lab."""

import pytest

from vcca_core.datasets.lab.dataset import Lab
from vcca_core.datasets.lab.experiment import PRESETS
from vcca_core.models.inference import latent_means
from vcca_core.reports.lab import findings
from vcca_core.runs.catalog import find_run
from vcca_core.runs.experiments import plan_experiment


@pytest.mark.parametrize(("name", "experiment"), PRESETS.items())
def test_each_preset_is_what_the_page_would_train_and_meets_the_targets(name, experiment):
    run, dataset = find_run(name), Lab(experiment)
    assert run.dataset.experiment == experiment
    assert run.config.recipe == plan_experiment(dataset).config.recipe
    for found in findings(dataset, run.scores()):
        own, other = ("z", "h_x") if found.is_shared else ("h_x", "z")
        assert found.mark(own) == "right"
        assert found.scores[other] <= 0.3
        if found.is_shared:
            assert found.scores["z"] >= (0.93 if found.factor.kind == "class" else 0.7)
        elif found.factor.kind == "angle":
            assert found.scores["h_x"] >= 0.5

    test = dataset.split("test")
    z, _ = latent_means(run.model(), test.x)
    assert z.shape[1] == run.scores()["size_of_z"]
    assert bool(z.size) == bool(experiment.shared)
    accuracy = run.svm().accuracy(z, test.factors["class"])
    assert accuracy == pytest.approx(run.scores()["class_from_z"], abs=0.002)
