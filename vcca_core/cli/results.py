"""What a run found, on the terminal."""

import json
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from vcca_core.runs.folder import Run


def print_results(run: Run, scores: dict[str, float]) -> None:
    from vcca_core.reports.lab import lab_lines
    from vcca_core.reports.scores import score_lines

    if not run.dataset.known_to_be_related:
        _print_findings(run)
    else:
        typer.echo("\n".join([*score_lines(run.dataset, scores), *lab_lines(run, scores)]))


def _print_findings(run: Run) -> None:
    from vcca_core.reports.findings import score_table, sizes_sentence
    from vcca_core.runs.assessments import assessment_of

    for trial in run.search():
        typer.echo(f"On the tuning split, {json.dumps(trial['settings'])}: {trial['score']:.3f}")
    found = assessment_of(run)
    typer.echo("\n".join(["", *found.answer, sizes_sentence(run), *found.notes, ""]))
    headings, rows = score_table(found)
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    for row in (headings, *rows):
        typer.echo("   ".join(map(str.ljust, row, widths, strict=True)).rstrip())
    typer.echo()
    for view, fractions in enumerate(found.fractions, 1):
        for kind, shares in (("shared", fractions.shared), ("private", fractions.private)):
            ranked = sorted(zip(fractions.names, shares, strict=True), key=lambda pair: -pair[1])
            listed = ", ".join(f"{name} {share:.0%}" for name, share in ranked[:5] if share >= 0.1)
            if listed and (found.related or kind == "private"):
                typer.echo(f"Most {kind} in view {view}: {listed}")
    typer.echo(f'The full report: vcca report "{run.path}"')
