"""Many uploads at once. `benchmarks.upload_memory` measures a whole class."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

import psutil
import pytest
from browsing import visiting
from photos import photo, saved
from playwright.sync_api import expect
from protocol import session

from vcca_core.datasets.example_tables import example
from vcca_core.datasets.noisy_mnist import mnist

SIZE = 45_000_000


def test_large_uploads_take_turns_and_are_neither_kept_nor_written(server):
    images, labels = (values[20:] for values in mnist("test"))
    process = psutil.Process(server.pid)
    with ExitStack() as stack, ThreadPoolExecutor(10) as pool:
        everyone = [stack.enter_context(session(server.url)) for _ in range(10)]
        for visitor in everyone:
            visitor.open("your_digit", "source=Upload")
        while process.cpu_percent(0.3) > 10:  # it is warming up
            time.sleep(0.1)
        before = peak = process.memory_info().rss
        written = process.io_counters().write_chars if psutil.LINUX else 0

        def send(row):
            content = saved(photo(images[row]), "JPEG").ljust(SIZE, b"\0")
            return int(everyone[row].upload(content).shown("metric")[0].body)

        sent = [pool.submit(send, row) for row in range(len(everyone))]
        while wait(sent, 0.01).not_done:
            peak = max(peak, process.memory_info().rss)
        assert [answer.result() for answer in sent] == list(labels[: len(sent)])
        assert peak - before < 5 * SIZE
    if psutil.LINUX:  # only there does the count take in temporary files that never reach the disk
        assert process.io_counters().write_chars - written < SIZE / 2


@pytest.mark.slow
def test_the_hosts_tables_arrive_whole_after_a_visit_to_your_digit(browser, server):
    with visiting(browser, server, "your_digit?source=Upload") as page:
        page.get_by_role("link", name="Your data").click()
        expect(page.get_by_role("radio", name="The example")).to_be_checked()
        page.get_by_role("radio", name="Upload").click()
        expect(page.locator("input[type=file]")).to_have_count(3)  # they appear in any order
        for slot, name in enumerate(("mor", "zer")):
            file = {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": example(name).content}
            page.locator("input[type=file]").nth(slot).set_input_files(file)
            expect(page.get_by_role("button", name=f"Remove {name}.csv")).to_be_visible()
        expect(page.get_by_role("button", name="Fit", exact=True)).to_be_visible()
