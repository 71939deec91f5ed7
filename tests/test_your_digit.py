"""The Your digit page."""

from browsing import PHONE, download, settle, upload, visiting
from photos import photo, saved
from PIL import Image
from playwright.sync_api import expect

from vcca_core.datasets.noisy_mnist import mnist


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
