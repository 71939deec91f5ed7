"""The `vcca` command. Each subcommand imports what it needs, so that help comes at once."""

import io
import sys

import typer

from vcca_core.cli import fit, general, lab, new_rows, runs, train, variants

app = typer.Typer(
    help="Deep Variational CCA: what two views share, and what each keeps to itself.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def _print_any_name() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe lacks most scripts
        sys.stdout.reconfigure(errors="backslashreplace")


app.command("app")(general.serve)
for command in (
    *(train.train, general.evaluate, variants.variants, fit.fit, lab.lab, general.report),
    *(new_rows.encode, new_rows.predict, new_rows.fill),
    *(train.recipes, runs.runs, runs.delete),
):
    app.command()(command)
