"""Whether each factor ends up on its side, for all 31 choices with something shared.

    python -m benchmarks.lab --processes 2
    python -m benchmarks.lab class,hue none --split tune --mismatch 0.5

One set of settings serves every choice. Probes learn on 10,000 training rows.
"""

import json
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

import vcca_core as vc
from vcca_core.analysis.probes import quick_probe
from vcca_core.cli.shared import Changes, parse_changes
from vcca_core.datasets.base import SplitName
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.datasets.lab.experiment import FACTORS, Experiment
from vcca_core.models.inference import latent_means

CHOICES = [",".join(names) for count in range(1, 6) for names in combinations(FACTORS, count)]
MOST_ON_THE_WRONG_SIDE = 0.3


def least(factor: str, is_shared: bool) -> float:
    """What must be read of a factor on its own side."""
    if is_shared:
        return 0.93 if factor == "class" else 0.7
    return 0.5 if factor in ("tilt", "hue") else -1


def measure(
    choice: str, data: dict[str, Any], settings: dict[str, Any], split: SplitName
) -> dict[str, Any]:
    torch.set_num_threads(1)
    shared = [name for name in choice.split(",") if name != "none"]
    dataset = Lab(Experiment.model_validate(data | {"shared": shared}))
    train, started = dataset.split("train"), time.perf_counter()
    model = vc.estimator("lab", verbose=False, **settings).fit(train.x, train.y).model_
    seconds = time.perf_counter() - started
    known, new = train[: dataset.probed_rows], dataset.split(split)
    latents = zip(latent_means(model, known.x), latent_means(model, new.x), strict=True)
    scores = {
        latent: {
            f.name: quick_probe(ours, f, known.factors[f.name], theirs, new.factors[f.name])
            for f in dataset.factors
        }
        for latent, (ours, theirs) in zip(("z", "h_x"), latents, strict=True)
    }
    misses = []
    for name in FACTORS:
        own, other = ("z", "h_x") if name in shared else ("h_x", "z")
        if scores[own][name] < least(name, name in shared):
            misses.append(f"{name} from {own}")
        if scores[other][name] > MOST_ON_THE_WRONG_SIDE:
            misses.append(f"{name} from {other}")
    found = {"size": model.sizes["z"], "seconds": seconds, "scores": scores, "misses": misses}
    return {"shared": shared} | found


def summary(rows: list[dict[str, Any]]) -> list[str]:
    lines = ["| Worst of all choices | " + " | ".join(FACTORS) + " |", "|---" * 6 + "|"]
    for is_shared, latent, worst in (
        *((True, "z", min), (True, "h_x", max)),
        *((False, "z", max), (False, "h_x", min)),
    ):
        cells = (
            [row["scores"][latent][name] for row in rows if (name in row["shared"]) == is_shared]
            for name in FACTORS
        )
        text = " | ".join(f"{worst(scores):z.2f}" if scores else "" for scores in cells)
        lines.append(f"| {'Shared' if is_shared else 'Private'}, from {latent} | {text} |")
    met = sum(not row["misses"] for row in rows)
    return [*lines, "", f"{met} of {len(rows)} choices meet every target."]


def main(
    choices: Annotated[list[str] | None, typer.Argument(help="Default: all 31.")] = None,
    pictures: str = "digits",
    noise: tuple[float, float] = (0, 0),
    mismatch: float = 0,
    seed: int = 0,
    split: Annotated[str, typer.Option(help="test, or tune for choosing settings.")] = "test",
    changes: Changes = None,
    device: str = "cpu",
    processes: int = 1,
    out: Annotated[Path | None, typer.Option(help="Also write JSON here.")] = None,
) -> None:
    data = {"pictures": pictures, "noise": noise, "mismatch": mismatch, "seed": seed}
    settings = parse_changes(changes) | {"device": device, "random_state": seed}
    job = partial(
        measure, data=data, settings=settings, split="tune" if split == "tune" else "test"
    )
    print("Each cell is what a probe reads from z / from h_x. Shared factors are starred.\n")
    print("| " + " | ".join(FACTORS) + " | Size of z | Seconds | Missed |\n" + "|---" * 8 + "|")
    rows = []
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        for row in pool.map(job, choices or CHOICES):
            z, h = row["scores"].values()
            cells = [f"{z[n]:z.2f} / {h[n]:z.2f}{' *' * (n in row['shared'])}" for n in FACTORS]
            cells += [str(row["size"]), f"{row['seconds']:.0f}", ", ".join(row["misses"])]
            print(f"| {' | '.join(cells)} |", flush=True)
            rows.append(row)
    print("", *summary(rows), sep="\n")
    if out:
        out.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    typer.run(main)
