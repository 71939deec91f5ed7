"""The Your digit page."""

import pytest
from browsing import PHONE, download, drag, settle, swipe, upload, visiting
from photos import photo, saved
from PIL import Image
from playwright.sync_api import expect
from servers import find_chromium

from vcca_core.datasets.noisy_mnist import mnist

INK = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
    .data.reduce((sum, value, index) => sum + (index % 4 == 3 && value > 127), 0)"""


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
        upload(page, saved(Image.new("1", (7000, 7000))))
        expect(page.get_by_text("PNG file is 40 megapixels")).to_be_visible()
        upload(page, b"not a picture")
        expect(page.get_by_text("This is not an image")).to_be_visible()
        upload(page, saved(Image.new("RGB", (200, 200), "white")))
        expect(page.get_by_text("No ink was found")).to_be_visible()


@pytest.mark.parametrize("path", ["your_digit", "?step=6+Your+own"])
@pytest.mark.slow
def test_a_finger_draws_without_scrolling_and_the_verdict_is_in_view(browser, server, path):
    with visiting(browser, server, path, **PHONE) as page:
        pad = page.get_by_label("Draw a digit here")
        box = pad.bounding_box()
        seven = [(0.45 + i / 40, 0.85 - i / 16) for i in range(11)]
        seven += [(0.7 - i / 22, 0.225) for i in range(1, 11)]  # upwards first, as a scroll would
        swipe(pad, seven)
        expect(page.get_by_test_id("stMetricValue")).to_have_text("7")
        assert pad.bounding_box() == box
        expect(page.get_by_test_id("stMetricValue")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_file_over_the_limit_gets_the_message_alone(browser, server, tmp_path):
    (tmp_path / "large.jpg").write_bytes(bytes(53_000_000))
    with visiting(browser, server, "your_digit?source=Upload") as page:
        verdict = page.get_by_test_id("stMetricValue")
        for _ in ("after the sample", "after a photo"):
            page.locator("input[type=file]").set_input_files(tmp_path / "large.jpg")
            expect(page.get_by_role("alert").filter(has_text="50")).to_be_in_viewport(ratio=1)
            assert page.get_by_role("alert").bounding_box()["width"] > 100
            expect(verdict).to_be_hidden()
            expect(page.locator("[data-testid=stImage]:visible, canvas:visible")).to_have_count(0)
            upload(page, saved(photo(mnist("test")[0][4]), "JPEG"))
            expect(verdict).to_be_visible()
            expect(verdict).to_have_text("4")


@pytest.mark.slow
def test_the_pad_reads_to_its_edge_ignores_a_right_click_and_keeps_its_drawing(browser, server):
    with visiting(browser, server, "your_digit") as page:
        pad, verdict = page.get_by_label("Draw a digit here"), page.get_by_test_id("stMetricValue")
        pad.click(button="right")
        assert pad.evaluate(INK) == 0

        drag(pad, [(0.2, 0.01), (0.8, 0.0), (0.4, 0.9)])
        expect(verdict).to_have_text("7")
        ink = pad.evaluate(INK)

        for role, away, back in (("radio", "Upload", "Draw"), ("link", "Compare", "Your digit")):
            page.get_by_role(role, name=away).click()
            expect(pad).to_have_count(0)
            settle(page)
            page.get_by_role(role, name=back).click()
            expect(verdict).to_have_text("7")
            page.wait_for_function(f"pad => ({INK})(pad) == {ink}", arg=pad.element_handle())

        page.get_by_role("button", name="Clear").click()
        expect(page.get_by_text("A sample, as the model saw it")).to_be_visible()
        assert pad.evaluate(INK) == 0


@pytest.mark.slow
def test_on_localhost_the_live_camera_takes_a_digit(browser, server, tmp_path):
    scene = photo(mnist("test")[0][4], (640, 480), 300, (170, 90), grain=3)
    (tmp_path / "camera.mjpeg").write_bytes(3 * saved(scene, "JPEG"))
    fake = ["ui-for-media-stream", "device-for-media-stream"]
    flags = [f"--use-fake-{name}" for name in fake]
    flags.append(f"--use-file-for-fake-video-capture={tmp_path / 'camera.mjpeg'}")
    with (
        browser.browser_type.launch(executable_path=find_chromium(), args=flags) as with_camera,
        visiting(with_camera, server, "your_digit?source=Camera") as page,
    ):
        page.wait_for_function("document.querySelector('video')?.currentTime > 0.5")
        page.get_by_role("button", name="Take Photo").click()
        expect(page.get_by_test_id("stMetricValue")).to_have_text("4")
