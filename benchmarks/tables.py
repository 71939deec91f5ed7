"""The whole of `vcca fit`, and the commands that use its run, on tables made for this.

    python -m benchmarks.tables [MOST_ROWS]

Half of each view's columns follow four shared factors through a bend, and half three private ones.
A command's time includes starting Python. In brackets is its processor time.
"""

import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.features import command
from vcca_core.arrays import Array
from vcca_core.reports.export import to_csv

SIZES = (
    (220, (200, 184)),
    (2_200, (200, 184)),
    (200, (20_000, 500)),
    (100_000, (30, 20)),
    (1_000_000, (30, 20)),
)


def views(rows: int, columns: tuple[int, int]) -> list[Array]:
    random = np.random.default_rng(rows)
    shared, found = random.normal(size=(rows, 4)), []
    for half in (count // 2 for count in columns):
        private = random.normal(size=(rows, 3)) @ random.normal(size=(3, half))
        signal = np.hstack([2 * np.tanh(shared @ random.normal(size=(4, half))), private])
        found.append((signal + 0.3 * random.normal(size=signal.shape)).round(4))
    return found


def measured(folder: Path, rows: int, columns: tuple[int, int]) -> list[str]:
    x, y, run = folder / "x.csv", folder / "y.csv", folder / "run"
    for path, values in zip((x, y), views(rows, columns), strict=True):
        path.write_bytes(to_csv({"id": np.arange(rows), path.stem: values}))
    found = [
        command("fit", x, y, "--out", run),
        command("report", run, "--out", folder / "report.html"),
        command("predict", run, x, "--out", folder / "predicted.csv"),
        command("encode", run, x, "--out", folder / "z.csv"),
    ]
    return [f"{seconds:.1f} s ({busy:.1f}), {peak:.2f} GB" for seconds, busy, peak in found]


def main(most_rows: Annotated[int, typer.Argument()] = 1_000_000) -> None:
    print(f"| Rows | Columns | `fit` | `report` | `predict` | `encode` |\n{'|---' * 6}|")
    for rows, columns in (size for size in SIZES if size[0] <= most_rows):
        with tempfile.TemporaryDirectory() as scratch:
            cells = " | ".join(measured(Path(scratch), rows, columns))
        print(f"| {rows:,} | {columns[0]:,} + {columns[1]} | {cells} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
