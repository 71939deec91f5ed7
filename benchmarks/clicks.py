"""How fast the real server answers one person, measured in Chromium on loopback.

    python -m benchmarks.clicks

A click is timed inside the page, from the click to the frame of the last change that it causes.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Locator, Page, expect, sync_playwright

from tests.microphones import as_file, surrounded
from tests.photos import photo, saved
from tests.servers import find_chromium, serving
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.datasets.spoken_digits import words

CLICKS = 10
EMPTY_PAGE = "import time, streamlit as st\nst.title(str(time.time()))\nst.button('Click')\n"

# For each control: its page and its label. The options of a choice are clicked in turn.
CONTROLS = {
    "Tour: step": ("", "Step"),
    "Tour: swap": ("?step=5+The+swap", "Try z from"),
    "Model": ("traversals", "Model"),
    "Maps: colour": ("maps", "Colour by"),
    "Maps: images": ("maps", "Show"),
    "Reconstructions": ("reconstructions", "Other digits"),
    "Traversals: styles": ("traversals", "New styles"),
    "Traversals: walk": ("traversals", "Walk"),
    "SVM: features": ("svm", "Features"),
    "SVM: labels, pixels": ("svm?features=pixels", "Labels"),
    "Your digit: styles": ("your_digit", "New styles"),
    "Your voice: sample": ("your_voice?source=Sample", "Digit"),
    "Training: model": ("training", "Model"),
    "Training: terms": ("training", "Each term of the loss"),
    "Compare": ("compare", "Show"),
    "Lab: pictures": ("lab", "Pictures"),
    "Lesson": ("from_cca", "Step"),
}

_TIME_A_CLICK = """target => new Promise((resolve, reject) => {
  const start = performance.now()
  let last = start
  const observer = new MutationObserver(() => requestAnimationFrame(() => last = performance.now()))
  observer.observe(document.body, { subtree: true, childList: true, characterData: true,
    attributeFilter: ["src", "data-test-script-state"] })
  const timer = setInterval(() => {
    const ended = document.querySelector("[data-test-script-state=notRunning]")
    if (last === start && performance.now() - start > 10_000) reject("The click changed nothing.")
    if (last === start || !ended || performance.now() - last < 400) return
    clearInterval(timer)
    observer.disconnect()
    resolve(last - start)
  }, 50)
  ;(target.closest("label")?.querySelector("input") ?? target).click()
})"""


def visit(page: Page, url: str) -> None:
    page.goto(url)
    expect(page.locator("h1")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.wait_for_timeout(1500)  # a person reads first


def next_target(page: Page, label: str) -> Locator:
    options = page.get_by_role("radiogroup", name=label, exact=True).get_by_role("radio").all()
    if not options:
        return page.locator("button, label").get_by_text(label, exact=True).first
    return options[([option.is_checked() for option in options].index(True) + 1) % len(options)]


def time_clicks(page: Page, label: str, count: int = CLICKS) -> list[float]:
    return [next_target(page, label).evaluate(_TIME_A_CLICK) for _ in range(count)]


def time_upload(page: Page, url: str, row: int) -> float:
    images, labels = mnist("test")
    scene = photo(images[row], (4000, 3000), 1500, (1300, 700), grain=3)
    content = saved(scene, "JPEG", quality=90)
    visit(page, f"{url}/your_digit?source=Upload")
    seconds = time_until(page, content, "Your digit, as the model saw it")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(str(labels[row]))
    return seconds


def time_word(page: Page, url: str, row: int) -> float:
    spoken = words("test")
    content = as_file(surrounded(spoken.samples[row], np.random.default_rng(row)), 48_000)
    visit(page, f"{url}/your_voice?source=Upload")
    seconds = time_until(page, content, "It heard you")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(str(spoken.digits[row]))
    return seconds


def time_until(page: Page, upload: bytes, text: str) -> float:
    started = time.perf_counter()
    page.locator("input[type=file]").set_input_files(
        {"name": "upload", "mimeType": "application/octet-stream", "buffer": upload}
    )
    page.wait_for_function(
        """text => document.body.textContent.includes(text)
        && !!document.querySelector("[data-test-script-state=notRunning]")""",
        arg=text,
    )
    return time.perf_counter() - started


def main() -> None:
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1366, "height": 900})

        (folder / "empty.py").write_text(EMPTY_PAGE)
        with serving(folder, script=folder / "empty.py") as server:
            visit(page, server.url)
            empty = np.percentile(time_clicks(page, "Click", 3 * CLICKS), [50, 95])

        page = browser.new_page(viewport={"width": 1366, "height": 900})
        started = time.perf_counter()
        with serving(folder) as server:
            page.goto(server.url)
            page.wait_for_function("document.querySelector('img[alt^=\"A row\"]')?.complete")
            print(f"Command to first picture: {time.perf_counter() - started:.1f} s\n")
            page.wait_for_timeout(12_000)  # the models load while the first page is read

            print(
                "| Control | Median, ms | p95, ms | p95 against the empty page |\n|---|---|---|---|"
            )
            print(f"| An empty Streamlit page | {empty[0]:.0f} | {empty[1]:.0f} | |")
            for name, (path, label) in CONTROLS.items():
                visit(page, f"{server.url}/{path}")
                median, p95 = np.percentile(time_clicks(page, label), [50, 95])
                print(f"| {name} | {median:.0f} | {p95:.0f} | {p95 / empty[1]:.1f}x |", flush=True)

            seconds = max(time_upload(page, server.url, row) for row in (0, 3, 4))
            print(f"\n12-megapixel upload to variants, slowest of three: {seconds:.2f} s")
            seconds = max(time_word(page, server.url, row) for row in (0, 100, 200))
            print(f"A spoken word, from upload to handwritings, slowest of three: {seconds:.2f} s")

            visit(page, f"{server.url}/your_data")
            started = time.perf_counter()
            page.get_by_role("button", name="Fit").click()
            expect(page.get_by_role("button", name="Download the report")).to_be_visible()
            print(
                f"The example tables, from click to report: {time.perf_counter() - started:.1f} s"
            )


if __name__ == "__main__":
    main()
