"""Each feature through the command and through Python, on small and large inputs made for this.

    python -m benchmarks.features

The command's time includes starting Python. `benchmarks.clicks` times the pages, and
`benchmarks.tables` the commands for tables.
"""

import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import vcca_core as vc
from tests.photos import photo, saved
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.runs.folder import Run


def command(*arguments: object) -> tuple[float, float, float]:
    """Seconds, seconds of processor time, and the most gigabytes that it was seen to hold."""
    started, busy, peak = time.perf_counter(), 0.0, 0
    line = [sys.executable, "-m", "vcca_core", *map(str, arguments)]
    process = psutil.Popen(line, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, busy = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{line} failed.")
    return time.perf_counter() - started, busy, peak / 1e9


def report(feature: str, arguments: list[object] | None, call: Callable[[], object] | None) -> None:
    by_command = f"{command(*arguments)[0]:.2f}" if arguments else ""
    in_python = f"{timeit.timeit(call, number=1):.3f}" if call else ""
    print(f"| {feature} | {by_command} | {in_python} |", flush=True)


def digits(folder: Path) -> None:
    print("| | Command, s | Python, s |\n|---|---|---|")
    report("Help", ["--help"], None)
    report("List the runs", ["runs"], None)
    test, model = vc.noisy_mnist("test"), vc.load()
    report("Load the default model", None, vc.load)
    report("Encode 1 digit", None, lambda: model.transform(test.x[:1]))
    report("Encode 10,000 digits", None, lambda: model.transform(test.x))
    for name, size in (("0.3", (640, 480)), ("12", (4000, 3000))):
        path, digit = folder / "photo.jpg", mnist("tune")[0][77]
        path.write_bytes(saved(photo(digit, size, size[1] // 2, (100, 100), grain=3), "JPEG"))

        def vary(path: Path = path) -> object:
            z = model.transform(vc.read_digit(path).reshape(1, -1))
            return model.decode(z.repeat(30, 0), np.ones((30, model.model_.sizes["h_x"])))

        report(
            f"Variants of a {name}-megapixel photo",
            ["variants", path, "--out", folder / "v.png", "--force"],
            vary,
        )
    report("Evaluate the default model", ["evaluate", "vcca-cross"], None)
    report("Train, score and map `quick`", ["train", "quick", "--out", folder / "quick"], None)
    run = Run(folder / "quick")
    last = run.history()[-1]
    print(
        f"\n`quick` trains in {last['seconds']:.1f} s, {last['evaluation_seconds']:.1f} s "
        f"of it evaluating, to {run.scores()['test_error']:.2%} on {run.config.hardware}.\n"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        digits(Path(scratch))


if __name__ == "__main__":
    main()
