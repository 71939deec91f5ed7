"""The Training page."""

import base64
import os
import re
import shutil
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from browsing import LAPTOP, download, settle, visiting
from PIL import Image, ImageColor
from playwright.sync_api import expect
from scripts import html, pictures, sound, visit
from servers import proxy

import vcca_core as vc
from pages.charts.clusters import Clusters
from pages.charts.curves import Curve, history_chart
from pages.shell import frame
from vcca_core.datasets.example_tables import example
from vcca_core.datasets.factors import Factor
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import read_paired
from vcca_core.reports.colours import CLASS_COLOURS, by_class
from vcca_core.runs import files, jobs, writing
from vcca_core.runs.catalog import find_run, new_run_path
from vcca_core.runs.folder import HISTORY, Run
from vcca_core.runs.plan import plan_fit
from vcca_core.runs.status import BACKGROUND, holding, request_stop, status
from vcca_core.runs.training import train_run
from vcca_core.training import devices
from vcca_core.training.hardware import Hardware

SCRIPT = "pages/training.py"


def button(page, label):
    return next(found for found in page.button if found.label == label)


def curves(page):
    """The texts of each chart of curves, by its title."""
    drawn = [url for url in pictures(page) if url.startswith("data:image/svg")]
    charts = [texts(base64.b64decode(url.partition(",")[2])) for url in drawn]
    return {title: rest for title, *rest in charts}


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def progress(page):
    return page.get("progress")[0].proto.text


@pytest.fixture
def unfinished():
    """A run of 25 epochs that nothing trains."""
    run = Run(new_run_path("mine"))
    config = find_run("vcca-cross").config
    recipe = config.recipe.changed(epochs=25)
    writing.write_config(run.path, config.model_copy(update={"recipe": recipe}))
    return run


@pytest.mark.parametrize(
    ("field", "text"),
    [("Epochs", text) for text in ("0", "", "2.5", "1001")] + [("Seed", "-1"), ("Seed", "x")],
)
def test_a_wrong_field_is_named_and_nothing_starts(field, text, monkeypatch):
    started = []
    monkeypatch.setattr(jobs, "start", lambda *arguments: started.append(arguments))
    page = visit(SCRIPT)
    next(box for box in page.text_input if box.label == field).set_value(text)
    sound(button(page, "Start training").click().run())
    assert page.error[0].value.startswith(f"{field} must be a whole number")
    assert not started


def test_the_bar_counts_whole_epochs_and_stop_shows_at_once(unfinished):
    with holding(unfinished.path) as report:
        for epochs_done, shown in ((0, 1), (1.749, 2), (7, 7), (25, 25)):
            report.due = 0
            report("Training", epochs_done / 25)
            assert progress(visit(SCRIPT)) == f"Training: epoch {shown} of 25"
        report("Scoring", 0.6)
        page = visit(SCRIPT)
        assert progress(page) == "Scoring"
        sound(button(page, "Stop").click().run())
        assert (progress(page), button(page, "Stop").disabled) == ("Stopping…", True)
    for epochs_done, words in ((1.749, "in epoch 2 of 25."), (2, "after epoch 2 of 25.")):
        files.write_json_lines(unfinished.path / HISTORY, [{"epoch": epochs_done}])
        assert visit(SCRIPT, run=unfinished.name).warning[0].value.endswith(words)


def test_a_background_run_stops_even_where_it_makes_no_report(unfinished):
    busy = (
        "import pathlib, sys, time; from vcca_core.runs.status import holding\n"
        "with holding(pathlib.Path(sys.argv[1])): print(flush=True); time.sleep(60)"
    )
    command, environment = [sys.executable, "-c", busy, unfinished.path], {BACKGROUND: "1"}
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(1)
        assert status(unfinished).state == "running"
        request_stop(unfinished)
        assert process.wait(timeout=10) == 130
    assert status(unfinished).state == "stopped"
    with holding(unfinished.path) as report:  # the old request does not stop it again
        report("Training", 0)
        assert status(unfinished).message == "Training"


@pytest.mark.usefixtures("no_tsne")
def test_on_tables_the_legend_names_the_classes_and_the_page_says_what_start_trains():
    header, *lines = example("mor").content.splitlines()
    lines = [line[:-1] + (b"<b>low" if line[-1:] < b"3" else b"high") for line in lines[::10]]
    data = read_paired(
        TableFile("mor.csv", b"\n".join([header.replace(b"digit", b"size"), *lines])),
        example("zer"),
        Layout(labels=("size",), ignore=("digit",)),
    )
    run = plan_fit(data, settings={"epochs": 1}).write(new_run_path("sizes"))
    train_run(run.path, run.config.recipe, 0, Hardware.choose(), resume=True)
    page = visit(SCRIPT, run=run.name)
    assert any("new run of **quick** on noisy MNIST" in text.value for text in page.caption)
    legend = re.search(r'<div class="legend">.*?</div>', html(page))[0]
    assert re.findall(r">([^<]+)<", legend) == ["size", "&lt;b&gt;low", "high"]


def test_no_two_classes_share_a_colour_unless_the_legend_says_so():
    preview = {"points": np.zeros((30, 2)), "labels": np.arange(30, dtype=np.uint8)}
    key = Clusters.of(preview, Factor("site", "class", tuple(f"s{i}" for i in range(30)))).key
    assert list(key) == [*(f"s{i}" for i in range(9)), "others"]
    assert len(set(key.values())) == 10
    shades = by_class(np.arange(30), [f"s{i}" for i in range(30)]).shades
    assert np.bincount(shades).tolist() == [1] * 9 + [21]


def test_a_run_from_python_shows_its_curves_or_says_that_it_has_none(tables, monkeypatch):
    runs, others = {}, frame.visible_runs
    monkeypatch.setattr(frame, "visible_runs", lambda: others() | runs)
    for name, model in (("deep", vc.VCCA(epochs=2)), ("linear", vc.CCA())):
        runs[name] = Run(new_run_path(name).with_name(name))
        model.fit(*tables).save(runs[name].path)
    charts = curves(visit(SCRIPT, run="deep")).values()
    assert {text.partition(":")[0] for chart in charts for text in chart if ":" in text} == {"deep"}
    assert "no curves" in visit(SCRIPT, run="linear").info[0].value


@pytest.mark.parametrize("is_log", [False, True])
def test_a_curve_lies_where_its_axes_say(is_log):
    rows = zip((1, 2, 10, 15, 20), (0.01, 0.1, 1, np.nan, 0.5), strict=True)
    history = [{"epoch": epoch, "loss": loss} for epoch, loss in rows]
    svg = history_chart([Curve("<a&b>", "chosen", history)], "loss", "Loss", is_log)
    chart = ElementTree.fromstring(svg)
    line = np.array([p.split(",") for p in chart.find(".//{*}polyline").get("points").split()], "f")
    labels = {
        (text.get("text-anchor"), text.text): (float(text.get("x", 0)), float(text.get("y")) - 5)
        for text in chart.iterfind(".//{*}text")
    }
    assert line[:, 0] == pytest.approx([labels["middle", t][0] for t in ("1", "2", "10", "20")])
    assert line[2, 1] == pytest.approx(labels["end", "1"][1])
    assert line[1 if is_log else 3, 1] == pytest.approx(
        labels["end", "0.1" if is_log else "0.5"][1]
    )
    assert texts(svg)[-1] == "<a&b>: 0.5"


def test_any_history_gives_a_chart_with_numbered_axes():
    random = np.random.default_rng(0)
    for _ in range(60):
        values = 10 ** random.normal(random.normal(0, 4), random.choice([0, 0.01, 1, 5]), 6)
        history = [{"epoch": (n + 1) / 4, "v": v} for n, v in enumerate(values)]
        curve = Curve("run", "chosen", history[: random.integers(1, 7)])
        svg = history_chart([curve], "v", "V", is_log=random.random() < 0.5)
        assert "nan" not in svg
        assert 2 <= svg.count('anchor="end"') <= 12
    assert history_chart([curve], "absent", "V") is None


def test_a_bound_is_drawn_only_where_z_has_a_kl_term(unfinished):
    row = {"epoch": 1, "loss": 9, "log_p_x": -5, "log_p_y": -7, "kl_h_x": 1}
    for extra, legend in (({"kl_z": 2}, ["mine-1: -15"]), ({"mismatch": 2}, [])):
        files.write_json_lines(unfinished.path / HISTORY, [row | extra] * (1 + len(legend)))
        charts = curves(visit(SCRIPT, run=unfinished.name, terms="true"))
        assert [t for t in charts["Bound, in nats (higher is better)"] if "mine" in t] == legend
        assert "mine-1: -7" in charts["log p(view 2), in nats"]


def test_the_chosen_device_trains_and_resumes(unfinished, monkeypatch):
    commands = []
    monkeypatch.setattr(devices, "usable_devices", lambda: ["cuda", "cpu"])
    monkeypatch.setattr(jobs, "_launch", lambda path, words: commands.append(words) or unfinished)
    page = visit(SCRIPT, run=unfinished.name)
    assert page.selectbox("device").options == ["NVIDIA GPU", "CPU"]
    sound(button(page, "Start training").click().run())
    page.selectbox("device").set_value("cpu")
    for label in ("Start training", "Resume"):
        sound(button(page, label).click().run())
    assert [words[-1] for words in commands] == ["--device=cuda", "--device=cpu", "--device=cpu"]


@pytest.mark.slow
def test_a_visitors_open_page_turns_to_a_run_that_starts_later(browser, server, unfinished):
    with (
        proxy(server, {"Via": "1.1 proxy"}) as front,
        visiting(browser, front, "training?run=vcca") as page,
    ):
        expect(page.get_by_text("The host starts and stops")).to_be_visible()
        path = shutil.copytree(unfinished.path, server.log.parent / "runs" / "later")
        with holding(path) as report:
            for epoch in (1, 2):
                report.due = 0
                report("Training", epoch / 25)
                expect(page.get_by_text(f"Training: epoch {epoch} of 25")).to_be_visible()
            expect(page.get_by_role("button", name="Stop")).to_have_count(0)
        expect(page.get_by_text("Stopped.")).to_be_visible()


@pytest.mark.slow
def test_training_survives_a_refresh_stops_resumes_and_can_be_explored(browser, server):
    run = Run(server.log.parent / "runs" / "quick-1")
    with visiting(browser, server, "training", **LAPTOP) as page:
        try:
            page.get_by_label("Epochs").fill("0")
            page.get_by_role("button", name="Start training").click()
            expect(page.get_by_text("Epochs must be a whole number")).to_be_visible()
            settle(page)
            assert not run.path.exists()
            page.get_by_label("Epochs").fill("1")
            page.get_by_role("button", name="Start training").click()
            expect(page.get_by_text("Training: epoch 1 of 1")).to_be_visible()
            page.reload()
            expect(page.get_by_alt_text("Ten images")).to_be_visible()
            page.get_by_role("button", name="Stop").click()
            expect(page.get_by_text("Stopped. The run is saved")).to_be_visible()
            assert status(run).state == "stopped"
            settle(page)
            for picture in (page.get_by_alt_text("Ten images"), page.get_by_alt_text("A cloud")):
                expect(picture.first).to_be_in_viewport(ratio=1, timeout=10_000)
            saved = Image.open(download(page, "Download picture")).convert("RGB")
            colours = {colour for _, colour in saved.getcolors(1 << 24)}
            assert set(map(ImageColor.getrgb, CLASS_COLOURS[:10])) <= colours
            page.get_by_role("button", name="Resume").click()
            expect(page.get_by_text("misreads")).to_be_visible(timeout=240_000)
        finally:
            request_stop(run)
        expect(page.get_by_alt_text("Linear SVM accuracy")).to_be_visible()
        page.get_by_role("link", name="Latent maps").click()
        expect(page.get_by_text("one of 2,000 test digits")).to_be_visible()
        page.get_by_role("radio", name="10", exact=True).click()
        expect(page.get_by_text("Mapping at perplexity 10")).to_be_visible()
        before = page.locator("[data-name=z] canvas").first.evaluate("c => c.toDataURL()")
        expect(page.get_by_text("Mapping at perplexity 10")).to_have_count(0)
        page.wait_for_function(
            "([canvas, old]) => canvas.toDataURL() !== old",
            arg=[page.locator("[data-name=z] canvas").first.element_handle(), before],
        )
