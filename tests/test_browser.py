"""Every page of the real server in real Chromium, on a laptop and on a phone."""

import re
from pathlib import Path

import pytest
from browsing import LAPTOP, PATHS, PHONE, choose, follow, visiting
from playwright.sync_api import expect
from servers import serving

FAINT = Path(__file__).with_name("faint_text.js").read_text("utf-8")
PICTURE, MAP = "[data-testid=stImage] img:visible", "[data-name] .plot"
ROW_OF_CLOUDS = "img[alt^='A cloud']"
OVERLAP = """all => all.map(one => one.getBoundingClientRect()).some((a, i, boxes) => boxes
    .slice(0, i).some(b => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1))"""

# A page, what to choose on it, its main pictures, and how many of them must be seen whole.
STATES = [
    ("Start", [], PICTURE, 2),
    ("Start", ["2 The model", "h_x"], PICTURE, 1),
    ("Start", ["VCCA-private", "4 Private"], PICTURE, 2),
    ("Start", ["VCCA-cross", "6 Your own"], PICTURE, 2),
    ("Lab", [], PICTURE, 1),
    ("Latent maps", [], MAP, 2),
    ("Reconstructions", [], PICTURE, 3),
    ("Traversals", [], PICTURE, 1),
    ("Traversals", ["Dimensions"], PICTURE, 4),
    ("Traversals", ["Rotation"], PICTURE, 2),
    ("Traversals", ["Interpolation"], PICTURE, 5),
    ("Traversals", ["Arithmetic"], PICTURE, 4),
    ("Live SVM", [], "img[alt^=Accuracy], img[alt^='The confusion']", 2),
    ("Your digit", ["Upload"], PICTURE, 2),
    ("Your voice", ["Sample"], PICTURE, 3),
    ("Training", [], PICTURE, 1),
    ("Compare", [], "tr", 8),
    ("Compare", ["Maps"], ROW_OF_CLOUDS, 4),
    ("Compare", ["Penalty"], ROW_OF_CLOUDS, 3),
    ("From CCA to VCCA", [], ROW_OF_CLOUDS, 4),
    ("From CCA to VCCA", ["2 Covariance"], "table", 2),
    ("Your data", ["Upload"], "[data-testid=stFileUploader]", 2),
    ("Runs", [], "tr", 2),
]


def walk(page, states):
    """Links and clicks are many times quicker than loading each state afresh."""
    here = "Start"
    for name, choices, *rest in states:
        if name != here:
            follow(page, here := name)
        for option in choices:
            choose(page, option)
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
        yield (name, *choices), *rest


def test_faint_text_is_found(browser):
    with browser.new_page() as page:
        page.set_content(
            '<p style="color: #767676">just enough</p><p style="color: #777">grey</p>'
            '<p style="opacity: 0.4">faded</p><p hidden style="color: white">hidden</p>'
            '<div style="background: #000c"><p>on dark</p></div>'
        )
        assert [text for text, *_ in page.evaluate(FAINT)] == ["grey", "faded", "on dark"]


@pytest.mark.slow
def test_on_a_laptop_main_pictures_are_whole_and_text_has_a_contrast_of_4_5(browser, server):
    assert {name for name, *_ in STATES} == PATHS.keys()
    faint, cut, themes = {}, {}, ["light", "dark"]
    with visiting(browser, server, **LAPTOP) as page:
        for state, selector, count in walk(page, STATES):
            expect(page.locator(selector).nth(count - 1)).to_be_visible()
            bottoms = page.locator(selector).evaluate_all(
                "all => all.map(one => one.getBoundingClientRect().bottom)"
            )
            if (lowest := max(bottoms[:count])) > LAPTOP["viewport"]["height"]:
                cut[state] = lowest
            assert not page.locator(PICTURE).evaluate_all(OVERLAP), state
            for theme in themes:
                page.emulate_media(color_scheme=theme)
                expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
                for text, *measured in page.evaluate(FAINT):
                    faint[theme, *measured] = (state, text)
            themes.reverse()  # which saves a change of theme
    assert not cut
    assert not faint, "\n".join(map(str, faint.items()))


@pytest.mark.slow
def test_a_deep_link_opens_on_a_fresh_server_and_each_page_fits_a_phone(browser, tmp_path):
    with serving(tmp_path) as fresh, visiting(browser, fresh, "runs", **PHONE) as page:
        expect(page).to_have_title("Runs · VCCA Explorer")
        for name in PATHS:
            follow(page, name)
            expect(page.locator(f"{PICTURE}, table, li").first).to_be_visible()
            expect(page.get_by_text("Deploy")).to_have_count(0)
            assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert "Traceback" not in fresh.log.read_text()


@pytest.mark.slow
def test_the_chosen_model_follows_from_page_to_page_and_through_back_and_reload(browser, server):
    with visiting(browser, server) as page:
        choose(page, "VCCA-private")
        follow(page, "Latent maps")
        expect(page).to_have_url(re.compile(r"/maps\?run=vcca-private"))
        page.get_by_role("button", name="More").click()
        page.get_by_text("vcca-private-orthogonal").click()
        expect(page.get_by_role("radio", name="vcca-private-orthogonal")).to_be_checked()
        follow(page, "Traversals")
        expect(page.get_by_text("and no weights")).to_be_visible()
        page.go_back()
        expect(page.locator("h1")).to_have_text("Latent maps")
        page.go_back()
        expect(page.get_by_role("radio", name="VCCA-private", exact=True)).to_be_checked()
        page.reload()
        expect(page.get_by_text("is the paper's VCCA-private")).to_be_visible()
