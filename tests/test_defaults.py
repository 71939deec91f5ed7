"""What is chosen for the user: the settings, and whether a view is standardised."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import vcca_core as vc
from vcca_core.datasets.scaling import like_pixels_or_tags
from vcca_core.models.migrations import recipe_from_format_1
from vcca_core.models.registry import find_method
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import read_paired
from vcca_core.runs.plan import plan_fit
from vcca_core.training.defaults import with_defaults

RANDOM = np.random.default_rng(0)
SMALL, TAGS = 0.02 + 0.002 * RANDOM.normal(size=(200, 100)), RANDOM.random((200, 100)) < 0.3


@pytest.mark.parametrize("method", ["vcca-private", "dcca", "kcca", "cca", "deep-semi-nmf"])
def test_the_command_and_python_choose_the_same_settings(method, tmp_path, monkeypatch):
    monkeypatch.setattr("vcca_core.estimators.base.train", lambda *_, **__: [])
    views = {tmp_path / f"{n}.csv": RANDOM.normal(size=(640, n)) for n in (6, 4)}
    for path, values in views.items():
        pd.DataFrame(values).add_prefix(f"view{path.stem}_").to_csv(path, index=False)
    planned = plan_fit(read_paired(*map(TableFile.at, views), Layout()), method).config.recipe
    fitted = vc.estimator(method).fit(*views.values()).config_.recipe
    assert (planned.model, planned.schedule) == (fitted.model, fitted.schedule)


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(SMALL[:, :5] + 0.93, id="near one"),
        pytest.param(SMALL + 0.93, id="many near one"),
        pytest.param(np.hstack([SMALL[:, :5], TAGS[:, :1]]), id="beside a binary column"),
        pytest.param(np.hstack([SMALL[:, :2], TAGS]), id="beside many"),
        pytest.param(np.hstack([SMALL * TAGS, TAGS[:, :9]]), id="sparse and small"),
        pytest.param(RANDOM.random((200, 100)), id="proportions"),
        pytest.param(RANDOM.integers(5, size=(200, 10)) / 4, id="ratings"),
    ],
)
def test_measurements_in_the_unit_interval_are_standardised(values):
    scaling = with_defaults("cca", find_method("cca").kind, {}, values, TAGS * 1.0).scalings["x"]
    assert scaling.apply(values).std(0) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("rows", [20, 500, 10_000])
def test_images_and_tags_stay_as_they_are(splits, rows):
    x, y = splits["tune"].x[:rows], splits["tune"].y[:rows]
    for values in (x, y, 1 - x, x[:, ::16], sparse.csr_array(x), TAGS[:rows, :2] * 1.0):
        assert like_pixels_or_tags(values)


def test_one_measurement_among_pixels_is_noticed(splits):
    assert not like_pixels_or_tags(np.hstack([splits["tune"].x[:200], SMALL[:, :1]]))


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("nmf", {}, "Negative values"),
        ("pca", {"n_components": 9}, "PCA finds 8"),
        ("k-means", {"n_components": 9}, "9 parts need as many rows"),
        ("mvae-var", {}, r"view 2 in \[0, 1\]"),
        ("vcca", {"likelihoods": ("bernoulli", "auto")}, "View 1 has values outside"),
    ],
)
def test_what_a_method_cannot_take_is_refused_while_planning(method, given, message):
    chosen = find_method(method)
    with pytest.raises(ValueError, match=message):
        with_defaults(method, chosen.kind, chosen.given | given, -SMALL, -SMALL, np.arange(8))


@pytest.mark.parametrize(("hidden", "start"), [([], "he"), ([64], "he"), ([64, 64], "narrow")])
def test_an_old_run_keeps_the_start_that_its_depth_gave_it(hidden, start):
    model = recipe_from_format_1({"model": {"method": "vcca", "hidden": hidden}})["model"]
    assert (model["initialisation"], model["warm_up"]) == (start, 0.05)
