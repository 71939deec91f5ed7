"""`vcca lab`, and `vcca fit` when it is given pictures."""

from typing import Annotated

import typer
from typer import Argument, Option

from vcca_core.cli.shared import (
    Changes,
    Device,
    Out,
    Precision,
    parse_changes,
    plain_errors,
    train_aloud,
    waiting,
)

PairBy = Annotated[
    str, Option(help="For pictures in two folders: class or name. Default: what they look like.")
]
_NAMES = "NAMES"


def lab(
    pictures: Annotated[
        str, Argument(help="digits, fashion, or a zip or a folder of your own.")
    ] = "digits",
    partners: Annotated[str | None, Argument(help="View 2, paired by file name.")] = None,
    shared: Annotated[
        str | None,
        Option(metavar=_NAMES, help="Of class,tilt,size,weight,hue; or none. Default: class."),
    ] = None,
    vary: Annotated[
        str | None,
        Option(metavar=_NAMES, help="The factors to draw. Default: all, but none for your own."),
    ] = None,
    noise: Annotated[tuple[float, float], Option(metavar="VIEW_1 VIEW_2", help="From 0 to 1.")] = (
        0,
        0,
    ),
    mismatch: Annotated[float, Option(help="The share of pairs that are unrelated.")] = 0,
    pair_by: PairBy = "auto",
    method: Annotated[str, Option(help="lab or vcca-private.")] = "lab",
    out: Out = None,
    changes: Changes = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    device: Device = "auto",
    precision: Precision = "auto",
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what was understood.")] = False,
) -> None:
    """Choose what two views of pictures share, train, and see where each factor ends up."""
    from vcca_core.datasets.lab.experiment import FACTORS, Experiment
    from vcca_core.datasets.lab.sources import CLASSES
    from vcca_core.readers.pictures.collection import read_pictures
    from vcca_core.runs.catalog import new_run_path
    from vcca_core.runs.experiments import lab_dataset, plan_experiment
    from vcca_core.settings import checked

    with plain_errors():
        own = None
        if partners or pictures not in CLASSES:
            with waiting("Reading the pictures"):
                own = read_pictures(pictures, partners, pair_by)
        known = [] if own and not own.classes else ["class"]
        same = _names(shared, known)
        chosen = {
            "pictures": "own" if own else pictures,
            "shared": same,
            "factors": [*known, *same, *_names(vary, [] if own else [*FACTORS])],
            "noise": noise,
            "mismatch": mismatch,
            "seed": seed,
        }
        dataset = lab_dataset(checked(Experiment, chosen), own)
        plan = plan_experiment(dataset, method, parse_changes(changes))
        typer.echo("\n".join(plan.understood()))
        if dry_run:
            return
        with waiting():
            from vcca_core.training.hardware import Hardware

            hardware = Hardware.choose(device, precision)
            run = plan.write(out or new_run_path(plan.config.recipe.name))
        train_aloud(run.path, run.config.recipe, seed, hardware, resume=True)


def _names(text: str | None, usual: list[str]) -> list[str]:
    if text is None:
        return usual
    return [name for name in text.lower().replace(",", " ").split() if name != "none"]
