"""`vcca variants`: a picture in other styles."""

from pathlib import Path
from typing import Annotated

import typer

from vcca_core.cli.shared import RUN_HELP, Force, plain_errors, require_new, waiting


def variants(
    image: Annotated[Path, typer.Argument(help="A drawing, scan or photo of one digit.")],
    out: Annotated[Path, typer.Option(help="The PNG file to write.")] = Path("variants.png"),
    run: Annotated[str | None, typer.Option(help=f"{RUN_HELP} Default: vcca-cross.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the styles.")] = 0,
    force: Force = False,
) -> None:
    """Write a digit again in 30 other styles."""
    with plain_errors(), waiting("Redrawing the digit"):
        from vcca_core.datasets.views import Images
        from vcca_core.runs.catalog import DEFAULT_RUN, find_run

        require_new(out, ".png", force)
        found = find_run(run or DEFAULT_RUN)
        if not isinstance(view := found.dataset.views[0], Images):
            raise ValueError(f"View 1 of the run {found.name} is not pictures.")
        row = view.read(image)

        from vcca_core.reports import variants as drawn
        from vcca_core.reports.pictures import png
        from vcca_core.reports.posters import poster
        from vcca_core.runs.files import write_bytes
        from vcca_core.runs.loaded import LoadedModel

        model = LoadedModel(found)
        picture = drawn.variants(model, view, row, seed)
        write_bytes(out, png(poster([(drawn.CAPTION, picture)], scale=4)))
        verdict = (
            f"The SVM reads a {model.verdict(row)}. " if "test_error" in found.scores() else ""
        )
    typer.echo(f"{verdict}Its variants are in {out}")
