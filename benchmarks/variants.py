"""How well a model draws, with a classifier that is trained separately as the judge.

    python -m benchmarks.variants vcca-cross vcca-private

A variant is a test digit's z, decoded with one untempered draw of h_x from N(0, I).
"""

import numpy as np
import torch
import torch.nn.functional as F
import typer

import vcca_core as vc
from vcca_core.analysis.traversals import prior_samples
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import SIDE, DigitPairs
from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.models.networks import ConvNet
from vcca_core.runs.catalog import find_run

EPOCHS, BATCH = 5, 100
SPREAD_ROWS, SPREAD_DRAWS = 500, 32


def train_judge(training: DigitPairs) -> ConvNet:
    """Supervised, on real view 1 images. It shares no weights with any run."""
    torch.manual_seed(0)
    judge = ConvNet(SIDE, ((24, 2), (48, 2), (64, 2)), outputs=10)
    images = torch.from_numpy(training.x).view(-1, 1, SIDE, SIDE)
    labels = torch.from_numpy(training.labels)
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=0.05, fused=True)
    steps = EPOCHS * len(images) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(images)).view(-1, BATCH):
            optimiser.zero_grad()
            F.cross_entropy(judge(images[rows]), labels[rows]).backward()
            optimiser.step()
            schedule.step()
    return judge.eval()


@torch.no_grad()
def accuracy(judge: ConvNet, pixels: Array, labels: Array) -> float:
    chunks = torch.from_numpy(pixels).view(-1, 1, SIDE, SIDE).split(500)
    return float(np.mean(torch.cat([judge(c).argmax(1) for c in chunks]).numpy() == labels))


def grey_share(pixels: Array) -> float:
    """Of the pixels above 0.2, the share that is below 0.8."""
    return float(np.mean(pixels[pixels > 0.2] < 0.8))


def measures(model: TwoViewEstimator, pairs: DigitPairs, judge: ConvNet) -> dict[str, float]:
    z, sizes = model.transform(pairs.x), model.model_.sizes
    h = model.transform_private(pairs.x) if sizes["h_x"] else None
    variants = model.decode(z, prior_samples(len(z), sizes["h_x"], seed=0))
    draws = [
        model.decode(z[:SPREAD_ROWS], prior_samples(SPREAD_ROWS, sizes["h_y"], seed), view=2)
        for seed in range(SPREAD_DRAWS)
    ]
    return {
        "Squared error of view 1": float(np.square(model.decode(z, h) - pairs.x).sum(1).mean()),
        "Grey share of a variant's ink": grey_share(variants),
        "Variants that keep their digit": accuracy(judge, variants, pairs.labels),
        "Spread of view 2 over h_y": float(np.std(draws, axis=0).mean()),
    }


def main(runs: list[str]) -> None:
    judge, test = train_judge(vc.noisy_mnist("train")), vc.noisy_mnist("test")
    read, grey = accuracy(judge, test.x, test.labels), grey_share(test.x)
    print(f"The judge reads {read:.2%} of the real test digits, whose grey share is {grey:.2f}.")
    for run in runs:
        print(f"\n{run}")
        for name, value in (measures(vc.load(run), test, judge) | find_run(run).scores()).items():
            print(f"  {name}: {value:.4f}")


if __name__ == "__main__":
    typer.run(main)
