"""The main jobs in Firefox."""

import shutil

import pytest
from browsing import PATHS
from firefox import launched
from photos import photo

from vcca_core.datasets.noisy_mnist import mnist

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
VERDICT = "[data-testid=stMetricValue]"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not PROGRAM, reason="no Firefox on PATH")]


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with launched(PROGRAM, tmp_path_factory.mktemp("profile")) as opened:
        yield opened
        assert not opened.errors


def test_the_tour_goes_forth_and_back_and_each_page_opens(tab, server):
    tab.open(server.url)
    tab.press("button", "Next: the model")
    tab.find("img[alt^='View 1 gives z']")
    tab.settle()
    tab.press("button", "Next: shared")
    tab.find("p", "Ten images of one digit")
    tab.evaluate("history.back()")
    tab.find("img[alt^='View 1 gives z']")
    for name in list(PATHS)[1:]:
        tab.press("nav a", name)
        tab.find("[aria-current=page]", name)
        tab.settle()
        tab.find("img, table, li")
        assert tab.evaluate("document.querySelector('[data-testid=stException]')")["type"] == "null"


def test_a_digit_is_drawn_and_uploaded(tab, server, tmp_path):
    tab.open(f"{server.url}/your_digit")
    tab.press("canvas[aria-label]", path=[(-90, -90), (80, -90), (-25, 110)])
    tab.find(VERDICT, "7")
    tab.press("[role=radio]", "Upload")
    photo(mnist("test")[0][4]).save(tmp_path / "four.jpg")
    tab.upload(tmp_path / "four.jpg")
    tab.find(VERDICT, "4")


def test_the_maps_take_a_lasso_and_a_click(tab, server):
    tab.open(f"{server.url}/maps")
    tab.press("[data-name=h_x] .plot", path=[(-50, -50), (50, -50), (50, 50), (-50, 50)])
    tab.find("p.status", "digits in the lasso")
    tab.press("[data-name=h_x] .plot")
    tab.find("[role=tooltip]", "digit:")
    number = tab.evaluate(
        "new Promise(done => setInterval(() => {"
        "const point = new URLSearchParams(location.search).get('point')\n"
        "if (point) done(point) }, 100))"
    )["value"]
    tab.find("h3", f"Test digit {number}")


def test_two_tables_are_fitted_and_reported_on(tab, server):
    tab.open(f"{server.url}/your_data")
    tab.find("button[kind=primary]", "Fit")
    tab.evaluate("document.querySelector('button[kind=primary]').scrollIntoView()")
    tab.press("button[kind=primary]", "Fit")
    tab.find("button", "Download the report", patience=400)
