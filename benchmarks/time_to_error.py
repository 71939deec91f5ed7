"""Seconds to a 3% error on noisy MNIST, beside cca-zoo's methods, with as many tries on each side.

    python -m benchmarks.time_to_error

cca-zoo takes any networks, so it gets our convolutions, our batch size and, through a callback,
our schedule. A try is one whole fit in a new process, with longer and longer schedules until a
linear SVM on z errs on at most 3% of the tuning split.
"""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import torch
import typer
from torch import nn

import vcca_core as vc
from benchmarks.peer import in_new_process
from vcca_core.analysis.svm import LinearSVM
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import SIDE
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.networks import MLP, ConvNet
from vcca_core.training.hardware import Hardware
from vcca_core.training.recipes import RECIPES
from vcca_core.training.schedule import Schedule

TARGET, RATES = 0.03, (4e-3, 1e-2)
LADDER = ((1, 25_000), (1, 35_000), (1, 50_000), (2, 35_000), (2, 50_000), (3, 50_000))
PEERS = ("DCCA", "DCCAEY", "VICReg")
QUICK: dict[str, Any] = RECIPES["quick"].model.model_dump(exclude={"method"})
BATCH = 128

Encode = Callable[[Array], Array]


def ours(pairs: Pairs, epochs: int, rate: float) -> Encode:
    model = vc.VCCACross(**QUICK, epochs=epochs, batch_size=BATCH, learning_rate=rate)
    return model.set_params(verbose=False).fit(pairs.x, pairs.y).transform  # type: ignore[no-any-return]


def peer(method: str, pairs: Pairs, epochs: int, rate: float) -> Encode:
    from cca_zoo import deep
    from lightning.pytorch import Trainer
    from lightning.pytorch.callbacks import LambdaCallback

    size, schedule = QUICK["n_components"], Schedule(learning_rate=rate)

    def encoder(convolutions: Any, hidden: Any) -> nn.Module:
        if not convolutions:
            return MLP([SIDE**2, *hidden, size])
        return nn.Sequential(nn.Unflatten(1, (1, SIDE, SIDE)), ConvNet(SIDE, convolutions, size))

    def set_rate(trainer: Any, *_: object) -> None:
        progress = trainer.global_step / trainer.estimated_stepping_batches
        trainer.optimizers[0].param_groups[0]["lr"] = schedule.rate_at(progress)

    encoders = [encoder(QUICK[f"convolutions{v}"], QUICK[f"hidden{v}"]) for v in ("", "_y")]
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
        torch.utils.data.DataLoader(rows, BATCH, shuffle=True, drop_last=True),
    )
    network = encoders[0].eval().requires_grad_(False)
    return lambda x: torch.cat([network(part) for part in torch.tensor(x).split(500)]).numpy()


def measure(name: str, rate: float) -> dict[str, float]:
    training, tuning = vc.noisy_mnist("train"), vc.noisy_mnist("tune")
    fit, labelled = ours if name == "ours" else partial(peer, name), training[:10_000]
    fit(training[: 2 * BATCH], 1, rate)  # imports are not counted
    for epochs, rows in LADDER:
        started = time.perf_counter()
        encode = fit(training[:rows], epochs, rate)
        seconds = time.perf_counter() - started
        z = encode(labelled.x)
        svm = LinearSVM.fit(z / z.std(0), labelled.labels)
        if (error := 1 - svm.accuracy(encode(tuning.x) / z.std(0), tuning.labels)) <= TARGET:
            break
    return {"seconds": seconds, "error": error, "pairs": epochs * rows}


def main(
    only: Annotated[str | None, typer.Option(hidden=True)] = None,
    rate: Annotated[float, typer.Option(hidden=True)] = RATES[0],
) -> None:
    if only:
        print("\n" + json.dumps(measure(only, rate)))
        return
    print("| | Peak rate | Pairs seen | Seconds | Error |\n|---|---|---|---|---|")
    for name in ("ours", *PEERS):
        for rate in RATES:
            found = in_new_process("benchmarks.time_to_error", f"--only={name}", f"--rate={rate}")
            cells = f"{found['pairs']:,} | {found['seconds']:.1f} | {found['error']:.2%}"
            print(f"| {name} | {rate} | {cells} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
