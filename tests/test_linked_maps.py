"""The maps, as they behave in the browser."""

import base64
import io
import re

import numpy as np
import pandas as pd
import pytest
from browsing import PHONE, download, settle, swipe, visiting
from PIL import Image, ImageColor
from playwright.sync_api import expect

from vcca_core.paths import app_folder
from vcca_core.reports.colours import CLASS_COLOURS, SHADES
from vcca_core.reports.pictures import data_url
from vcca_core.runs.catalog import DEFAULT_RUN, find_run

COLOURS = np.array([ImageColor.getrgb(colour) for colour in CLASS_COLOURS])


def packed(values, dtype):
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()


def scattered(count, **changes):
    """Point i has the colour i % 10, and a random place in each map."""
    random = np.random.default_rng(0)
    maps = [
        {"name": name, "title": name, "xy": packed(random.integers(2**16, size=2 * count), "<u2")}
        for name in ("z", "h_x")
    ]
    colours = {"palette": CLASS_COLOURS, "legend": list("abcdefghij"), "onTop": None}
    points = {"shades": packed(np.arange(count) % 10, "u1"), "noun": "row", "facts": []}
    return {"maps": maps, "chosen": None, "atlas": None, **colours, **points, **changes}


@pytest.fixture
def page(browser):
    """The script alone, with no server. `show(data)` does what Streamlit would."""
    html, css, script = (
        (app_folder() / f"pages/components/browser/linked_maps.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.set_content(
            f'<style>{css}</style>{html}<div class="st-key-unseen_atlas" hidden><img></div>'
        )
        page.add_script_tag(content=script.replace("export default", "const mount ="))
        page.evaluate("() => { window.show = data => mount({ parentElement: document, data }) }")
        yield page
        assert not faults


def show(page, data):
    page.evaluate("data => show(data)", data)


def drawn(page, name):
    url = page.locator(f"[data-name={name}] canvas").first.evaluate("c => c.toDataURL()")
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def picked(page, pixels):
    """The number that the tip gives when the pointer is on each (row, column) of z's map."""
    return np.array(
        page.locator("[data-name=z] canvas").last.evaluate(
            """(canvas, pixels) => pixels.map(([row, column]) => {
                canvas.onpointermove({ offsetX: column + 0.5, offsetY: row + 0.5 })
                return Number(document.querySelector(".tip b").textContent.split(" ")[1])
            })""",
            pixels.tolist(),
        )
    )


def test_the_pointer_picks_the_dot_on_top(page):
    crowd = np.random.default_rng(1).normal(32768, 1200, 600)
    data = scattered(300, palette=[f"#{i:02x}{255 - i:02x}80" for i in range(150)])
    data |= {"legend": ["low", "high"], "shades": packed(np.arange(300) * 37 % 150, "u1")}
    data["maps"][0]["xy"] = packed(crowd, "<u2")
    show(page, data)
    picture = drawn(page, "z").astype(int)
    around = np.lib.stride_tricks.sliding_window_view(picture, (3, 3), (0, 1))
    plain = (np.ptp(around, axis=(3, 4)).sum(2) == 0) & (picture[1:-1, 1:-1, 3] == 255)
    pixels = np.argwhere(plain) + 1
    assert len(pixels) > 200
    assert (picked(page, pixels) * 37 % 150 == picture[*pixels.T, 0]).all()


def test_the_pointer_picks_the_tile_that_is_seen_and_a_new_atlas_is_taken_up(page):
    """Each tile is of a plain colour that spells its number, and is wider than it is high."""
    number = np.arange(2000).reshape(40, 50).repeat(6, 0).repeat(8, 1)
    atlas = {"perRow": 50, "width": 8, "height": 6, "tinted": False}
    show(page, scattered(2000, images=True, atlas=atlas))
    for blue in (7, 9):
        sheet = np.dstack([number % 256, number // 256, 0 * number + blue]).astype(np.uint8)
        page.locator("img").evaluate("(i, url) => i.src = url", data_url(Image.fromarray(sheet)))
        page.wait_for_function(
            "blue => document.querySelector('canvas').getContext('2d')"
            ".getImageData(108, 108, 1, 1).data[2] === blue",
            arg=blue,
        )
    picture = drawn(page, "z").astype(int)
    centres = 24 * np.argwhere(picture[12::24, 12::24, 3]) + 12
    seen = picture[*centres.T, 0] + 256 * picture[*centres.T, 1]
    assert len(seen) > 300
    for offset in (0, -10, 9):
        assert (picked(page, centres + offset) == seen).all()
    assert (picture[*(centres - 11).T, :3] == COLOURS[seen % 10]).all()  # the frame


def test_lassoed_dots_stand_out_in_both_maps(page):
    show(page, scattered(10_000))
    box = page.locator("[data-name=h_x] .plot").bounding_box()
    x, y = box["x"] + 200, box["y"] + 200
    page.mouse.move(x, y)
    page.mouse.down()
    for dx, dy in ((48, 0), (48, 48), (0, 48)):
        page.mouse.move(x + dx, y + dy)
    page.mouse.up()
    count = int(page.locator("p.status").inner_text().split()[0])
    assert 70 < count < 140
    assert (drawn(page, "z")[..., 3] == 255).sum() > 60 * count
    assert (drawn(page, "h_x")[200:248, 200:248, 3] == 255).mean() > 0.9
    assert drawn(page, "h_x")[:150, :, 3].mean() < 30


@pytest.mark.parametrize("corner", [(0, 0), (65535, 0), (65535, 65535)])
def test_forty_rows_are_small_dots_and_are_named_as_text_beside_the_pointer(page, corner):
    facts = [
        {"name": "<i>diet", "codes": packed([1] * 40, "<u2"), "names": ["fish", "<b>sun"]},
        {"name": "mass", "values": packed([12345.6] * 40, "<f4"), "unit": " g"},
        {"name": "age", "values": packed([np.nan] * 40, "<f4"), "unit": ""},
    ]
    data = scattered(40, names=[f"<img src=x> {i}" for i in range(40)], facts=facts)
    data["maps"][1]["xy"] = packed([*corner, *[30000] * 78], "<u2")
    show(page, data)
    assert 20 < (drawn(page, "z")[..., 3] > 127).sum() / 40 < 80
    page.set_viewport_size({"width": 1280, "height": 305})  # the fold is at the maps' lower edge
    box = page.locator("[data-name=h_x] .plot").bounding_box()
    x = box["x"] + (box["width"] - 15 if corner[0] else 15)
    y = box["y"] + (15 if corner[1] else box["height"] - 15)
    page.wait_for_function("document.querySelector('canvas').height === 280")
    page.mouse.move(x, y)
    tip = page.get_by_role("tooltip")
    lines = ["<img src=x> 0", "<i>diet: <b>sun", "mass: 12,346 g", "age: missing"]
    assert tip.inner_text().splitlines() == lines
    expect(tip).to_be_in_viewport(ratio=1)
    found = tip.bounding_box()
    assert found["x"] - 30 < x < found["x"] + found["width"] + 30
    assert found["y"] - 30 < y < found["y"] + found["height"] + 30


@pytest.mark.parametrize(
    ("palette", "legend"),
    [(CLASS_COLOURS, [f"a class with a long name, {i}" for i in range(10)]), (SHADES, ["0", "9"])],
)
def test_the_downloaded_picture_has_its_legend(page, palette, legend):
    show(page, scattered(40, palette=palette, legend=legend))
    picture = np.array(Image.open(download(page, "Download picture")).convert("RGB"))
    below = set(map(tuple, picture[len(drawn(page, "z")) + 32 :].reshape(-1, 3).tolist()))
    assert below >= {ImageColor.getrgb(colour) for colour in (*palette[::9], "#111", "#fff")}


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
        tip = page.get_by_role("tooltip")
        expect(tip).to_have_text(re.compile(r"test digit \d+digit: \d\s+rotation: -?\d+°"))
        hovered = re.search(r"\d+", tip.inner_text())[0]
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
        sizes = find_run(DEFAULT_RUN).model().sizes
        assert pd.read_csv(download(page, "Download latents")).shape == (
            10_000,
            3 + sizes["z"] + sizes["h_x"],
        )
        assert list(pd.read_csv(download(page, "Download map")))[-1] == "map_h_x_2"
        assert Image.open(download(page, "Download picture")).width > 1000


@pytest.mark.slow
def test_a_finger_scrolls_the_page_until_lasso_is_pressed_and_a_tap_chooses(browser, server):
    loop = [(0.5 + 0.3 * np.cos(turn), 0.5 - 0.3 * np.sin(turn)) for turn in np.linspace(0, 6, 16)]
    with visiting(browser, server, "maps", **PHONE) as page:
        plot, report = page.locator("[data-name=z] .plot"), page.locator("p.status")
        plot.scroll_into_view_if_needed()
        top = plot.bounding_box()["y"]
        swipe(plot, [(0.5, 0.8 - step / 20) for step in range(10)])
        assert plot.bounding_box()["y"] < top - 20
        expect(report).not_to_contain_text("in the lasso")

        page.get_by_role("button", name="Lasso", exact=True).tap()
        plot.scroll_into_view_if_needed()
        box = plot.bounding_box()
        swipe(plot, loop)
        expect(report).to_contain_text("digits in the lasso")
        assert plot.bounding_box() == box
        page.locator("[data-name=h_x] .plot").tap()
        expect(page).to_have_url(re.compile(r"point=\d+"))
