"""The Lab's model finds what is shared and only that, and its words follow its scores."""

import numpy as np
import pytest
from albums import by_class, by_name, unpacked, zipped
from typer.testing import CliRunner

import vcca_core as vc
from vcca_core.analysis.probes import quick_probe
from vcca_core.cli import app
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.lab import dataset as lab_dataset
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.datasets.lab.experiment import Experiment
from vcca_core.models.lab.directions import shared_directions
from vcca_core.reports.lab import Finding
from vcca_core.runs.experiments import plan_experiment
from vcca_core.runs.folder import Run
from vcca_core.runs.status import Stopped
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware

HUE, CLASS = Factor("hue", "angle", neighbours=20), Factor("class", "class", tuple("0123456789"))
SMALL = {"batch_size": 64, "hidden": (32,), "convolutions": ((8, 2), (8, 2))}


def vcca(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def codes(seed, shared, rows=600, mismatch=0.0):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(2, rows, 24))
    related = random.random((rows, 1)) >= mismatch
    y[:, :shared] = np.where(related, x[:, :shared] + 0.3 * y[:, :shared], y[:, :shared])
    return x, y


@pytest.mark.parametrize("mismatch", [0, 0.6])
@pytest.mark.parametrize("shared", [0, 1, 5])
def test_as_many_directions_pass_the_test_as_are_shared(shared, mismatch):
    for seed in range(10):
        found = shared_directions(*(codes([seed, n], shared, 2000, mismatch) for n in range(2)))
        assert len(found.correlations) == shared


def test_pairs_that_were_learnt_by_heart_do_not_pass():
    assert not len(shared_directions(codes(0, 24), codes(1, 0)).correlations)


def test_a_probe_by_neighbours_reads_a_circle_and_nothing_from_nothing():
    random = np.random.default_rng(0)
    hues = random.uniform(0, 360, 1200)

    def read(features):
        return quick_probe(features[:900], HUE, hues[:900], features[900:], hues[900:])

    assert read(hues[:, None] / 360) > 0.98
    assert -0.15 < read(random.normal(size=(1200, 3))) < 0.02
    assert -0.02 < read(np.empty((1200, 0))) <= 0


@pytest.mark.parametrize("shared", ["hue", ()])
def test_hue_ends_up_in_z_only_if_it_is_shared(shared, tmp_path):
    train, test = (vc.make_views(shared=shared, split=name) for name in ("tune", "test"))
    model = vc.estimator("lab", epochs=3, **SMALL).fit(train.x, train.y)
    known, new = (model.transform(part.x) for part in (train, test))
    in_z = quick_probe(known, HUE, 360 * train.factors["hue"], new, 360 * test.factors["hue"])
    assert in_z > 0.9 if shared else in_z <= 0
    assert (model.n_components_ > 0) == bool(shared) == bool(len(model.correlations_))

    model.save(tmp_path / "run")
    loaded, x = vc.load(tmp_path / "run"), test.x[:9]
    z, h = loaded.transform(x), loaded.transform_private(x)
    assert np.array_equal(z, model.transform(x))
    assert np.allclose(loaded.transform_private(x[:1]), h[:1], atol=1e-4)
    assert loaded.decode(z, h).shape == loaded.predict(x).shape == x.shape


def test_other_shapes_are_a_setting():
    x = np.random.default_rng(0).random((40, 12 * 40))
    with pytest.raises(ValueError, match="Set image_shape"):
        vc.estimator("lab").fit(x, x)
    with pytest.raises(ValueError, match="Divide 8-bit pixels"):
        vc.estimator("lab", image_shape=(1, 12, 40)).fit(255 * x, x)
    with pytest.raises(ValueError, match="no use for hidden_y"):
        vc.estimator("lab", hidden_y=(8,)).fit(x, x)
    assert (
        vc.estimator("lab", image_shape=(1, 12, 40), epochs=2).fit(x, x).predict(x).shape == x.shape
    )


@pytest.mark.usefixtures("no_tsne")
@pytest.mark.slow
def test_a_run_that_is_stopped_in_each_phase_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(lab_dataset, "PAIRS", {"train": 400, "tune": 100, "test": 100})
    changes = SMALL | {"epochs": 4, "evaluations_per_epoch": 1, "epochs_per_evaluation": 1}
    plan = plan_experiment(Lab(Experiment(shared=("hue",))), changes=changes)

    def train(path, rows=None):
        def stop(message, progress):
            if len(Run(path).history()) == rows:
                raise Stopped

        return train_run(
            path, plan.config.recipe, 0, Hardware.choose("cpu"), resume=True, report=stop
        )

    whole, broken = (plan.write(tmp_path / name).path for name in "ab")
    for rows in (1, 2, 3):
        with pytest.raises(Stopped):
            train(broken, rows)
    assert train(broken).scores() == train(whole).scores()
    assert Run(whole).history()[0]["hue_from_h_x"] <= 0 < Run(whole).history()[-1]["size_of_z"]


@pytest.mark.parametrize(
    ("is_shared", "z", "h", "rows", "marks", "words"),
    [
        (True, 0.97, 0.12, 2000, ("right", "wrong"), "z learnt it"),
        (True, 0.11, 0.8, 2000, ("wrong", "right"), "z missed it"),
        (False, 0.1, 0.25, 2000, ("wrong", "right"), "h_x holds some of it"),
        (False, 0.7, 0.6, 2000, ("half right", "half right"), "in z (70%) as well"),
        (False, 0.7, 0.1, 2000, ("right", "wrong"), "yet this model keeps it in z"),
        (True, 0.12, 0.1, 2000, ("undecided", "undecided"), "not read clearly"),
        (True, 0.5, 0.0, 4, ("undecided", "undecided"), "only 4 test pictures"),
    ],
)
def test_the_mark_and_the_reason_follow_what_was_measured(is_shared, z, h, rows, marks, words):
    found = Finding(CLASS, is_shared, {"z": z, "h_x": h}, 0.1, rows)
    assert (found.mark("z"), found.mark("h_x")) == marks
    assert words in found.why


@pytest.mark.usefixtures("no_tsne")
def test_fit_learns_a_zip_of_classes_and_writes_only_its_run(tmp_path):
    strays = {"../../Thumbs.db": b"x", "red/cut.PNG": b"\x89PNG"}
    unpacked({"in/my.zip": zipped(by_class(14, size=(16, 12)) | strays)}, tmp_path)
    done = vcca("fit", tmp_path / "in/my.zip", "--out", tmp_path / "run", "--set=epochs=8")
    assert done.exit_code == 0, done.output
    assert all(
        text in done.output for text in ("Thumbs.db", "cut.PNG", "Both views have the same class")
    )
    assert {path.parent.name for path in tmp_path.rglob("*") if path.is_file()} == {"in", "run"}
    run = Run(tmp_path / "run")
    assert run.dataset.is_private
    assert run.scores()["class_from_z"] == 1
    assert len(run.dataset.shown()) == len(run.dataset.split("tune")) == 6
    with pytest.raises(ValueError, match="keeps none of the pictures"):
        run.dataset.split("train")


@pytest.mark.usefixtures("no_tsne")
@pytest.mark.parametrize(("related", "words"), [(True, "views agree on"), (False, "z is empty")])
def test_fit_tells_whether_two_folders_share_anything(tmp_path, related, words):
    unpacked(by_name(150, related), tmp_path)
    schedule = "--set=epochs=30", "--set=epochs_per_evaluation=30"
    done = vcca("fit", tmp_path / "before", tmp_path / "after", *schedule)
    assert done.exit_code == 0, done.output
    assert "150 pairs of before and after" in done.output
    assert words in done.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("lab --shared colour", "'class', 'tilt'"),
        ("lab --method cca", "lab or vcca-private"),
        ("lab cats", "no folder or zip at cats"),
        ("lab --set epochs=0", "epochs"),
        ("fit . --label kind", "for tables"),
        ("fit x.csv", "needs a second"),
    ],
)
def test_a_wrong_command_is_refused_and_leaves_no_run(arguments, message, home):
    done = vcca(*arguments.split())
    assert (done.exit_code, message in done.output, home.exists()) == (1, True, False)
