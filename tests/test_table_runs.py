"""From two files to findings, by the command line."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score
from test_cli import vcca

import vcca_core as vc
from vcca_core.analysis import tasks
from vcca_core.datasets.factors import kind_of
from vcca_core.datasets.tables import DATA
from vcca_core.reports.export import to_csv
from vcca_core.reports.latents import stored_latents
from vcca_core.runs import training
from vcca_core.runs.assessments import assessment_of
from vcca_core.runs.folder import WEIGHTS, Run

BRIEF = ("--set", "epochs=2", "--set", "hidden=[8]")
pytestmark = pytest.mark.usefixtures("no_tsne")


def planted(rows, seed=0):
    """Columns s1 to s4 follow the shared factors, and p1 to p3 each view's private one."""
    random = np.random.default_rng(seed)
    z, ids = random.normal(size=(rows, 2)), [f"{n:04}" for n in random.permutation(rows)]
    frames = []
    for _ in "xy":
        values = np.hstack(
            [z @ [[1, 0, 1, 1], [0, 1, 1, -1]], random.normal(size=(rows, 1)) * [1, 2, -1]]
        )
        values = 50 + 10 * (values + 0.2 * random.normal(size=values.shape))
        frames.append(
            pd.DataFrame(
                values, pd.Index(ids, name="id"), ["s1", "s2", "s3", "s4", "p1", "p2", "p3"]
            )
        )
    return frames[0].assign(kind=np.where(z[:, 0] > 0, "=big", "small")), frames[1]


def fit(folder, x, y, *options):
    folder.mkdir(exist_ok=True)
    x.to_csv(folder / "x.csv")
    y.to_csv(folder / "y.csv")
    result = vcca("fit", folder / "x.csv", folder / "y.csv", "--out", folder / "run", *options)
    assert result.exit_code == 0, result.output
    return Run(folder / "run"), result.output


def encode(run, frame, *options):
    frame.to_csv(run.path.parent / "new.csv")
    out = run.path.parent / "z.csv"
    result = vcca(
        "encode", run.path, run.path.parent / "new.csv", "--out", out, "--force", *options
    )
    assert result.exit_code == 0, result.output
    return pd.read_csv(out, dtype={"id": str})


def test_the_defaults_tell_shared_columns_from_private_ones(tmp_path):
    run, output = fit(tmp_path, *planted(500), "--label", "kind")
    assert "The two views are related" in output
    assert "The model has 2 shared factors" in output
    assert run.scores()["label_from_z"] > 0.85
    for explained in assessment_of(run).fractions:
        assert min(explained.shared[:4]) > 0.85 > 0.1 > max(explained.private[:4])
        assert min(explained.private[4:]) > 0.85 > 0.1 > max(explained.shared[4:])
    assert not (run.path / DATA).exists()


def test_forty_rows_do_not_collapse_z(tmp_path):
    run, _ = fit(tmp_path, *planted(40), "--method", "vcca-private")
    x, y = planted(500, seed=1)
    assert (
        tasks.r2(y.to_numpy()[:, :4], vc.load(run.path).predict(x)[:, :4]) > 0.4
    )  # 0 if collapsed


def test_shuffled_pairs_share_nothing(tmp_path):
    x, y = planted(200)
    run, output = fit(tmp_path, x, y.set_axis(y.index[::-1]))
    assert "No relation" in output
    assert "better" not in output
    assert vc.load(run.path).n_components_ == 0
    predicted = vcca("predict", run.path, tmp_path / "x.csv", "--out", tmp_path / "new.csv")
    assert "do not trust" in predicted.output
    assert vcca("report", run.path, "--out", tmp_path / "report.html").exit_code == 0


def test_training_stops_when_the_tuning_split_stops_improving_and_keeps_the_best():
    x, y = np.random.default_rng(0).normal(size=(2, 100, 30))
    model = vc.VCCA(precision="float32").fit(x[:50], y[:50], tuning=(x[50:], y[50:]))
    losses = [row["loss"] for row in model.history_]
    assert model.history_[-1]["epoch"] < model.config_.recipe.schedule.epochs
    assert -model.score(x[50:], y[50:]) == pytest.approx(min(losses))


def test_row_order_labels_and_held_out_rows_do_not_reach_the_model(tmp_path):
    x, y = planted(100)
    clean, _ = fit(tmp_path / "a", x, y, "--label", "kind", *BRIEF)
    rows = stored_latents(clean)
    x.loc[rows["id"][rows["split"] != "train"], "s1"] += 100
    other, _ = fit(
        tmp_path / "b",
        x.assign(kind=x.kind.to_numpy()[::-1])[::-1],
        y.sort_index(),
        "--label",
        "kind",
        *BRIEF,
    )
    for name in (WEIGHTS, "scaling.safetensors"):
        assert (clean.path / name).read_bytes() == (other.path / name).read_bytes()


def test_encode_matches_columns_by_name_and_keeps_ids_and_order(tmp_path):
    x, y = planted(100)
    run, _ = fit(tmp_path, x, y, *BRIEF)
    found = encode(run, x[x.columns[::-1]])
    assert found.id.tolist() == x.index.tolist()
    assert found.filter(like="z_").to_numpy() == pytest.approx(
        vc.load(run.path).transform(x), abs=1e-5
    )
    (tmp_path / "latents.csv").write_bytes(to_csv(stored_latents(run)))
    stored = pd.read_csv(tmp_path / "latents.csv", dtype={"id": str})
    pd.testing.assert_frame_equal(stored[found.columns], found, atol=1e-5)
    assert set(stored.kind) == {"'=big", "small"}
    assert list(encode(run, y, "--view", 2))[:2] == ["id", "h_y_1"]

    x.drop(columns="p2").to_csv(tmp_path / "less.csv")
    assert (
        "lacks columns that the run learnt from: ['p2']"
        in vcca("encode", run.path, tmp_path / "less.csv").output
    )
    assert (
        "add --force"
        in vcca("encode", run.path, tmp_path / "x.csv", "--out", tmp_path / "y.csv").output
    )
    assert (
        "already holds a run"
        in vcca("fit", tmp_path / "x.csv", tmp_path / "y.csv", "--out", run.path).output
    )


def test_speech_keeps_speakers_apart_and_exports_tandem_features(tmp_path):
    x, y = planted(120)
    x = x.drop(columns="kind").assign(
        speaker=np.repeat(list("abcd"), 30), utt=np.arange(120) // 10 % 3
    )
    options = ("--group", "speaker", "--utterance", "utt", "--window", 3, "--fold", 2)
    run, _ = fit(
        tmp_path, x, y, *options, "--normalise", "utterance", "speaker", "--method", "xrmb", *BRIEF
    )
    rows = stored_latents(run)
    assert len(set(zip(rows["speaker"], rows["split"], strict=True))) == 4
    assert run.config.recipe.model.stds == (1.0, 0.1)

    found, frames, utterances = encode(run, x, "--tandem"), x.iloc[:, :7], np.arange(120) // 10
    windows = vc.context_windows(vc.normalise_within(frames, utterances, False), utterances, 3)
    expected = np.hstack([frames, vc.load(run.path).transform(windows)])
    assert found.iloc[:, 3:].to_numpy() == pytest.approx(expected, abs=1e-4)


def test_sparse_tags_with_several_labels_and_a_search(tmp_path):
    x, y = planted(200)
    np.save(tmp_path / "x.npy", x.iloc[:, :7])
    sparse.save_npz(tmp_path / "tags.npz", sparse.csr_array(y.to_numpy() > 58))
    (x[["s1", "s2"]] > 50).astype(int).add_prefix("topic_").to_csv(
        tmp_path / "topics.csv", index=False
    )
    result = vcca(
        *("fit", tmp_path / "x.npy", tmp_path / "tags.npz", "--out", tmp_path / "run"),
        *("--annotations", tmp_path / "topics.csv", "--label", "topic_*", "--method", "bi-vcca"),
        *("--search", "n_components=[1,6]", "--set", "epochs=20"),
    )
    run = Run(tmp_path / "run")
    assert "Bernoulli" in result.output
    assert "Label: mAP" in result.output
    assert [trial["settings"] for trial in run.search()] == [
        {"n_components": 1},
        {"n_components": 6},
    ]
    assert run.config.recipe.model.n_components == 6
    assert min(run.scores()["label_from_z"], run.scores()["label_from_z_both"]) > 0.9


@pytest.mark.parametrize("method", ["cca", "kcca", "dcca", "pca", "raw", "corrnet"])
def test_other_methods_get_the_same_report(tmp_path, method):
    run, output = fit(
        tmp_path, *planted(100), "--method", method, *BRIEF * (method in ("dcca", "corrnet"))
    )
    assert "The two views are related" in output
    assert vcca("evaluate", run.path).output in output


def test_a_saved_copy_of_a_run_on_tables_is_whole(tmp_path):
    run, _ = fit(tmp_path, *planted(50), "--method", "cca")
    vc.load(run.path).save(tmp_path / "copy")
    assert {p.name: p.read_bytes() for p in (tmp_path / "copy").iterdir()} == {
        p.name: p.read_bytes() for p in run.path.iterdir()
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "nmf", "--set", "n_components=900"], "900"),
        (["--label", "nothing"], "no column 'nothing': x.csv has id, s1"),
        (["--method", "magic"], "no method 'magic'"),
        (["--likelihoods", "bernoulli", "auto"], "cannot be Bernoulli"),
        (["--window", 3], "need the utterance column"),
        (["--fold", 9], "these data have 5"),
        (["--set", f"hidden={json.dumps([16_384] * 8)}"], "weights, and the limit"),
    ],
)
def test_a_refused_fit_names_its_cause_and_leaves_nothing(tmp_path, options, message):
    for name, frame in zip("xy", planted(50), strict=True):
        frame.to_csv(tmp_path / f"{name}.csv")
    result = vcca(
        "fit", tmp_path / "x.csv", tmp_path / "y.csv", "--out", tmp_path / "run", *options
    )
    assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not (tmp_path / "run").exists()


def test_mean_average_precision_skips_labels_that_no_row_has():
    truth, scores = np.random.default_rng(0).random((2, 50, 3))
    truth = (truth > 0.7) * [1, 1, 0]
    expected = average_precision_score(truth[:, :2], scores[:, :2])
    assert vc.mean_average_precision(truth, scores) == pytest.approx(expected)


def test_exports_open_in_excel_and_overwrite_nothing_unless_forced(tmp_path):
    x, y = planted(50)
    x, y = (frame.set_axis("é" + frame.index) for frame in (x, y))
    run, _ = fit(tmp_path, x, y, "--method", "cca")
    before, out = (tmp_path / "x.csv").read_bytes(), tmp_path / "x.csv"
    assert vcca("encode", run.path, out, "--out", out).exit_code == 1
    assert out.read_bytes() == before
    assert vcca("encode", run.path, out, "--out", out, "--force").exit_code == 0
    assert out.read_bytes().startswith(b'\xef\xbb\xbf"id","z_1"')
    assert pd.read_csv(out).id.tolist() == x.index.tolist()


def test_rows_without_a_label_are_fitted_but_not_scored(tmp_path):
    x, y = planted(200)
    x["kind"] = x.kind.where(np.arange(200) % 3 > 0)
    run, output = fit(tmp_path, x, y, "--label", "kind", "--method", "cca")
    assert "fitted on all 200 rows" in output
    assert assessment_of(run).labelled_rows == 133
    assert run.dataset.factors[0].classes == ("=big", "small")
    assert run.scores()["label_from_z"] > 0.85


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("age", np.arange(2000) % 60 + 18, "number"),
        ("days", np.arange(2000) % 30, "number"),
        ("label", np.arange(2000) / 7, "number"),
        ("label", np.arange(2000) % 50 + 1, "class"),
        ("dose", np.arange(2000) % 4 * 0.5, "class"),
    ],
)
def test_a_label_with_many_numbers_is_a_measurement(name, values, kind):
    assert kind_of({name: values.astype(str).astype(object)}) == kind


def test_a_measurement_is_scored_by_r2(tmp_path):
    x, y = planted(600)
    x = x.drop(columns="kind").assign(age=(x.s1 / 2 + x.s2 / 2).round().astype(int))
    run, output = fit(tmp_path, x, y, "--label", "age", "--method", "cca")
    assert "Label: R2" in output
    assert run.scores()["label_from_z"] > 0.9


def test_a_method_is_never_compared_with_itself(tmp_path):
    _, output = fit(tmp_path, *planted(100), "--method", "cca")
    assert re.search(r"the best baseline \((PCA|the raw inputs),", output)
    assert "\nCCA  " not in output


def test_a_search_trains_each_setting_once_and_keeps_the_winner(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "train", None)  # which trains a run that had no search
    run, _ = fit(tmp_path, *planted(100), "--search", "n_components=[6,1]", "--set", "epochs=40")
    assert vc.load(run.path).transform(planted(5)[0]).shape == (5, 6)
    assert run.history()[-1]["epoch"] == 40
