"""`vcca variants`: a picture in other styles."""

from pathlib import Path
from typing import Annotated

import typer

from vcca_core.cli.shared import (
    RUN_HELP,
    plain_errors,
    waiting,
)


def variants(
    image: Annotated[Path, typer.Argument(help="A drawing, scan or photo of one digit.")],
    out: Annotated[Path, typer.Option(help="The PNG file to write.")] = Path("variants.png"),
    run: Annotated[str | None, typer.Option(help=f"{RUN_HELP} Default: vcca-cross.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the styles.")] = 0,
) -> None:
    """Write a digit again in 30 other styles."""
    with plain_errors(), waiting("Redrawing the digit"):
        from vcca_core.readers.digit import read_digit

        if out.suffix.lower() != ".png":
            raise ValueError(f"--out must end in .png, not {out.name!r}.")
        if out.exists() and out.samefile(image):
            raise ValueError("--out is the image itself. Choose another name.")
        digit = read_digit(image)

        from vcca_core.reports.pictures import png
        from vcca_core.runs.catalog import DEFAULT_RUN, find_run
        from vcca_core.runs.digit_model import DigitModel

        model = DigitModel(find_run(run or DEFAULT_RUN))
        out.write_bytes(png(model.variants(digit, seed), scale=4))
        verdict = model.verdict(digit)
    typer.echo(f"The SVM reads a {verdict}. Its variants are in {out}")
