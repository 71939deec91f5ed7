"""The subcommands that look after run folders."""

import typer


def runs() -> None:
    """List the shipped runs and yours."""
    from vcca_core.runs.catalog import shipped_runs, user_runs
    from vcca_core.runs.status import status

    for run in shipped_runs():
        typer.echo(f"{run.name:28}shipped{'' if run.has_weights else ', results only'}")
    for run in user_runs():
        typer.echo(f"{run.name:28}{status(run).state:10}{run.path}")
