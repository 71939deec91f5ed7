"""What 0.1.1 stored opens whole, and gives the values that it gave."""

import shutil
from pathlib import Path

import pytest
import safetensors.numpy
from scripts import described, html, visit

import vcca_core as vc
from vcca_core.paths import user_runs_folder
from vcca_core.reports.document import html_report
from vcca_core.reports.latents import stored_latents
from vcca_core.reports.sections import Report
from vcca_core.runs.assessments import assessment_of
from vcca_core.runs.folder import RESULTS, Run
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware

FORMAT_1 = Path(__file__).parent / "format-1"
EXPECTED = safetensors.numpy.load_file(FORMAT_1 / "expected.safetensors")


@pytest.mark.parametrize("name", sorted({key.partition(".")[0] for key in EXPECTED}))
def test_a_run_and_a_saved_copy_encode_decode_and_predict_as_before(name, tmp_path):
    vc.load(FORMAT_1 / name).save(tmp_path / "copy")
    x, z = EXPECTED[f"{name}.x"], EXPECTED[f"{name}.z"]
    asked = {
        "z": "transform",
        "h": "transform_private",
        "decoded": "decode",
        "predicted": "predict",
    }
    for model in map(vc.load, (FORMAT_1 / name, tmp_path / "copy")):
        for key, method in asked.items():
            if f"{name}.{key}" in EXPECTED:
                found = getattr(model, method)(z if method == "decode" else x)
                assert found == pytest.approx(EXPECTED[f"{name}.{key}"], rel=1e-4, abs=1e-5)
    assert Run(tmp_path / "copy").scores() == Run(FORMAT_1 / name).scores()


def test_a_run_on_tables_keeps_its_rows_report_and_search():
    run = Run(FORMAT_1 / "tables")
    shown, results = run.dataset.shown(), run.arrays(RESULTS)
    x = run.dataset.views[0].show(shown.x)
    assert vc.load(run.path).transform(x) == pytest.approx(results["z"], abs=1e-4)
    found = assessment_of(run)
    raw = found.scores.score.xs("raw", level="features").to_dict()
    assert raw == {"label": 0.5, "view 2": 0.114838, "retrieval": 0.15}
    assert found.related
    assert found.columns.shared[2, "zer_6"] == results["shared_y"][-1]
    assert html_report(Report(run)).count(b"<svg") == 7
    assert {len(column) for column in stored_latents(run).values()} == {100}
    assert (len(run.history()), len(run.search())) == (5, 2)


@pytest.mark.usefixtures("no_tsne")
def test_a_stopped_run_goes_on(tmp_path):
    run = Run(shutil.copytree(FORMAT_1 / "tables-stopped", tmp_path / "run"))
    before = run.history()
    run = train_run(run.path, run.config.recipe, 0, Hardware.choose("cpu"), resume=True)
    assert run.history()[: len(before)] == before
    assert (run.history()[-1]["epoch"], len(stored_latents(run)["z"])) == (6, 50)


@pytest.mark.parametrize("name", ["digits", "tables"])
def test_a_run_opens_on_its_pages(name):
    shutil.copytree(FORMAT_1 / name, user_runs_folder() / name)
    assert visit("pages/maps.py", run=name).subheader
    assert visit("pages/svm.py", run=name).metric[0].value.endswith("%")
    assert f"<td>{name}</td>" in html(visit("pages/compare.py", run=name))
    assert "A cloud of points" in described(visit("pages/training.py", run=name))


def test_a_run_saved_from_python_shows_its_curves_and_says_what_it_lacks():
    shutil.copytree(FORMAT_1 / "python-vcca", user_runs_folder() / "mine")
    assert visit("pages/training.py", run="mine").get("image")
    page = visit("pages/maps.py", run="mine")
    assert "unknown here" not in page.caption[0].value
    assert "saved from Python" in page.info[0].value
