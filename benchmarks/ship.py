"""Copy a finished run into `checkpoints/`.

    python -m benchmarks.ship RUN [--name NAME] [--weights]

With --weights the weights ship in half precision, and the run is scored again from those.
"""

import shutil
from typing import Annotated

import numpy as np
import typer

from vcca_core.datasets.base import SPLITS
from vcca_core.paths import shipped_runs_folder
from vcca_core.runs import files
from vcca_core.runs.catalog import find_run
from vcca_core.runs.folder import CONFIG, HISTORY, WEIGHTS, Run
from vcca_core.runs.preview import write_preview
from vcca_core.runs.scoring import write_results
from vcca_core.training.progress import progress_bar


def ship(
    run: str,
    name: Annotated[str | None, typer.Option(help="Default: the recipe's name.")] = None,
    weights: bool = False,
) -> None:
    source = find_run(run)
    target = Run(shipped_runs_folder() / (name or source.config.recipe.name))
    if not source.finished or source.path == target.path:
        raise typer.BadParameter("Give the path of a finished run outside checkpoints/.")
    shutil.rmtree(target.path, ignore_errors=True)
    target.path.mkdir()
    shutil.copyfile(source.path / CONFIG, target.path / CONFIG)
    rows = ({key: float(f"{v:.6g}") for key, v in row.items()} for row in source.history())
    files.write_json_lines(target.path / HISTORY, rows)
    for file, content in source.results().items():
        files.write_bytes(target.path / file, content)
    if weights:
        arrays = source.arrays(WEIGHTS)
        half = {n: a.astype(np.float16) if a.dtype.kind == "f" else a for n, a in arrays.items()}
        if not all(np.isfinite(array).all() for array in half.values()):
            raise typer.BadParameter("Some weights are too large for half precision.")
        files.write_arrays(target.path / WEIGHTS, half)
        model, splits = target.model(), [target.dataset.split(name) for name in SPLITS]
        write_preview(target, model, splits[1])
        with progress_bar() as report:
            write_results(target, model, splits, report)
    print(target.path, target.scores())


if __name__ == "__main__":
    typer.run(ship)
