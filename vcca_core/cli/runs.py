"""The subcommands that look after run folders."""

from typing import Annotated

import typer

from vcca_core.cli.shared import RUN_HELP, plain_errors


def runs() -> None:
    """List the shipped runs and yours."""
    from vcca_core.runs.catalog import shipped_runs
    from vcca_core.runs.housekeeping import user_entries

    print_named(
        {r.name: "shipped" if r.has_weights else "shipped, results only" for r in shipped_runs()}
    )
    print_named({e.run.name: f"{e.state:10}{e.run.path}" for e in user_entries()})


def delete(run: Annotated[str, typer.Argument(help=RUN_HELP)]) -> None:
    """Delete one of your runs, without asking. Other files in its folder stay."""
    from vcca_core.runs.housekeeping import delete_run, find_to_delete

    with plain_errors():
        found = find_to_delete(run)
        link = found.path.is_symlink()
        kept = delete_run(found)
    typer.echo(f"Deleted the {'link' if link else 'run'} {found.path}.")
    if kept:
        typer.echo(f"Its folder stays, with what is no part of the run: {', '.join(kept)}")


def print_named(lines: dict[str, str]) -> None:
    """Each line after its name, in a column that is wide enough for the longest."""
    from rich.cells import cell_len, set_cell_size

    width = max([26, *map(cell_len, lines)])
    for name, line in lines.items():
        typer.echo(f"{set_cell_size(name, width)}  {line}")
