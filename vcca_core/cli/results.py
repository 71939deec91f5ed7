"""What a run found, on the terminal."""

import json
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from vcca_core.runs.folder import Run


def print_results(run: Run, scores: dict[str, float]) -> None:
    from vcca_core.reports.scores import score_lines

    if "p_value" in scores:
        _print_findings(run)
    else:
        typer.echo("\n".join(score_lines(run.dataset, scores)))


def _print_findings(run: Run) -> None:
    from vcca_core.reports.findings import explained_columns, findings

    for trial in run.search():
        typer.echo(f"On the tuning split, {json.dumps(trial['settings'])}: {trial['score']:.3f}")
    found = findings(run)
    width = max(map(len, found.table))
    typer.echo("\n" + "   ".join([" " * width, *found.headings]))
    for name, scores in found.table.items():
        cells = (
            ("" if score is None else f"{score:.3f}").rjust(len(heading))
            for score, heading in zip(scores, found.headings, strict=True)
        )
        typer.echo("   ".join([name.ljust(width), *cells]).rstrip())
    typer.echo("\n" + "\n".join(found.verdict))
    for view, explained in explained_columns(run).items():
        for kind, shares in (("shared", explained.shared), ("private", explained.private)):
            best = [place for place in (-shares).argsort()[:5] if shares[place] >= 0.1]
            if best and (found.shares or kind == "private"):
                listed = ", ".join(f"{explained.columns[p]} {shares[p]:.0%}" for p in best)
                typer.echo(f"Most {kind} in view {view}: {listed}")
