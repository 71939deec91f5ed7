"""Seconds to a 3% error on noisy MNIST, beside cca-zoo's methods, with as many tries on each side.

    python -m benchmarks.time_to_error

cca-zoo takes any networks, so it gets our convolutions and, through a callback, our schedule. Its
methods have no decoders, and ours get the smallest. A try is one whole fit, with longer and longer
schedules until a linear SVM on z errs on at most 3% of the tuning split, or until it is slower than
that method's best try.
"""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any, NamedTuple

import torch
import typer
from torch import nn

import vcca_core as vc
from benchmarks.peer import in_new_process
from vcca_core.analysis.svm import LinearSVM
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import SIDE
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.networks import ConvNet
from vcca_core.training.hardware import Hardware
from vcca_core.training.recipes import RECIPES
from vcca_core.training.schedule import Schedule

TARGET, MAX_SECONDS = 0.03, 25
LADDER = ((1, 20_000), (1, 25_000), (1, 32_000), (1, 40_000), (1, 50_000), (2, 32_000), (2, 42_000))
PEERS = ("DCCAEY", "DCCA", "VICReg")
QUICK: dict[str, Any] = RECIPES["quick"].model.model_dump(exclude={"method"})
Z_ALONE = {"hidden": (8,), "hidden_y": (8,), "warp": "none", "likelihoods": ("bernoulli",) * 2}

Encode = Callable[[Array], Array]


class Try(NamedTuple):
    size: int
    batch: int
    rate: float


TRIES = Try(32, 64, 1e-2), Try(9, 128, 1e-2), Try(16, 64, 4e-3)


def ours(pairs: Pairs, epochs: int, tried: Try) -> Encode:
    settings = QUICK | Z_ALONE | {"n_components": tried.size, "sharpness": 3, "verbose": False}
    model = vc.VCCACross(
        **settings, epochs=epochs, batch_size=tried.batch, learning_rate=tried.rate
    )
    return model.fit(pairs.x, pairs.y).transform


def peer(method: str, pairs: Pairs, epochs: int, tried: Try) -> Encode:
    from cca_zoo import deep
    from lightning.pytorch import Trainer
    from lightning.pytorch.callbacks import LambdaCallback

    size, schedule = tried.size, Schedule(learning_rate=tried.rate)

    def encoder(convolutions: Any) -> nn.Module:
        return nn.Sequential(nn.Unflatten(1, (1, SIDE, SIDE)), ConvNet(SIDE, convolutions, size))

    def set_rate(trainer: Any, *_: object) -> None:
        progress = trainer.global_step / trainer.estimated_stepping_batches
        trainer.optimizers[0].param_groups[0]["lr"] = schedule.rate_at(progress)

    encoders = [encoder(QUICK[f"convolutions{v}"]) for v in ("", "_y")]
    rows = deep.MultiviewDataset([pairs.x, pairs.y])
    Trainer(
        max_epochs=epochs,
        devices=1,
        precision="bf16-mixed" if Hardware.choose().bfloat16 else None,
        callbacks=LambdaCallback(on_train_batch_start=set_rate),
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    ).fit(
        getattr(deep, method)(n_components=size, encoders=encoders),
        torch.utils.data.DataLoader(rows, tried.batch, shuffle=True, drop_last=True),
    )
    network = encoders[0].eval().requires_grad_(False)
    return lambda x: torch.cat([network(part) for part in torch.tensor(x).split(500)]).numpy()


def measure(name: str) -> Iterator[str]:
    """A row of the table for each try."""
    training, tuning = vc.noisy_mnist("train"), vc.noisy_mnist("tune")
    fit, labelled = ours if name == "ours" else partial(peer, name), training[:10_000]
    fit(training[:256], 1, TRIES[0])  # imports are not counted
    best: float = MAX_SECONDS
    for tried in TRIES:
        for epochs, rows in LADDER:
            started = time.perf_counter()
            encode = fit(training[:rows], epochs, tried)
            seconds = time.perf_counter() - started
            z = encode(labelled.x)
            svm = LinearSVM.fit(z / z.std(0), labelled.labels)
            error = 1 - svm.accuracy(encode(tuning.x) / z.std(0), tuning.labels)
            if error <= TARGET or seconds > best:
                break
        best = min(best, seconds) if error <= TARGET else best
        yield " | ".join(map(str, (*tried, epochs * rows, f"{seconds:.1f}", f"{error:.2%}")))


def main(only: Annotated[str | None, typer.Option(hidden=True)] = None) -> None:
    if only:
        print("\n" + json.dumps(list(measure(only))))
        return
    print(f"| | Size of z | Batch | Peak rate | Pairs seen | Seconds | Error |\n{'|---' * 7}|")
    for name in ("ours", *PEERS):
        for row in in_new_process("benchmarks.time_to_error", f"--only={name}"):
            print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
