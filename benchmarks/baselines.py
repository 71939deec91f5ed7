"""CCA and DCCA beside cca-zoo's, on noisy MNIST: from arrays to z of both views of the same rows.

    python -m benchmarks.baselines

Each figure is the best of three in a new process, or of as many as a second holds. With 500 rows
every 16th pixel is kept, so that there are more rows than columns. Both sides get single-precision
arrays, and neither CCA has a ridge. DCCA has the same networks, batches and epochs on both sides.
On a busy machine, give --cpu-time and set OMP_NUM_THREADS=1.
"""

import json
import time
import timeit
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Annotated

import torch
import typer
from torch import nn

import vcca_core as vc
from benchmarks.peer import in_new_process
from vcca_core.arrays import Array
from vcca_core.training.hardware import Hardware

SIZE, HIDDEN, BATCH = 10, (512, 512), 800
EPOCHS = {500: 20, 50_000: 2}


def our_cca(x: Array, y: Array) -> object:
    return vc.CCA(SIZE).fit(x, y).transform(x, y)


def their_cca(x: Array, y: Array) -> object:
    from cca_zoo.linear import CCA

    return CCA(n_components=SIZE).fit([x, y]).transform([x, y])


def our_dcca(x: Array, y: Array) -> object:
    model = vc.DCCA(SIZE, hidden=HIDDEN, dropout=0, epochs=EPOCHS[len(x)], batch_size=BATCH)
    return model.fit(x, y).transform(x, y)


def their_dcca(x: Array, y: Array) -> object:
    from cca_zoo.deep import DCCA, MultiviewDataset
    from lightning.pytorch import Trainer

    def network() -> nn.Module:
        widths = pairwise([x.shape[1], *HIDDEN, SIZE])
        return nn.Sequential(*[m for a, b in widths for m in (nn.Linear(a, b), nn.ReLU())][:-1])

    model, data = DCCA(SIZE, [network(), network()]), MultiviewDataset([x, y])
    trainer = Trainer(
        max_epochs=EPOCHS[len(x)], devices=1, logger=False, enable_checkpointing=False
    )
    trainer.fit(model, torch.utils.data.DataLoader(data, BATCH, shuffle=True))
    batches = trainer.predict(model, torch.utils.data.DataLoader(data, BATCH))
    f, g = (torch.cat(parts).numpy() for parts in zip(*batches, strict=True))
    return their_cca(f, g)


FITS: dict[str, Callable[[Array, Array], object]] = {
    fit.__name__: fit for fit in (our_cca, their_cca, our_dcca, their_dcca)
}


def best_time(job: Callable[[], object], clock: Callable[[], float]) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        times.append(timeit.timeit(job, number=1, timer=clock))
    return min(times)


def main(
    methods: Annotated[list[str] | None, typer.Argument(help="cca, dcca or both.")] = None,
    cpu_time: bool = False,
    only: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    if only:
        pairs, times = vc.noisy_mnist("train"), []
        for rows in EPOCHS:
            x, y = (view[:rows, :: 16 if rows < 2000 else 1].copy() for view in (pairs.x, pairs.y))
            clock = time.process_time if cpu_time else time.perf_counter
            times.append(best_time(partial(FITS[only], x, y), clock))
        print("\n" + json.dumps(times))
        return
    options = ["--cpu-time"] if cpu_time else []
    print(
        Hardware.choose().describe(),
        "\n\n| | Rows | Ours, s | cca-zoo, s | |\n|---|---|---|---|---|",
    )
    for method in methods or ("cca", "dcca"):
        both = (
            in_new_process("benchmarks.baselines", f"--only={w}_{method}", *options)
            for w in ("our", "their")
        )
        for rows, ours, theirs in zip(EPOCHS, *both, strict=True):
            print(
                f"| {method} | {rows:,} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f}x |",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
