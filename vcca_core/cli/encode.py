"""`vcca encode`: a new table through a run."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vcca_core.cli.shared import (
    RUN_HELP,
    TABLE_HELP,
    Force,
    plain_errors,
    require_new,
)


def encode(
    run: Annotated[str, Argument(help=RUN_HELP)],
    table: Annotated[str, Argument(help=TABLE_HELP)],
    out: Annotated[Path, Option(help="The CSV file to write.")] = Path("z.csv"),
    view: Annotated[int, Option(min=1, max=2, help="Which view the table is.")] = 1,
    id_column: Annotated[
        str | None, Option("--id", metavar="COLUMN", help="Default: the run's.")
    ] = None,
    tandem: Annotated[bool, Option("--tandem", help="Write the inputs with z appended.")] = False,
    force: Force = False,
) -> None:
    """Write the shared and private variables of each row of a table."""
    from vcca_core.arrays import VIEWS
    from vcca_core.readers.tables.files import TableFile
    from vcca_core.reports.export import to_csv
    from vcca_core.runs.catalog import find_run
    from vcca_core.runs.files import write_bytes
    from vcca_core.training.progress import progress_bar

    with plain_errors(), progress_bar() as report:
        report("Encoding", 0)
        require_new(out, ".csv", force)
        found, file = find_run(run), TableFile.at(table)
        from vcca_core.runs.encoding import encode_table

        columns = encode_table(found, file, VIEWS[view - 1], id_column, tandem)
        report("Writing", 0.5)
        write_bytes(out, to_csv(columns))
    typer.echo(f"{len(next(iter(columns.values()))):,} rows are in {out}")
