"""The tour on the start page, and the lesson on CCA."""

import re
from itertools import product

import numpy as np
import pytest
from browsing import LAPTOP, choose, chosen, settle, visiting
from playwright.sync_api import expect
from scripts import html, labels, pictures, sound, visit

from pages.charts import diagram
from pages.shell import cache
from vcca_core.datasets.noisy_mnist import noisy_mnist
from vcca_core.estimators.lesson import teach


def press(page, label):
    return sound(page.button[labels(page).index(label)].click().run())


@pytest.mark.parametrize(
    ("path", "count", "onward", "title"),
    [("", 6, "Maps of z", "Latent maps"), ("from_cca", 4, "All these methods", "Compare")],
)
@pytest.mark.slow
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


@pytest.mark.slow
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
    (gallery,) = visit("pages/from_cca.py").get("image")
    first = " ".join(picture.caption for picture in gallery.proto.imgs)
    correlation = re.search(r"\*\*CCA\*\*: correlation ([\d.]+)", first)[1]
    cells = re.findall(r">([-\d.]+)</td>", html(visit("pages/from_cca.py", step="2 Covariance")))
    assert cells[16:20] == ["1.00", "0.00", correlation, "0.00"]


CLEAN = {
    "digit_from_z": 0.99,
    "digit_from_h_x": 0.13,
    "digit_from_h_y": 0.14,
    "rotation_from_z": -0.01,
    "rotation_from_h_x": 0.8,
}


@pytest.mark.parametrize(
    ("changed", "query", "usual", "instead"),
    [
        ({"digit_from_h_y": 0.74}, {"step": "2 The model", "off": "z"}, "loses its digit", "h_y."),
        ({"rotation_from_z": 0.4}, {"step": "2 The model", "off": "h_x"}, "loses its", "leaked"),
        ({"rotation_from_z": 0.4}, {"step": "3 Shared"}, "next to none", "explains 40% from z"),
        ({"digit_from_h_x": 0.38}, {"step": "4 Private"}, "Look at how", "digit in 38% of cases"),
        ({"rotation_from_z": 0.4}, {"step": "4 Private"}, "Look at how", "z explains 40% of"),
        ({"digit_from_z": 0.6}, {"step": "5 The swap"}, "Look at how", "digit in only 60%"),
        ({"rotation_from_h_x": 0.05}, {"step": "5 The swap"}, "Look at how", "explains only 5%"),
        ({"digit_from_h_x": 0.38}, {"step": "6 Your own"}, "handwriting.\n", "other digits"),
    ],
)
def test_the_tour_claims_only_what_the_run_has_measured(
    changed, query, usual, instead, monkeypatch
):
    for scores, said, unsaid in ((CLEAN, usual, instead), (CLEAN | changed, instead, usual)):
        monkeypatch.setattr(cache, "scores", lambda run, scores=scores: scores)
        words = "".join(f"{text.value}\n" for text in visit("app.py", **query).markdown)
        words = words.partition("\n")[2] if query["step"] == "2 The model" else words
        assert (said in words, unsaid in words) == (True, False)


@pytest.mark.parametrize(
    ("script", "query"),
    [
        *(("app.py", {"step": step}) for step in ("2 The model", "3 Shared", "6 Your own")),
        *((f"pages/{name}.py", {}) for name in ("maps", "reconstructions", "your_digit")),
        *(("pages/traversals.py", {"walk": walk}) for walk in ("Interpolation", "Arithmetic")),
    ],
)
def test_a_model_without_private_variables_is_never_said_to_have_them(script, query):
    page = visit(script, run="vcca", **query)
    assert not any("h_x" in text.value or "h_y" in text.value for text in page.markdown)


@pytest.mark.slow
def test_the_objective_is_typeset_once_opened_and_stays_open(browser, server):
    with visiting(browser, server, "?step=2+The+model") as page:
        formula = page.locator(".katex-html")
        expect(formula).to_have_count(0)
        page.get_by_text("The paper's objective (equation 10)").click()
        expect(formula).to_contain_text("KL")
        expect(page.get_by_text("This model learnt by another loss")).to_be_visible()
        choose(page, "h_x")
        expect(formula).to_be_visible()
