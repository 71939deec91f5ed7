"""Training speed beside cca-zoo's DVCCAPrivate, on the paper's networks at batch 200.

    python -m benchmarks.training [--steps 60 --steps 1000]

Each measurement is one whole fit in a new process, from arrays to a trained model; imports are
not counted.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated

import psutil
import torch
import typer
from torch import nn

import vcca_core as vc
from benchmarks.peer import in_new_process
from vcca_core.datasets.pairs import Pairs
from vcca_core.training.hardware import Hardware

BATCH, HIDDEN, PIXELS, SHARED, PRIVATE, DROPOUT = 200, (1024, 1024, 1024), 784, 40, 30, 0.2

Fit = Callable[[Pairs, int], object]


def ours(precision: str, cuda_graph: bool = False) -> Fit:
    model = vc.VCCA(
        SHARED,
        PRIVATE,
        hidden=HIDDEN,
        dropout=DROPOUT,
        likelihoods=("bernoulli", "gaussian"),
        cross_prediction=0,
        batch_size=BATCH,
        precision=precision,
        cuda_graph=cuda_graph,
    )
    return lambda pairs, epochs: model.set_params(epochs=epochs).fit(pairs.x, pairs.y)


def peer(precision: str | None) -> Fit:
    """Its views have unit variance, so its decoder of view 2 has half the outputs of ours."""
    from cca_zoo.deep import DVCCAPrivate, MultiviewDataset
    from lightning.pytorch import Trainer

    def network(inputs: int, outputs: int) -> nn.Module:
        layers: list[nn.Module] = []
        for before, after in pairwise([inputs, *HIDDEN, outputs]):
            layers += [nn.Dropout(DROPOUT), nn.Linear(before, after), nn.ReLU()]
        return nn.Sequential(*layers[:-1])

    def fit(pairs: Pairs, epochs: int) -> None:
        model = DVCCAPrivate(
            n_components=SHARED,
            n_private=PRIVATE,
            encoder=network(PIXELS, 2 * SHARED),
            private_encoders=[network(PIXELS, 2 * PRIVATE) for _ in "xy"],
            decoders=[network(SHARED + PRIVATE, PIXELS) for _ in "xy"],
        )
        data = torch.utils.data.DataLoader(MultiviewDataset([pairs.x, pairs.y]), BATCH, True)
        Trainer(max_epochs=epochs, devices=1, precision=precision).fit(model, data)

    return fit


def bare_products() -> Fit:
    """The floor: the matrix products of our step, forward and backward, and nothing else."""
    hardware = Hardware.choose()
    dtype = torch.bfloat16 if hardware.bfloat16 else torch.float32
    latents = SHARED + PRIVATE
    ends = [(PIXELS, 2 * SHARED), (PIXELS, 2 * PRIVATE), (PIXELS, 2 * PRIVATE)]
    ends += [(latents, PIXELS), (latents, 2 * PIXELS)]
    products = []
    for inputs, outputs in ends:
        for before, after in pairwise([inputs, *HIDDEN, outputs]):
            shapes = (BATCH, before), (after, before), (BATCH, after)
            x, w, g = (torch.randn(shape, dtype=dtype, device=hardware.device) for shape in shapes)
            products += [(x, w.T, g.clone()), (g.T, x, w.clone())]
            products += [(g, w, x.clone())] * (before != PIXELS)  # pixels need no gradient

    def fit(pairs: Pairs, epochs: int) -> None:
        for _ in range(epochs * len(pairs) // BATCH):
            for left, right, result in products:
                torch.mm(left, right, out=result)

    return fit


CONTENDERS: dict[str, Callable[[], Fit]] = {
    "ours": lambda: ours("auto"),
    "cca-zoo": lambda: peer(None),
    "bare products": bare_products,
    "ours, float32": lambda: ours("float32"),
    "cca-zoo, bf16-mixed": lambda: peer("bf16-mixed"),
    "ours, CUDA graph": lambda: ours("auto", cuda_graph=True),
}


def measure(name: str, steps: int) -> dict[str, float]:
    epochs = next(e for e in range(1, steps + 1) if steps % e == 0 and steps // e * BATCH <= 50_000)
    pairs, fit = vc.noisy_mnist("train")[: steps // epochs * BATCH], CONTENDERS[name]()
    started = time.perf_counter()
    fit(pairs, epochs)
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "gigabytes": peak_bytes() / 1e9}


def peak_bytes() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def main(
    steps: Annotated[list[int] | None, typer.Option(help="Default: 60 and 1000.")] = None,
    only: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    steps = steps or [60, 1000]
    if only:
        print("\n" + json.dumps(measure(only, steps[0])))
        return
    hardware = Hardware.choose()
    names = ["ours", "cca-zoo", "bare products"]
    names += ["ours, float32", "cca-zoo, bf16-mixed"] * hardware.bfloat16
    names += ["ours, CUDA graph"] * (hardware.device.type == "cuda")
    print(f"{hardware.describe()}, torch {torch.__version__}\n")
    print("| Steps | | Seconds | Against ours | Peak GB |\n|---|---|---|---|---|")
    for count in steps:
        results: dict[str, dict[str, float]] = {}
        for name in names:
            result = results[name] = in_new_process(
                "benchmarks.training", f"--only={name}", f"--steps={count}"
            )
            ratio = result["seconds"] / results["ours"]["seconds"]
            cells = f"{result['seconds']:.1f} | {ratio:.2f}x | {result['gigabytes']:.2f}"
            print(f"| {count} | {name} | {cells} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
