"""All text on all pages stands out from what lies under it, by the measure of WCAG 2."""

from pathlib import Path

from browsing import PATHS, settle, visiting
from playwright.sync_api import expect

FAINT = Path(__file__).with_name("faint_text.js").read_text("utf-8")
STATES = [
    *PATHS.values(),
    "?step=2+The+model&off=h_x",
    "?step=4+Private&run=vcca",
    "?step=6+Your+own",
    "from_cca?step=2+Covariance",
    "your_digit?source=Upload",
    "your_data?source=Upload",
]


def test_faint_text_is_found(browser):
    with browser.new_page() as page:
        page.set_content(
            '<p style="color: #767676">just enough</p><p style="color: #777">grey</p>'
            '<p style="opacity: 0.4">faded</p><p hidden style="color: white">hidden</p>'
            '<div style="background: #000c"><p>on dark</p></div>'
        )
        assert [text for text, *_ in page.evaluate(FAINT)] == ["grey", "faded", "on dark"]


def test_text_has_a_contrast_of_4_5_in_both_themes(browser, server):
    faint = {}
    with visiting(browser, server) as page:
        for path in STATES:
            page.goto(f"{server.url}/{path}")
            settle(page)
            expect(page.get_by_test_id("stHeader")).to_be_hidden()  # so style.css has arrived
            expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
            for theme in ("dark", "light"):
                page.emulate_media(color_scheme=theme)
                expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
                settle(page)
                for text, *measured in page.evaluate(FAINT):
                    faint[theme, *measured] = (path, text)
    assert not faint, "\n".join(map(str, faint.items()))
