"""The subcommands for any run."""

from pathlib import Path
from typing import Annotated

import typer

from vcca_core.cli.results import print_results
from vcca_core.cli.shared import RUN_HELP, Force, plain_errors, require_new, waiting


def serve(
    classroom: Annotated[
        bool, typer.Option("--classroom", help="Let the local network in, as visitors.")
    ] = False,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
) -> None:
    """Open the explorer in the browser."""
    from vcca_core.serving import launch

    with plain_errors():
        launch(port, classroom)


def evaluate(run: Annotated[str, typer.Argument(help=RUN_HELP)]) -> None:
    """Score a run on its test split."""
    from vcca_core.runs.catalog import find_run
    from vcca_core.training.progress import progress_bar

    with plain_errors():
        found = find_run(run)
        if not found.dataset.shown_splits:
            raise ValueError(f"{found.name} was saved from Python, and keeps no rows to score.")
        if found.finished and (found.dataset.is_private or not found.has_weights):
            if not found.has_weights:
                typer.echo(f"{found.name} keeps no weights. These are the scores stored with it.")
            print_results(found, found.scores())
            return
        with progress_bar() as tell:
            tell("Loading the model", 0)
            from vcca_core.runs.scoring import evaluate_run

            scores = evaluate_run(found, tell)
        print_results(found, scores)


def report(
    run: Annotated[str, typer.Argument(help=RUN_HELP)],
    out: Annotated[Path, typer.Option(help="The HTML file to write.")] = Path("report.html"),
    force: Force = False,
) -> None:
    """Write the report of a run on tables as one file, which opens offline."""
    with plain_errors(), waiting("Drawing the report"):
        from vcca_core.reports.document import html_report
        from vcca_core.reports.sections import Report
        from vcca_core.runs.catalog import find_run
        from vcca_core.runs.files import write_bytes

        require_new(out, ".html", force)
        write_bytes(out, html_report(Report(find_run(run))))
    typer.echo(f"The report is in {out}")
