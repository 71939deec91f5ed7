"""The tour on the start page, and the lesson on CCA."""

import re
from itertools import product

import numpy as np
import pytest
from browsing import LAPTOP, choose, chosen, settle, visiting
from playwright.sync_api import expect
from scripts import html, labels, pictures, sound, visit

from pages.charts import diagram
from vcca_core.datasets.noisy_mnist import noisy_mnist
from vcca_core.estimators.lesson import teach


def press(page, label):
    return sound(page.button[labels(page).index(label)].click().run())


@pytest.mark.parametrize(
    ("path", "count", "onward", "title"),
    [("", 6, "Maps of z", "Latent maps"), ("from_cca", 4, "All these methods", "Compare")],
)
def test_next_is_in_view_at_each_step_and_leads_to_an_ending(
    browser, server, path, count, onward, title
):
    with visiting(browser, server, path, **LAPTOP) as page:
        for number in range(2, count + 1):
            following = page.get_by_role("button", name="Next:")
            expect(following).to_be_in_viewport(ratio=1)
            following.click()
            expect(page.get_by_role("radio", name=re.compile(f"^{number} "))).to_be_checked()
            settle(page)
        expect(following).to_have_count(0)
        expect(page.get_by_role("link", name=onward)).to_be_in_viewport(ratio=1)
        page.get_by_role("link", name=onward).click()
        expect(page.locator("h1")).to_have_text(title)


def test_back_undoes_one_choice_and_a_reload_shows_the_same(browser, server):
    with visiting(browser, server) as page:
        for name in ("2 The model", "h_x", "3 Shared"):
            choose(page, name)
        page.go_back()
        chosen(page, "2 The model")
        chosen(page, "h_x")

        choose(page, "VCCA")
        chosen(page, "none")
        choose(page, "VCCA-cross")
        chosen(page, "h_x")
        picture = page.get_by_alt_text("View 1 gives z")
        before = picture.get_attribute("src")
        page.reload()
        expect(picture).to_have_attribute("src", before)

        for name in ("VCCA", "VCCA-cross", "none", "1 Two views"):
            page.go_back()
            chosen(page, name)
        assert page.url == f"{server.url}/"


def test_a_slider_follows_the_url_and_the_url_the_slider():
    page = visit("app.py", step="4 Private")
    usual = pictures(page)
    sound(page.select_slider("angle").set_value(-15).run())
    assert usual != pictures(page) == pictures(visit("app.py", **page.query_params))
    assert pictures(visit("app.py", step="4 Private", angle="900")) == usual


def test_a_step_that_the_model_cannot_show_still_has_next():
    page = visit("app.py", run="vcca", step="4 Private")
    assert page.info
    assert press(page, "Next: the swap").segmented_control("step").value == "5 The swap"


def test_another_pair_comes_to_every_digit(monkeypatch):
    shown = []
    monkeypatch.setattr(diagram, "diagram", lambda view, images, *_: shown.append(images["x"]))
    page = visit("app.py", step="2 The model")
    for _ in range(9):
        press(page, "Another pair")
    digits = noisy_mnist("test")
    assert {digits.labels[(digits.x == x).all(1)][0] for x in shown} == set(range(10))


@pytest.mark.parametrize(("signal", "noise", "bend"), list(product((0, 2), (0.25, 2), (0, 1))))
def test_ccas_axes_have_variance_one_and_correlate_only_in_pairs(signal, noise, bend):
    lesson = teach(signal, noise, bend)
    pairs = np.diag([lesson.correlation("CCA"), lesson.after[1, 3]])
    promised = np.block([[np.eye(2), pairs], [pairs, np.eye(2)]])
    np.testing.assert_allclose(lesson.after, promised, atol=0.004)


def test_the_lesson_shows_one_correlation_in_both_steps():
    first = " ".join(text.value for text in visit("pages/from_cca.py").markdown)
    correlation = re.search(r"\*\*CCA\*\*: correlation ([\d.]+)", first)[1]
    cells = re.findall(r">([-\d.]+)</td>", html(visit("pages/from_cca.py", step="2 Covariance")))
    assert cells[16:20] == ["1.00", "0.00", correlation, "0.00"]
