"""The real server's peak memory while 30 visitors upload a large photo at the same moment.

    python -m benchmarks.upload_memory [--visitors 30] [KIND ...]

Each kind of file gets a fresh server. The visitors stay connected until all have their answer.
"""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Annotated

import psutil
import typer
from PIL import Image
from pillow_heif import register_heif_opener

from tests.photos import photo, saved
from tests.protocol import session
from tests.servers import serving
from vcca_core.datasets.noisy_mnist import mnist

LARGEST = 49_900_000  # bytes


def scene(width: int, height: int) -> Image.Image:
    """A 7 on paper."""
    small: Image.Image = photo(mnist("test")[0][0], (800, 600), 300, (260, 140), grain=3)
    return small.resize((width, height))


def padded(content: bytes) -> bytes:
    """As large as the limit allows. Phones, too, put a video after a photo's last byte."""
    return content + os.urandom(LARGEST - len(content))


KINDS: dict[str, Callable[[], bytes]] = {
    "bmp-16mp": lambda: saved(scene(4700, 3525), "BMP"),
    "jpeg-12mp": lambda: padded(saved(scene(4000, 3000), "JPEG")),
    "jpeg-63mp": lambda: padded(saved(scene(9200, 6900), "JPEG")),
    # These are as large as the server takes them.
    "png-40mp-alpha": lambda: padded(saved(scene(7300, 5475).convert("RGBA"), compress_level=1)),
    "progressive-24mp": lambda: padded(
        saved(scene(5712, 4284), "JPEG", progressive=True, subsampling=0)
    ),
    "heic-24mp": lambda: saved(scene(5712, 4284), "HEIF", enc_params={"preset": "ultrafast"}),
    "tiff-17mp": lambda: padded(saved(scene(4750, 3570), "TIFF", compression="tiff_lzw")),
    "webp-17mp": lambda: padded(saved(scene(4750, 3570), "WEBP", method=0)),
    "not-a-picture": lambda: padded(b""),
}


def measure(content: bytes, visitors: int) -> str:
    with ExitStack() as stack:
        server = stack.enter_context(serving(stack.enter_context(tempfile.TemporaryDirectory())))
        process = psutil.Process(server.pid)
        everyone = [
            stack.enter_context(session(server.url)).open("your_digit", "source=Upload")
            for _ in range(visitors)
        ]
        while process.cpu_percent(1) > 5:  # it is warming up
            pass
        before = peak = process.memory_info().rss
        started, pool = time.perf_counter(), stack.enter_context(ThreadPoolExecutor(visitors))
        sent = [pool.submit(visitor.upload, content) for visitor in everyone]
        while wait(sent, 0.005).not_done:
            peak = max(peak, process.memory_info().rss)
        seconds = time.perf_counter() - started
        answers = Counter(
            (page.result().shown("metric") or page.result().shown("alert"))[0].body for page in sent
        )
    return f"{before / 1e9:.2f} GB, at most {peak / 1e9:.2f} GB; {seconds:.0f} s; {dict(answers)}"


def main(kinds: Annotated[list[str] | None, typer.Argument()] = None, visitors: int = 30) -> None:
    register_heif_opener()
    for kind in kinds or KINDS:
        content = KINDS[kind]()
        print(f"{kind}, {len(content) / 1e6:.0f} MB: {measure(content, visitors)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
