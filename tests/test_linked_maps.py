"""The maps, as they behave in the browser."""

import re

import pandas as pd
from browsing import download, settle, visiting
from PIL import Image
from playwright.sync_api import expect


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
