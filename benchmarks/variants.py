"""How many generated variants keep their digit, by a classifier that is trained separately.

    python -m benchmarks.variants vcca-cross vcca-private

Each test digit's z is decoded with one untempered draw of h_x from N(0, I).
"""

import numpy as np
import torch
import torch.nn.functional as F
import typer

import vcca_core as vc
from vcca_core.analysis.traversals import prior_samples
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import SIDE, DigitPairs
from vcca_core.models.networks import ConvNet

EPOCHS, BATCH = 5, 100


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


def main(runs: list[str]) -> None:
    judge, test = train_judge(vc.noisy_mnist("train")), vc.noisy_mnist("test")
    print(f"The judge reads {accuracy(judge, test.x, test.labels):.2%} of the real test digits.")
    for run in runs:
        model = vc.load(run)
        h = prior_samples(len(test), model.model_.sizes["h_x"], seed=0)
        variants = model.decode(model.transform(test.x), h)
        print(f"{run}: {accuracy(judge, variants, test.labels):.2%} keep their digit")


if __name__ == "__main__":
    typer.run(main)
