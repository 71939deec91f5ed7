"""Visiting the real server in a real browser."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import find_chromium, serving

from pages.shell.navigation import PAGES, url_path

PATHS = {name: url_path(name) for name in PAGES}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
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


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture(scope="module")
def server(shared_server):
    """Starting one is slow, so all files use the same. Each finds it without runs."""
    earlier = len(shared_server.log.read_bytes())
    yield shared_server
    shutil.rmtree(shared_server.log.parent / "runs", ignore_errors=True)
    assert b"Traceback" not in shared_server.log.read_bytes()[earlier:]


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


def follow(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.locator("[aria-current=page]")).to_have_text(name)
    settle(page)


def chosen(page, name):
    expect(page.get_by_role("radio", name=name, exact=True)).to_be_checked()
    settle(page)


def choose(page, name):
    """Until the URL has changed, the server has not heard of the click."""
    before = page.url
    page.get_by_role("radio", name=name, exact=True).click()
    expect(page).not_to_have_url(before)
    chosen(page, name)


def upload(page, content):
    page.locator("input[type=file]").set_input_files(
        {"name": "digit.jpg", "mimeType": "image/jpeg", "buffer": content}
    )


def corners(element, points):
    """Points given as shares of an element's box, in the page's pixels."""
    box = element.bounding_box()
    return [
        {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in points
    ]


def drag(element, points):
    first, *rest = corners(element, points)
    element.page.mouse.move(**first)
    element.page.mouse.down()
    for point in rest:
        element.page.mouse.move(**point, steps=8)
    element.page.mouse.up()


def swipe(element, points):
    """With one finger, in Chromium."""
    screen = element.page.context.new_cdp_session(element.page)
    for index, point in enumerate(corners(element, points)):
        kind = "touchMove" if index else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def download(within, name):
    with getattr(within, "page", within).expect_download() as event:
        within.get_by_role("button", name=name).click()
    return event.value.path()
