"""Every page under AppTest. What needs JavaScript is in test_browser.py."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import streamlit
from PIL import Image
from scripts import described, html, labels, pictures, sound, visit
from streamlit.testing.v1 import AppTest

import vcca_core as vc
from pages.panels.few_labels import classify
from pages.panels.remap import stored_maps
from pages.shell import access, models
from pages.shell.navigation import PAGES
from pages.shell.words import NO_Z, as_text
from vcca_core.datasets.example_tables import example
from vcca_core.datasets.lab.experiment import PRESETS
from vcca_core.paths import app_folder, user_runs_folder
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import read_paired
from vcca_core.reports.posters import poster
from vcca_core.runs.catalog import find_run, new_run_path
from vcca_core.runs.plan import plan_fit
from vcca_core.runs.training import train_run
from vcca_core.serving import host_secret
from vcca_core.training.hardware import Hardware
from vcca_core.training.recipes import RECIPES

SCRIPTS = list(PAGES.values())
RUNS = ["vcca-cross", "vcca-private", "vcca", "vcca-private-orthogonal"]


def shows_something(page):
    return pictures(page) or "<table>" in html(page) or "Fit" in labels(page)


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("script", SCRIPTS)
def test_each_page_shows_a_picture_or_says_what_the_run_lacks(script, run):
    page = visit(script, run=run)
    lacks = [note.value for note in page.info]
    assert shows_something(page) or "so this cannot be shown" in lacks[0]
    assert not lacks or run not in ("vcca-cross", "vcca-private")


@pytest.mark.parametrize("script", SCRIPTS)
def test_each_page_runs_as_a_script_of_its_own(script):
    assert shows_something(
        sound(AppTest.from_file(app_folder() / script, default_timeout=120).run())
    )


@pytest.mark.parametrize("run", RUNS[::2])
@pytest.mark.parametrize(
    ("script", "key"),
    [
        ("app.py", "step"),
        ("pages/traversals.py", "walk"),
        ("pages/svm.py", "features"),
        ("pages/reconstructions.py", "view"),
    ],
)
def test_each_option_gives_its_own_picture(script, key, run):
    seen = []
    for option in visit(script, run=run).segmented_control(key).options:
        page = visit(script, run=run, **{key: option})
        if not page.info:
            seen.append(tuple(pictures(page)))
    assert all(seen)
    assert len(set(seen)) == len(seen) >= 2


@pytest.mark.parametrize(
    ("script", "key"), [("pages/compare.py", "show"), ("pages/from_cca.py", "step")]
)
def test_each_comparison_and_lesson_step_shows_its_own(script, key):
    pages = [
        visit(script, **{key: option}) for option in visit(script).segmented_control(key).options
    ]
    assert all(map(shows_something, pages))
    assert len({(*pictures(page), html(page)) for page in pages}) == len(pages)


@pytest.mark.usefixtures("little_mnist")
@pytest.mark.parametrize("recipe", ["cca", "dcca", "k-means"])
@pytest.mark.slow
def test_a_baseline_works_on_each_page_or_says_what_it_lacks(recipe):
    small = {"epochs": 1, "hidden": [8]} if recipe == "dcca" else {}
    run = train_run(new_run_path(recipe), RECIPES[recipe].changed(**small), 0, Hardware.choose())
    for script, query in [(script, {}) for script in SCRIPTS] + [
        ("app.py", {"step": "2 The model"})
    ]:
        page = visit(script, run=run.name, **query)
        assert shows_something(page) or "cannot be shown" in page.info[0].value


@pytest.fixture
def own_run(no_tsne):
    """Its names hold markup, slashes, dots and another script."""
    header = "id,<img src=x>,../../b,**c**,列,e,f,[digit](x)".encode()
    content = b"\n".join([header, *example("mor").content.splitlines()[1::10]])
    data = read_paired(
        TableFile("<b>.csv", content),
        example("zer"),
        Layout(labels=("[digit](x)",), ignore=("digit",)),
    )
    run = plan_fit(data, settings={"epochs": 2}).write(new_run_path("patients"))
    return train_run(run.path, run.config.recipe, 0, Hardware.choose(), resume=True)


def test_a_run_on_tables_works_on_its_pages_and_its_names_stay_text(own_run):
    maps = visit("pages/maps.py", run=own_run.name, colour="列 (view 1)")
    assert maps.selectbox("colour").value == "列 (view 1)"
    assert as_text("<b>.csv") in maps.caption[0].value
    svm = visit("pages/svm.py", run=own_run.name, features="raw")
    assert float(svm.metric[0].value.rstrip("%")) > 40
    assert f"on {own_run.dataset.origin.sizes[2]} test rows" in svm.caption[1].value
    compared = html(visit("pages/compare.py", run=own_run.name))
    assert ("Raw inputs" in compared, "<b>" in compared) == (True, False)
    assert "A cloud of points" in described(visit("pages/training.py", run=own_run.name))
    assert "no pictures" in visit("pages/traversals.py", run=own_run.name).info[0].value


@pytest.mark.parametrize("run", ["vcca", "vcca-private"])
def test_traversals_opens_on_a_walk_that_the_model_can_show(run):
    assert pictures(visit("pages/traversals.py", run=run))


def test_new_styles_change_the_grid_and_a_bookmark_brings_it_back():
    page = visit("pages/traversals.py")
    before = pictures(page)
    sound(page.button[labels(page).index("New styles")].click().run())
    assert before != pictures(page) == pictures(visit("pages/traversals.py", styles="1"))


def test_nonsense_in_the_url_falls_back_to_the_defaults():
    page = visit("pages/maps.py", run="../../etc", point="-4", colour="<b>")
    assert page.subheader[0].value == "Test digit 0"
    assert "unknown here" in page.caption[0].value


def test_z_needs_far_fewer_labels_than_pixels_and_h_x_says_little():
    accuracy = {
        features: float(visit("pages/svm.py", features=features).metric[0].value.rstrip("%"))
        for features in ("z", "pixels", "h_x")
    }
    assert accuracy["z"] > 97 > 70 > accuracy["pixels"] > 20 > accuracy["h_x"]


def test_another_model_on_the_same_rows_does_not_fit_the_pixels_again():
    first, second = (find_run(name) for name in ("vcca-cross", "vcca"))
    assert classify(first, 0, "pixels", 10) is classify(second, 0, "pixels", 10)
    assert (
        classify(first, 0, "z", 10).predictions != classify(second, 0, "z", 10).predictions
    ).any()


def test_no_page_asks_for_the_name_of_its_data_set():
    asking = re.compile(r"dataset\.name|config\.dataset|NoisyMNIST|noisy_mnist\(")
    scripts = [app_folder() / "app.py", *(app_folder() / "pages").rglob("*.py")]
    assert len(scripts) > len(SCRIPTS)
    assert not [path.name for path in scripts if asking.search(path.read_text("utf-8"))]


def test_a_users_run_can_be_chosen_and_its_name_stays_text():
    name = "[a](b) *c* <i>"
    vc.load("vcca-private").save(new_run_path("x").with_name(name))
    page = visit("pages/traversals.py", run=name)
    assert as_text(name) in page.caption[0].value
    assert pictures(page) == pictures(visit("pages/traversals.py", run="vcca-private"))


def test_a_damaged_run_gets_a_message():
    path = new_run_path("damaged")
    shutil.copytree(find_run("vcca-cross").path, path, dirs_exist_ok=True)
    (path / "weights.safetensors").write_bytes(b"half")
    assert "cannot be read" in visit("pages/traversals.py", run=path.name).info[0].value


@pytest.fixture
def on_network(monkeypatch):
    monkeypatch.setattr(access, "on_network", lambda: True)


@pytest.mark.usefixtures("on_network")
def test_on_a_network_only_the_secret_link_may_start_long_jobs():
    secret = host_secret(streamlit.get_option("server.port"))
    for query in ({}, {"host": "guess"}, {"host": ""}, {"host": "é"}):
        assert "Start training" not in labels(visit("pages/training.py", **query))
    assert "Only the host" in visit("pages/maps.py", perplexity="100").info[0].value
    host = visit("pages/training.py", host=secret)
    assert "Start training" in labels(host)


@pytest.mark.usefixtures("on_network")
def test_a_visitor_cannot_see_a_run_on_the_hosts_own_data(own_run):
    assert labels(visit("pages/your_data.py", run="patients-1")) == []
    page = visit("pages/training.py", run="patients-1")
    assert "unknown here" in page.caption[0].value
    assert "patients-1" not in page.selectbox("compare").options


@pytest.mark.parametrize("script", ["app.py", "pages/svm.py", "pages/traversals.py"])
def test_a_page_that_needs_weights_offers_only_runs_that_have_them(script):
    vc.load("vcca").save(new_run_path("copy"))
    offered = {name.replace("\\", "") for name in visit(script).menu_button("more_runs").options}
    assert {"copy-1"} <= offered <= {"copy-1", "spoken-digits", *PRESETS}
    assert len(visit("pages/maps.py").menu_button("more_runs").options) > 30


def test_reconstructions_show_the_chosen_model_and_another_when_asked():
    shown = {name: pictures(visit("pages/reconstructions.py", run=name)) for name in RUNS[:3]}
    assert len({strips[1] for strips in shown.values()}) == 3
    both = visit("pages/reconstructions.py", run="vcca", beside="VCCA-cross")
    assert pictures(both) == shown["vcca"] + shown["vcca-cross"]


@contextmanager
def stored_results(name="t"):
    """Those of a copy of a run on tables, to be changed."""
    path = shutil.copytree(Path(__file__).parent / "format-1/tables", user_runs_folder() / name)
    results = safetensors.numpy.load_file(path / "results.safetensors")
    yield results
    safetensors.numpy.save_file(results, path / "results.safetensors")


@pytest.mark.parametrize(("spread", "is_unused"), [(0.01, True), (0.05, True), (0.2, False)])
def test_an_unused_h_x_gets_a_note_instead_of_a_map(spread, is_unused):
    with stored_results() as results:
        results["h_x"] *= spread / results["h_x"].std(0)
    notes = [note.value for note in visit("pages/maps.py", run="t").info]
    assert any("is unused" in note for note in notes) == is_unused
    assert list(stored_maps(find_run("t"))) == (["z"] if is_unused else ["z", "h_x"])


@pytest.mark.parametrize("empty", [["z"], ["z", "h_x"]])
def test_a_z_without_dimensions_gets_a_note_and_is_not_offered(empty):
    with stored_results() as results:
        for name in empty:
            del results[f"map_{name}"]
    for script in ("pages/maps.py", "pages/compare.py", "pages/svm.py"):
        page = visit(script, run="t", show="Maps")
        assert any(NO_Z in note.value for note in page.info)
    assert not {*empty, "both"} & {*page.segmented_control("features").options}


def test_raw_columns_are_classified_whatever_their_units_and_gaps():
    with stored_results("plain"):
        pass
    with stored_results("odd") as results:
        results["x"] = (results["x"] + 5) * np.geomspace(1, 1e4, results["x"].shape[1], dtype="f4")
    with stored_results("gaps") as results:
        results["x"][::7, 0] = np.nan
    plain, odd, gaps = (
        float(visit("pages/svm.py", run=name, features="raw").metric[0].value.rstrip("%"))
        for name in ("plain", "odd", "gaps")
    )
    assert plain == odd == pytest.approx(gaps, abs=10)


def test_a_downloaded_picture_spells_accents_and_other_alphabets():
    blank = [("", Image.new("RGBA", (8, 8)))]
    assert len({poster(blank, legend={name: "red"}).tobytes() for name in "éüЖλ"}) == 4


def test_answers_are_remembered_within_a_budget_but_none_about_what_a_visitor_brought():
    explored = models.load(find_run("vcca-cross"))
    z, h = explored.z[:100], explored.h[:100]
    first = explored.model.decode(z, h)
    assert np.array_equal(first, explored.plain.decode(z, h))
    assert explored.model.decode(z.copy(), h) is first
    assert not np.array_equal(explored.model.decode(z, h, "y"), first)
    assert explored.given(np.ones(784)).model.decode(z, h) is not first
    for shift in range(1, 4):
        explored.model.decode(explored.z[:1000] + shift, explored.h[:1000])
    assert explored.model.decode(z, h) is not first
