"""Train the ink finder on made-up pictures.

    python -m tools.ink_finder.train

Each round makes fresh pictures from the seed and ends with a checkpoint, from which the same
command resumes. The last round writes the weights into the package.
"""

from pathlib import Path

import numpy as np
import torch
import typer
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from tools.ink_finder.glyphs import any_glyph
from tools.ink_finder.scenes import UNSURE, scene
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.readers.digit.network import WEIGHTS, InkFinder
from vcca_core.training.hardware import Hardware

ROUNDS, PICTURES = 14, 3840
BATCH = 48
PASSES = 3  # over each round's pictures, which cost as much to make as to learn from
PEAK_RATE = 4e-3


def main(
    rounds: int = ROUNDS,
    pictures: int = PICTURES,
    seed: int = 0,
    checkpoint: Path = Path("build/ink_finder.safetensors"),
    out: Path = WEIGHTS,
) -> None:
    torch.manual_seed(seed)
    network, done = InkFinder(), 0
    if checkpoint.exists():
        state = load_file(checkpoint)
        done = int(state.pop("rounds"))
        network.load_state_dict(state)
    for number in range(done, rounds):
        random = np.random.default_rng([seed, number])
        examples = made_up(pictures, random)
        losses = learn(network, examples, (number / rounds, (number + 1) / rounds), random)
        print(f"round {number + 1} of {rounds}: losses on unseen pictures {losses}", flush=True)
        save(network.state_dict() | {"rounds": torch.tensor(number + 1)}, checkpoint)
    state = network.state_dict()
    save({name: v.half() if v.is_floating_point() else v for name, v in state.items()}, out)


def made_up(count: int, random: np.random.Generator) -> list[Tensor]:
    """Windows, their maps and their classes."""
    images, labels = mnist("train")
    by_digit = [images[labels == digit] for digit in range(10)]
    glyphs = [
        [any_glyph(digit, examples, random) for _ in range(1 + count // 16)]
        for digit, examples in enumerate(by_digit)
    ]
    scenes = [scene(glyphs, random) for _ in range(count)]
    return [torch.from_numpy(np.array(part)) for part in zip(*scenes, strict=True)]


def learn(
    network: InkFinder,
    examples: list[Tensor],
    span: tuple[float, float],
    random: np.random.Generator,
) -> dict[str, float]:
    """One round, which is the `span` of the whole training. Returns its first pass's losses.

    The optimisers start afresh, so that a checkpoint needs only weights to resume exactly.
    """
    # Muon takes matrices only, so it gets views of the convolutions that share their memory.
    layers = nn.ModuleList([network.down, network.narrow, network.up])
    matrices = {p: p.detach().flatten(1) for p in layers.parameters() if p.ndim == 4}
    optimisers = [
        torch.optim.Muon(
            matrices.values(), weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW([p for p in network.parameters() if p not in matrices], fused=True),
    ]
    order = np.concatenate([random.permutation(len(examples[0])) for _ in range(PASSES)])
    batches, history = torch.from_numpy(order).split(BATCH), []
    for step, rows in enumerate(batches):
        progress = np.interp(step + 1, [0, len(batches)], span)
        rate = PEAK_RATE * np.interp(progress, [0, 0.01, 0.3, 1], [0, 1, 1, 0.01])
        windows, maps, classes = (part[rows] for part in examples)
        terms = loss(network, windows[..., [*random.permutation(3), 3]], maps / 255, classes)
        network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        for kernel, matrix in matrices.items():
            assert kernel.grad is not None
            matrix.grad = kernel.grad.flatten(1)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(1, (step + 1) / 8)
            optimiser.step()
        history.append([term.item() for term in terms.values()])
    means = np.mean(history[: max(1, len(history) // PASSES)], axis=0).round(3).tolist()
    return dict(zip(terms, means, strict=True))


def loss(network: InkFinder, windows: Tensor, maps: Tensor, classes: Tensor) -> dict[str, Tensor]:
    with Hardware.choose("cpu").autocast():
        map_logits, class_logits = network(windows)
    map_logits, class_logits = map_logits.float().contiguous(), class_logits.float()
    errors = functional.binary_cross_entropy_with_logits(map_logits, maps, reduction="none")
    # Overlap counts a small digit as much as a large one, which the error per pixel does not.
    found = map_logits.sigmoid()
    overlap = (2 * (found * maps).sum((2, 3)) + 8) / ((found + maps).sum((2, 3)) + 8)
    return {
        "ink": 8 * errors.mean(),
        "flourishes": 16 * (errors[:, 1] * (maps[:, 0] - maps[:, 1])).mean(),
        "overlap": 1 - overlap.mean(),
        "class": functional.cross_entropy(class_logits, classes, ignore_index=UNSURE),
    }


def save(state: dict[str, Tensor], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    save_file(state, unfinished)
    unfinished.replace(path)


if __name__ == "__main__":
    typer.run(main)
