"""The subcommands that put a new table through a run."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from vcca_core.cli.shared import RUN_HELP, TABLE_HELP, Force, plain_errors, require_new, waiting

if TYPE_CHECKING:
    from vcca_core.arrays import Array
    from vcca_core.readers.tables.files import TableFile
    from vcca_core.runs.folder import Run

RunName = Annotated[str, Argument(help=RUN_HELP)]
Table = Annotated[str, Argument(help=TABLE_HELP)]
CsvFile = Annotated[Path, Option(help="The CSV file to write.")]
ViewNumber = Annotated[int, Option(min=1, max=2, help="Which view the table is.")]
IdColumn = Annotated[str | None, Option("--id", metavar="COLUMN", help="Default: the run's.")]


def encode(
    run: RunName,
    table: Table,
    out: CsvFile = Path("z.csv"),
    view: ViewNumber = 1,
    id_column: IdColumn = None,
    tandem: Annotated[bool, Option("--tandem", help="Write the inputs with z appended.")] = False,
    force: Force = False,
) -> None:
    """Write the shared and private variables of each row of a table."""

    def columns(found: Run, file: TableFile) -> dict[str, Array]:
        from vcca_core.runs.encoding import encode_table

        return encode_table(found, file, "x" if view == 1 else "y", id_column, tandem)

    _write(run, table, out, force, columns)


def predict(
    run: RunName,
    table: Table,
    out: CsvFile = Path("y.csv"),
    level: Annotated[float, Option(min=0.5, max=0.99, help="Of the intervals.")] = 0.9,
    id_column: IdColumn = None,
    force: Force = False,
) -> None:
    """Predict view 2, in its own units and with intervals, for each row of a table of view 1."""

    def columns(found: Run, file: TableFile) -> dict[str, Array]:
        from vcca_core.reports.findings import prediction_warning
        from vcca_core.runs.encoding import predict_table

        predicted = predict_table(found, file, id_column, level)
        if warning := prediction_warning(found):
            typer.echo(warning, err=True)
        return predicted

    _write(run, table, out, force, columns)


def fill(
    run: RunName,
    table: Table,
    out: CsvFile = Path("filled.csv"),
    view: ViewNumber = 1,
    other: Annotated[str | None, Option(metavar="FILE", help="The rows' other view.")] = None,
    id_column: IdColumn = None,
    force: Force = False,
) -> None:
    """Fill the missing cells of a table."""

    def columns(found: Run, file: TableFile) -> dict[str, Array]:
        from vcca_core.runs.encoding import fill_table

        partners = file.at(other) if other else None
        return fill_table(found, file, "x" if view == 1 else "y", partners, id_column)

    _write(run, table, out, force, columns)


def _write(
    run: str, table: str, out: Path, force: bool, make: Callable[[Run, TableFile], dict[str, Array]]
) -> None:
    with plain_errors(), waiting("Working through the table"):
        from vcca_core.readers.tables.files import TableFile
        from vcca_core.reports.export import to_csv
        from vcca_core.runs.catalog import find_run
        from vcca_core.runs.files import write_bytes

        require_new(out, ".csv", force)
        columns = make(find_run(run), TableFile.at(table))
        write_bytes(out, to_csv(columns))
    typer.echo(f"{len(next(iter(columns.values()))):,} rows are in {out}")
