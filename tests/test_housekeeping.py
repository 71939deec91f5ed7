"""Listing, renaming and deleting runs: the logic, the commands and the Runs page."""

import random
import re
import shutil

import pytest
from browsing import settle, visiting
from playwright.sync_api import expect
from scripts import labels, visit
from typer.testing import CliRunner

import vcca_core as vc
from pages.shell import access
from pages.shell.words import as_text
from vcca_core.cli import app
from vcca_core.datasets import python_arrays
from vcca_core.datasets import tables as table_runs
from vcca_core.paths import shipped_runs_folder, user_runs_folder
from vcca_core.runs import catalog, folder, housekeeping
from vcca_core.runs.catalog import new_run_path
from vcca_core.runs.folder import CONFIG, SCORES, WEIGHTS, Run, RunError
from vcca_core.runs.housekeeping import RUN_FILES, rename_run, user_entries
from vcca_core.runs.status import LOCK, holding

SHIPPED = shipped_runs_folder() / "cca"


@pytest.fixture(autouse=True)
def copy_of_shipped(tmp_path, monkeypatch):
    """A fault in a guard must not delete the real ones."""
    shutil.copytree(SHIPPED, tmp_path / "shipped" / "cca")
    for module in (catalog, housekeeping):
        monkeypatch.setattr(module, "shipped_runs_folder", lambda: tmp_path / "shipped")
    return tmp_path / "shipped" / "cca"


@pytest.fixture
def real_shipped(monkeypatch):
    monkeypatch.setattr(catalog, "shipped_runs_folder", shipped_runs_folder)


def vcca(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def made(name, within=None):
    return Run(shutil.copytree(SHIPPED, (within or user_runs_folder()) / name))


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_every_file_of_the_format_is_known_to_be_a_runs_own():
    found = (
        item for module in (folder, python_arrays, table_runs) for item in vars(module).items()
    )
    names = {v for k, v in found if k.isupper() and isinstance(v, str) and "." in v}
    assert len(names) > 10
    assert names <= set(RUN_FILES)


def test_delete_takes_a_name_or_a_path_and_only_that_run(tmp_path, tables):
    made("a"), made("b", tmp_path), made("c"), made("cca")
    vc.CCA().fit(*tables).save(user_runs_folder() / "python")
    for run in ("a", tmp_path / "b", "python", "cca"):
        assert vcca("delete", run).exit_code == 0
    assert [path.name for path in user_runs_folder().iterdir()] == ["c"]
    assert not (tmp_path / "b").exists()
    assert "There is no run 'a'" in vcca("delete", "a").output


def test_delete_keeps_foreign_files_and_follows_no_link(tmp_path):
    run, outside = made("a"), made("outside", tmp_path)
    foreign = [".notes.draft", "figures", "link", "notes.json", "state.safetensors"]
    for name in ("figures", "state.safetensors"):
        shutil.copytree(SHIPPED, run.path / name)
    for name in (".notes.draft", "notes.json", f".{WEIGHTS}.0123abcd.draft"):
        (run.path / name).write_text("mine")
    (run.path / "link").symlink_to(outside.path)
    (run.path / SCORES).unlink()
    for name in (WEIGHTS, LOCK):
        (run.path / name).symlink_to(outside.path / SCORES)
    (user_runs_folder() / "shortcut").symlink_to(outside.path)
    before = contents(outside.path) | contents(run.path / "figures")

    assert ", ".join(foreign) in vcca("delete", "a").output
    assert "Deleted the link" in vcca("delete", "shortcut").output
    assert sorted(path.name for path in run.path.iterdir()) == foreign
    assert contents(outside.path) | contents(run.path / "figures") == before
    assert user_entries() == []


def test_delete_refuses_what_is_shipped_unclear_or_no_run(tmp_path, monkeypatch, copy_of_shipped):
    model, notes = tmp_path / "model", user_runs_folder() / "notes"
    for path in (model, notes):
        path.mkdir(parents=True)
        (path / CONFIG).write_text('{"format": "pt"}')
    (model / WEIGHTS).write_text("another program's")
    (tmp_path / "door").symlink_to(copy_of_shipped.parent)
    here = made("here", tmp_path)
    made("twin"), made("twin", here.path)
    monkeypatch.chdir(here.path)
    before = contents(tmp_path)
    refusals = {
        "ships with the app": ("cca", copy_of_shipped, tmp_path / "door" / "cca"),
        "is not a run": (model, "notes", "..", user_runs_folder(), model / CONFIG),
        "Give the path of one": ("twin",),
        "Give the name": ("",),
    }
    for cause, runs in refusals.items():
        for run in runs:
            result = vcca("delete", run)
            assert (result.exit_code, cause in result.output) == (1, True), run
    assert contents(tmp_path) == before


def test_a_running_run_is_neither_deleted_nor_renamed():
    run = made("a")
    (run.path / SCORES).unlink()
    with holding(run.path):
        assert "still training" in vcca("delete", "a").output
        with pytest.raises(RunError, match="still training"):
            rename_run(run, "b")
    assert [entry.state for entry in user_entries()] == ["stopped"]
    assert vcca("delete", "a").exit_code == 0
    assert not run.path.exists()


@pytest.mark.parametrize("config", [None, b"", b"\xff{", b"[]", b'{"format": 99, "recipe": 0}'])
def test_a_damaged_run_is_listed_and_can_be_deleted(config):
    run = made("a")
    (run.path / CONFIG).unlink()
    if config is not None:
        (run.path / CONFIG).write_bytes(config)
    new_run_path("empty")
    assert vcca("runs").output.splitlines()[-1].split()[:2] == ["a", "damaged"]
    assert [entry.size for entry in user_entries()] == [sum(map(len, contents(run.path).values()))]
    assert vcca("delete", "a").exit_code == 0
    assert not run.path.exists()


def test_the_listing_keeps_its_columns_apart():
    for name in ("a", "b" * 28, "c" * 50):
        made(name)
    lines = vcca("runs").output.splitlines()[-3:]
    assert [line.index("  finished  ") for line in lines] == [50] * 3


@pytest.mark.parametrize(
    "name",
    [
        *("", " ", "..", "../x", "/x", "a\\b", "C:x", "a\nb", "a\0", ".a", "-a", "nul", "a."),
        *("x" * 61, "CCA", "CAFÉ", "cafe\u0301", "empty-1"),
    ],
)
def test_a_name_that_is_unsafe_or_taken_is_refused(name, tmp_path):
    run, _, _ = made("a"), made("café"), new_run_path("empty")
    before = contents(tmp_path)
    with pytest.raises(RunError):
        rename_run(run, name)
    assert contents(tmp_path) == before


def test_whatever_is_typed_the_runs_stay_whole_apart_and_at_home():
    seeded, runs = random.Random(0), [made("a"), made("b")]
    renamed = 0
    for _ in range(300):
        which, name = seeded.randrange(2), "".join(seeded.choices("aAé列 ./\\[", k=2))
        try:
            runs[which] = rename_run(runs[which], name)
        except RunError:
            continue
        renamed += 1
        assert runs[which].name == name.strip()
        assert set(user_runs_folder().iterdir()) == {run.path for run in runs}
        assert runs[0].name.lower() != runs[1].name.lower()
    assert renamed > 50
    assert [run.scores() for run in runs] == [Run(SHIPPED).scores()] * 2


def test_capitals_can_be_changed_and_a_new_run_avoids_them():
    assert rename_run(made("quick-1"), "Quick-1").name == "Quick-1"
    assert new_run_path("quick").name == "quick-2"


@pytest.mark.usefixtures("real_shipped")
def test_a_visitor_sees_only_what_is_public_and_can_change_nothing(tables, monkeypatch):
    made("[a](b) :red[c]")
    (made("broken").path / CONFIG).write_text("{")
    vc.CCA().fit(*tables).save(user_runs_folder() / "patients")
    page = visit("pages/runs.py")
    words = "".join(text.value for text in page.markdown)
    for part in ("[a](b) :red[c]", "CCA · noisy MNIST", "patients", "in Python", "broken", " kB"):
        assert as_text(part) in words
    assert labels(page) == ["Rename", "Delete"] * 3

    monkeypatch.setattr(access, "is_host", lambda: False)
    page = visit("pages/runs.py")
    words = "".join(text.value for text in page.markdown)
    assert [name in words for name in ("red", "patients", "broken")] == [True, False, False]
    assert labels(page) == []


@pytest.mark.slow
def test_the_host_renames_opens_and_deletes_a_run(browser, server):
    runs = server.log.parent / "runs"
    made("mine", runs)
    with visiting(browser, server, "runs?run=mine") as page:
        page.get_by_role("button", name="Rename").click()
        page.get_by_label("New name").fill("VCCA")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("The name vcca is taken")).to_be_visible()
        page.get_by_label("New name").fill("_a_ & b")
        page.get_by_label("New name").press("Enter")
        expect(page.get_by_role("dialog")).to_have_count(0)
        settle(page)
        page.get_by_role("link", name="Open").click()
        expect(page).to_have_url(re.compile("/maps"))
        expect(page.get_by_role("radio", name="_a_ & b")).to_be_checked()
        page.get_by_role("link", name="Runs").click()
        for answer, left in (("Keep it", ["_a_ & b"]), ("Delete it", [])):
            page.get_by_role("button", name="Delete", exact=True).click()
            page.get_by_role("button", name=answer).click()
            expect(page.get_by_role("dialog")).to_have_count(0)
            settle(page)
            assert [path.name for path in runs.iterdir()] == left
        expect(page.get_by_text("Deleted _a_ & b.")).to_be_visible()
        expect(page).to_have_url(re.compile("/runs$"))
