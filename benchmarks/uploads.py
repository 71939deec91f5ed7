"""How many files in a folder `read_digit` and a run's SVM read as the right digit.

    python -m benchmarks.uploads FOLDER [--run vcca-cross]

Each file's name starts with its digit and an underscore, as in 7_1.png. A refusal is a miss.
"""

from pathlib import Path

import typer

from vcca_core import read_digit
from vcca_core.runs.catalog import DEFAULT_RUN, find_run
from vcca_core.runs.loaded import LoadedModel


def main(folder: Path, run: str = DEFAULT_RUN) -> None:
    model, paths, right = LoadedModel(find_run(run)), sorted(folder.rglob("[0-9]_*")), 0
    for path in paths:
        try:
            verdict = str(model.verdict(read_digit(path)))
        except ValueError as error:
            verdict = str(error)
        right += verdict == path.name[0]
        if verdict != path.name[0]:
            print(f"{path.relative_to(folder)}: {verdict}")
    print(f"{right} of {len(paths)} right")


if __name__ == "__main__":
    typer.run(main)
