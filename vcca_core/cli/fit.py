"""`vcca fit`: from two tables to a report."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from vcca_core.cli.lab import PairBy, lab
from vcca_core.cli.shared import (
    TABLE_HELP,
    Changes,
    Device,
    Out,
    Precision,
    parse_changes,
    plain_errors,
    train_aloud,
    waiting,
)

_COLUMN, _PER_VIEW = "COLUMN", "VIEW_1 VIEW_2"
_PICTURES = "Or a zip or a folder of pictures: a folder a class, or two paired by file name."


def fit(
    x: Annotated[str, Argument(help=f"View 1, from which z is inferred. {TABLE_HELP} {_PICTURES}")],
    y: Annotated[str | None, Argument(help="View 2.")] = None,
    out: Out = None,
    key: Annotated[
        list[str] | None,
        Option(
            "--id", metavar=_COLUMN, help="Pairs the rows; may be repeated. Default: looked for."
        ),
    ] = None,
    by_order: Annotated[bool, Option("--by-order", help="Pair by order, not by any ID.")] = False,
    label: Annotated[
        list[str] | None,
        Option(
            metavar=_COLUMN, help="Scores the result. Several, or topic_*, make it multi-label."
        ),
    ] = None,
    group: Annotated[
        str | None, Option(metavar=_COLUMN, help="Such as the speaker. None is in two splits.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar=_COLUMN, help="Leave it out.")] = None,
    annotations: Annotated[
        str | None, Option(metavar="FILE", help="A third table, of labels or groups.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of text that is not UTF-8, such as windows-1251.")
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="'.' or ','. Default: what the numbers show.")
    ] = None,
    missing: Annotated[
        list[str] | None,
        Option(metavar="CODE", help="Such as -9, or none; may be repeated. Default: looked for."),
    ] = None,
    method: Annotated[
        str | None, Option(help="Default: factors. Also vcca-private, cca, dcca and others.")
    ] = None,
    likelihoods: Annotated[
        tuple[str, str] | None, Option(metavar=_PER_VIEW, help="auto, bernoulli or gaussian.")
    ] = None,
    utterance: Annotated[
        str | None, Option(metavar=_COLUMN, help="For speech, where a row is a frame.")
    ] = None,
    window: Annotated[int, Option(help="Frames of context, within an utterance.")] = 1,
    normalise: Annotated[
        tuple[str, str], Option(metavar=_PER_VIEW, help="none, utterance or speaker.")
    ] = ("none", "none"),
    pair_by: PairBy = "auto",
    changes: Changes = None,
    search: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUES", help="Try each on the tuning split, as in dropout=[0,0.2]."),
    ] = None,
    fold: Annotated[int, Option(min=1, help="Which rows or groups are held out.")] = 1,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    device: Device = "auto",
    precision: Precision = "auto",
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what was understood.")] = False,
) -> None:
    """Find what two tables or sets of pictures share, and what is private to each."""
    from vcca_core.readers.pictures.listing import holds_pictures

    with plain_errors():
        if holds_pictures(x):
            if key or by_order or label or group or ignore or annotations or search or fold > 1:
                raise ValueError("Those options are for tables. `vcca lab --help` has the others.")
            how: dict[str, Any] = {"seed": seed, "device": device, "precision": precision}
            how |= {"out": out, "changes": changes, "dry_run": dry_run}
            lab(
                str(Path(x).expanduser().absolute()),
                y,
                pair_by=pair_by,
                method=method or "lab",
                **how,
            )
            return
        if y is None:
            raise ValueError(
                f"{x} is no zip or folder of pictures, and a table needs a second one."
            )
    from vcca_core.readers.tables.files import TableFile
    from vcca_core.readers.tables.layout import Layout
    from vcca_core.readers.tables.paired import read_paired
    from vcca_core.runs.catalog import new_run_path
    from vcca_core.runs.plan import plan_fit
    from vcca_core.settings import checked
    from vcca_core.training.progress import progress_bar

    with plain_errors():
        said = {
            "key": key or (),
            "by_order": by_order,
            "labels": label or (),
            "group": group,
            "ignore": ignore or (),
            "encoding": encoding,
            "decimal": decimal,
            "missing": missing or None,
            "utterance": utterance,
            "window": window,
            "normalise": normalise,
        }
        layout = checked(Layout, said)
        settings = parse_changes(changes) | ({"likelihoods": likelihoods} if likelihoods else {})
        grid = {k: v if isinstance(v, list) else [v] for k, v in parse_changes(search).items()}
        with progress_bar() as report:
            report("Reading the tables", 0)
            third = TableFile.at(annotations) if annotations else None
            data = read_paired(TableFile.at(x), TableFile.at(y), layout, third)
            plan = plan_fit(data, method, settings, grid, seed, fold)
            del data  # the plan has it in half the memory
        typer.echo("\n".join(plan.understood()))
        if dry_run:
            return
        with waiting("Preparing the run"):
            from vcca_core.training.hardware import Hardware

            hardware = Hardware.choose(device, precision)
            run = plan.write(out or new_run_path(plan.config.recipe.name))
        del plan  # training reads its own copy
        train_aloud(run.path, run.config.recipe, seed, hardware, resume=True)
