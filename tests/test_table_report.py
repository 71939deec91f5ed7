"""The report on two tables, and predictions for new rows, by the command and on the page."""

import base64
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scripts import pictures, visit
from simulations import simulate
from test_cli import vcca
from test_table_runs import fit, planted

import vcca_core as vc
from pages.panels import few_labels
from vcca_core.reports.factors import Factors
from vcca_core.reports.latents import stored_latents
from vcca_core.reports.sections import Report
from vcca_core.runs.assessments import assessment_of
from vcca_core.runs.catalog import find_run

CASES = Path(__file__).parent / "cases"
NAME = "=<b>$a$ 列&"
pytestmark = pytest.mark.usefixtures("no_tsne")


def with_holes(frame, share, seed=0):
    numbers = frame.select_dtypes("number")
    holes = np.random.default_rng(seed).random(numbers.shape) < share
    return frame.assign(**numbers.mask(holes))


def table(run, command, frame, *options):
    frame.to_csv(run.path.parent / "new.csv")
    out = run.path.parent / "out.csv"
    result = vcca(command, run.path, run.path.parent / "new.csv", "--out", out, "--force", *options)
    assert result.exit_code == 0, result.output
    return pd.read_csv(out, dtype={"id": str}, index_col="id")


@pytest.fixture
def run(home):
    """With missing cells, and rows that only one view has."""
    x, y = planted(400)
    x, y = with_holes(x, 0.05).rename(columns={"s1": NAME}), with_holes(y, 0.05, 1)
    home.mkdir()
    return fit(home / "runs", x[:-30], y[30:], "--label", "kind")[0]


def test_the_report_is_one_offline_file_whose_names_stay_text(run, tmp_path):
    assert vcca("report", run.path, "--out", tmp_path / "report.html").exit_code == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "The two views are related (340 rows" in page
    assert "fitted on all rows" in page
    assert not re.search(r'<script|<b>|(src|href)="(?!data:|#)', page)
    found = re.findall(r'download="(.+?)" href="data:.+?,(.+?)"', page)
    files = {name: base64.b64decode(content) for name, content in found}
    assert len(files) == 14
    assert NAME in ElementTree.fromstring(files["columns.svg"]).itertext()
    loadings = pd.read_csv(io.BytesIO(files["loadings.csv"]), index_col=["view", "column"])
    shared = loadings[["z_1", "z_2"]].pow(2).sum(axis=1)
    assert shared[1, f"'{NAME}"] > 0.85 > 0.05 > shared[2, "p1"]
    assert abs(loadings.h_y_1[2, "p1"]) > 0.9


def test_the_label_goes_with_the_shared_factors_that_made_it(run):
    given = Factors(run).given(run.dataset.factors[0])
    assert given["z_1"] + given["z_2"] > 0.5 > 0.03 > given["h_x_1"] + given["h_y_1"]


def test_a_row_that_lacks_view_1_gets_its_z_from_view_2(run):
    latents, (x, _) = stored_latents(run), planted(400)
    z = pd.DataFrame(latents["z"], latents["id"]).loc[x.index]
    line = np.linalg.lstsq(z[:-30].assign(one=1), x.s2[:-30])[0]
    assert np.corrcoef(z[-30:].assign(one=1) @ line, x.s2[-30:])[0, 1] > 0.9


def test_predictions_are_in_their_units_and_their_intervals_cover(run):
    x, y = planted(2000, seed=1)
    found = table(run, "predict", with_holes(x, 0.05).rename(columns={"s1": NAME}))
    assert found.index.equals(x.index)
    assert (found.s3 - y.s3).std() < 0.3 * y.s3.std()
    low, high = (found[[f"{name}_{end}" for name in y]].to_numpy() for end in ("low", "high"))
    assert np.mean((low <= y) & (y <= high)) == pytest.approx(0.9, abs=0.03)


def test_missing_cells_are_filled_and_known_ones_stay(run):
    x, y = planted(200, seed=1)
    holed = with_holes(y, 0.1)
    holed[["s1", "s2", "s3", "s4"]] = holed[["s1", "s2", "s3", "s4"]].where(
        np.arange(200)[:, None] % 2 * np.ones(4) > 0
    )
    x.rename(columns={"s1": NAME})[::-1].to_csv(run.path.parent / "other.csv")
    filled = table(run, "fill", holed, "--view", 2, "--other", run.path.parent / "other.csv")
    assert filled.where(holed.notna()).to_numpy() == pytest.approx(holed.to_numpy(), nan_ok=True)
    assert (filled.s3 - y.s3)[::2].std() < 0.3 * y.s3.std()


def test_the_page_opens_with_the_answer_and_draws_the_chosen_factors(run):
    page = visit("pages/your_data.py", run=run.name)
    assert page.info[0].value.startswith("The two views are related")
    other = visit("pages/your_data.py", run=run.name, up="h_x_1", colour="p1 (view 1)")
    assert len(pictures(page)) == 7
    assert len(set(pictures(page)) - set(pictures(other))) == 2  # the rows and the circle
    for part in ("Maps", "New rows"):
        assert not visit("pages/your_data.py", run=run.name, part=part).error


def test_a_run_that_has_no_report_says_so():
    assert "has no report" in vcca("report", "vcca-cross").output


@pytest.mark.parametrize(
    ("case", "related", "least", "said"),
    [
        ("one-binary-column", True, 0.85, "standardised"),
        ("near-one", True, 0.85, "standardised"),
        ("sentinel", True, 0.85, "9999"),
        ("twenty-two-rows", True, 0.5, "22 rows"),
        ("one-column-view", True, 0.1, "1 column"),
        ("narrow-view", True, 0.1, "2 columns"),
        ("below-limit", True, 0.1, "missing"),
        ("repeated-measures", False, -9, "'subject' groups the rows"),
        ("two-random-walks", False, -9, "drift"),
    ],
)
def test_each_case_gets_its_verdict_through_the_command(case, related, least, said):
    result = vcca("fit", *(next(CASES.glob(f"*/{case}.{view}.csv")) for view in "xy"))
    assert said in result.output
    run = find_run("factors-1")
    assert (assessment_of(run).related, run.scores()["view_2_z"] > least) == (related, True)
    assert (run.config.recipe.model.n_components > 0) == related
    if case in ("one-column-view", "two-random-walks"):  # which have few figures to draw
        assert vcca("report", run.name, "--out", run.path / "report.html").exit_code == 0


def test_the_command_and_python_name_the_same_wild_cell_and_agree(tmp_path):
    x, y = planted(150)
    y.iloc[7, 2] = 123_456
    run, output = fit(tmp_path, x, y)
    in_python, by_command = vc.assess(x, y), assessment_of(run)
    cell = f"(1) were taken as missing: 123456 in column 's3' of row {y.index[7]}."
    assert cell in output
    assert cell in in_python.notes[-1]
    assert in_python.answer == by_command.answer
    assert in_python.columns.index.equals(by_command.columns.index)


def test_categories_are_features_in_python_too_and_no_target_for_the_svm(home):
    x, y = planted(150)
    home.mkdir()
    run, _ = fit(home / "runs", x, y)
    for model in (vc.load(run.path), vc.VCCAFactors().fit(x, y)):
        assert model.loadings_.loc[1].index[-2:].tolist() == ["kind==big", "kind=small"]
        expected = table(run, "predict", x[:5])[y.columns].to_numpy()
        assert model.predict(x[:1]) == pytest.approx(expected[:1], abs=0.5)
        with pytest.raises(ValueError, match="'huge' is not a category that was learnt"):
            model.predict(x.assign(kind="huge"))
    assert "kind" in Report(run).colourable
    assert not few_labels.targets(run)


def test_what_a_method_says_of_its_fit_is_in_the_report(tmp_path):
    x, y = (
        pd.DataFrame(view).add_prefix(n) for view, n in zip(simulate(40)[:2], "ab", strict=True)
    )
    assert "CCA is regularised" in fit(tmp_path, x, y, "--method", "cca")[1]


def test_copied_rows_do_not_narrow_the_intervals(tmp_path):
    true = simulate(540, 2, columns=(60, 5))
    x, y = (pd.DataFrame(view).add_prefix(n) for view, n in zip(true[:2], "ab", strict=True))
    rows = np.random.default_rng(0).permutation(np.arange(40).repeat(3))
    run, output = fit(tmp_path, *(view.iloc[rows].reset_index(drop=True) for view in (x, y)))
    assert "120 rows in 40 groups" in output
    low, high = vc.load(run.path).predict_interval(x[40:])
    assert np.mean((low <= y[40:]) & (y[40:] <= high)) > 0.8
