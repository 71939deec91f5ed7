"""The real server in real Chromium."""

import os
import re
from contextlib import contextmanager

import pandas as pd
import psutil
import pytest
from photos import photo, saved
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from servers import find_chromium, serving

from pages.widgets.frame import PAGES
from vcca_core.data.noisy_mnist import mnist
from vcca_core.data.tables.example import example
from vcca_core.runs.folder import Run
from vcca_core.runs.status import request_stop, status

PATHS = {name: "" if name == "Start" else script[6:-3] for name, script in PAGES.items()}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "color_scheme": "dark"}
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        if os.environ.get("CI"):
            pytest.fail("CI must have Chromium.")
        pytest.skip("no Chromium on PATH; install it, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home")) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@contextmanager
def visiting(browser, server, path="", **device):
    """A new visitor, whose page must raise no error and ask nothing of any other host."""
    with browser.new_context(**{"viewport": {"width": 1366, "height": 900}, **device}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(90_000)
        page.on("pageerror", faults.append)
        here = (server.url, "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(here) or faults.append(r.url))
        page.goto(f"{server.url}/{path}")
        settle(page)
        yield page
        expect(page.get_by_test_id("stException")).to_have_count(0)
        assert not faults


def settle(page):
    expect(page.locator("h1")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def upload(page, content):
    page.locator("input[type=file]").set_input_files(
        {"name": "digit.jpg", "mimeType": "image/jpeg", "buffer": content}
    )


def download(within, name):
    with getattr(within, "page", within).expect_download() as event:
        within.get_by_role("button", name=name).click()
    return event.value.path()


@pytest.mark.parametrize("name", PATHS)
def test_each_page_is_a_good_first_link_on_a_fresh_server_and_a_phone(browser, tmp_path, name):
    with serving(tmp_path) as fresh, visiting(browser, fresh, PATHS[name], **PHONE) as page:
        expect(page).to_have_title(f"{name} · VCCA Explorer")
        expect(page.locator("[data-testid=stImage] img:visible, table, li").first).to_be_visible()
        expect(page.get_by_text("Deploy")).to_have_count(0)
        assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_the_chosen_model_follows_from_page_to_page(browser, server):
    with visiting(browser, server) as page:
        page.get_by_role("radio", name="VCCA-private").click()
        expect(page.get_by_text("is the paper's VCCA-private")).to_be_visible()
        page.get_by_role("link", name="Traversals").click()
        expect(page).to_have_url(re.compile(r"/traversals\?run=vcca-private"))
        page.get_by_role("button", name="More").click()
        page.get_by_text("vcca-private-no-dropout").click()
        expect(page.get_by_text("has no weights")).to_be_visible()


def test_an_upload_is_read_varied_and_downloaded_and_seen_by_nobody_else(browser, server):
    with visiting(browser, server, "your_digit?source=Upload") as page:
        upload(page, saved(photo(mnist("test")[0][4], grain=3), "JPEG"))
        expect(page.get_by_test_id("stMetricValue")).to_have_text("4")
        settle(page)
        assert (
            Image.open(download(page.get_by_test_id("stDownloadButton"), "Download picture")).width
            > 500
        )
        with visiting(browser, server, "your_digit?source=Upload") as other:
            expect(other.get_by_text("A sample, as the model saw it")).to_be_visible()
        upload(page, b"not a picture")
        expect(page.get_by_text("This is not an image")).to_be_visible()
        upload(page, saved(Image.new("RGB", (200, 200), "white")))
        expect(page.get_by_text("No ink was found")).to_be_visible()


def test_a_finger_draws_without_scrolling_the_page(browser, server):
    with visiting(browser, server, "your_digit", **PHONE) as page:
        pad = page.get_by_label("Draw a digit here")
        box, screen = pad.bounding_box(), page.context.new_cdp_session(page)
        seven = [(0.45 + i / 40, 0.85 - i / 16) for i in range(11)]
        seven += [(0.7 - i / 22, 0.225) for i in range(1, 11)]  # upwards first, as a scroll would
        for index, (x, y) in enumerate(seven):
            point = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
            kind = "touchMove" if index else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(page.get_by_test_id("stMetricValue")).to_have_text("7")
        assert pad.bounding_box() == box


def test_the_maps_are_linked_without_the_server_and_a_click_chooses_a_point(browser, server):
    with visiting(browser, server, "maps") as page:
        sent = []
        screen = page.context.new_cdp_session(page)
        screen.send("Network.enable")
        screen.on("Network.webSocketFrameSent", sent.append)
        points, marks = (page.locator("[data-name=z] canvas").nth(i) for i in (0, 1))
        box, report = page.locator("[data-name=h_x] .plot").bounding_box(), page.locator("p.status")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

        def pixels(canvas):
            return canvas.evaluate("canvas => canvas.toDataURL()")

        before = pixels(points), pixels(marks)
        page.mouse.move(x, y)
        expect(report).to_contain_text("Test digit")
        hovered = re.search(r"\d+", report.inner_text())[0]
        assert pixels(marks) != before[1]
        page.mouse.down()
        for dx, dy in ((90, 0), (90, 90), (0, 90)):
            page.mouse.move(x + dx, y + dy, steps=3)
        page.mouse.up()
        expect(report).to_contain_text("digits in the lasso")
        assert pixels(points) != before[0]
        assert not sent

        page.mouse.click(x, y)
        expect(page.get_by_role("heading", name=f"Test digit {hovered}")).to_be_visible()
        expect(page).to_have_url(re.compile(f"point={hovered}"))
        expect(page.get_by_role("button", name="Clear lasso")).to_be_visible()
        settle(page)
        assert pd.read_csv(download(page, "Download latents")).shape == (10_000, 16)
        assert list(pd.read_csv(download(page, "Download map")))[-1] == "map_h_x_2"
        assert Image.open(download(page, "Download picture")).width > 1000


def test_training_survives_a_refresh_stops_resumes_and_can_be_explored(browser, server):
    run = Run(server.log.parent / "runs" / "quick-1")
    with visiting(browser, server, "training") as page:
        try:
            page.get_by_label("Epochs").fill("1")
            page.get_by_label("Epochs").press("Enter")
            page.get_by_role("button", name="Start training").click()
            expect(page.get_by_text("Training: epoch")).to_be_visible()
            page.reload()
            expect(page.get_by_alt_text("Ten digits")).to_be_visible()
            page.get_by_role("button", name="Stop").click()
            expect(page.get_by_text("Stopped. The run is saved")).to_be_visible()
            assert status(run).state == "stopped"
            page.get_by_role("button", name="Resume").click()
            expect(page.get_by_text("misreads")).to_be_visible(timeout=240_000)
        finally:
            request_stop(run)
        expect(page.locator(".legendtext", has_text="no-dropout").first).to_be_visible()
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


def test_two_uploaded_tables_are_understood_fitted_mapped_and_exported(browser, server):
    with visiting(browser, server, "your_data?source=Upload") as page:
        for place, name in enumerate(("mor", "zer")):
            header, *rows = example(name).content.splitlines()
            content = b"\n".join([header, *rows[::20]])
            file = {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": content}
            page.locator("input[type=file]").nth(place).set_input_files(file)
            expect(page.get_by_text(f"{name}.csv").first).to_be_visible()
            settle(page)
        expect(page.get_by_text("100 rows pair by the column 'id'")).to_be_visible()
        page.get_by_role("button", name="Fit").click()
        expect(page.get_by_text("What explains each column")).to_be_visible()
        expect(page.locator("[data-name=h_x] canvas").first).to_be_visible()
        latents = pd.read_csv(download(page, "Download latents"), dtype=str)
        assert latents.id[:2].tolist() == ["0001", "0021"]


def test_in_a_classroom_the_secret_link_makes_a_host_and_leaves_the_address_bar(browser, tmp_path):
    with serving(tmp_path, "--classroom") as room:
        secret = re.search(r"host=(\S+)", room.log.read_text("utf-8"))[1]
        with visiting(browser, room, f"?host={secret}") as host:
            expect(host).not_to_have_url(re.compile("host="))
            settle(host)
            host.get_by_role("button", name="Invite").click()
            expect(host.get_by_alt_text("QR code")).to_be_visible()
            history = host.context.new_cdp_session(host).send("Page.getNavigationHistory")
            assert not any(secret in entry["url"] for entry in history["entries"])
            host.goto(f"{room.url}/training")
            expect(host.get_by_role("button", name="Start training")).to_be_visible()
        with visiting(browser, room, "training") as visitor:
            expect(visitor.get_by_text("You can watch")).to_be_visible()
            expect(visitor.get_by_role("button", name="Start training")).to_have_count(0)
            assert secret not in str(visitor.context.cookies())
