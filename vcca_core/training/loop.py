"""The one training loop.

Training goes in stretches, from one evaluation to the next. Each stretch derives its random
state from the seed and its first step, so a resumed run repeats an unbroken one exactly.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import torch
import torch.distributed as dist

from vcca_core.data.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings import ModelSettings, Shapes
from vcca_core.training.hardware import Hardware
from vcca_core.training.schedule import Schedule
from vcca_core.training.step import CapturedStep, State, Step

Row = dict[str, float]


@dataclass(frozen=True)
class Checkpoint:
    """All that training needs to go on. The tensors are live: copy them to keep them."""

    history: list[Row] = field(default_factory=list)
    state: State = field(default_factory=dict)


def new_model(settings: ModelSettings, shapes: Shapes, pairs: Pairs, seed: int) -> TwoViewModel:
    sample = pairs[:: -(-len(pairs) // 10_000)]
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        model = settings.build(shapes)
        model.start_from(torch.tensor(sample.x), torch.tensor(sample.y))
    return model


def train(
    model: TwoViewModel,
    pairs: Pairs,
    schedule: Schedule,
    hardware: Hardware,
    seed: int,
    *,
    evaluate: Callable[[TwoViewModel], Row] | None = None,
    on_step: Callable[[float], None] = lambda progress: None,
    on_checkpoint: Callable[[Checkpoint], None] = lambda checkpoint: None,
    resume: Checkpoint | None = None,
) -> list[Row]:
    """Train `model` in place and return its history. A callback stops it by raising."""
    rank, world = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
    batch_size = min(schedule.batch_size, len(pairs))
    if batch_size < 2 * world:
        raise ValueError(f"A batch needs {2 * world} rows or more; this one has {batch_size}.")
    per_epoch = len(pairs) // batch_size  # other rows are left over in each epoch
    total = schedule.epochs * per_epoch

    model.to(hardware.device)
    step = (CapturedStep if hardware.cuda_graph else Step)(
        model, pairs, hardware, schedule.weight_decay
    )
    history = list(resume.history) if resume else []
    if resume:
        step.restore(resume.state)

    with hardware.claimed():
        for first, last in list(_stretches(schedule, per_epoch))[len(history) :]:
            started = time.perf_counter()
            order = np.random.default_rng([seed, first // per_epoch]).permutation(len(pairs))
            batches = torch.as_tensor(order[: per_epoch * batch_size], device=hardware.device)
            batches = batches.view(per_epoch, batch_size)[:, rank::world]
            torch.manual_seed(
                int(np.random.SeedSequence([seed, first, rank, 1]).generate_state(1)[0])
            )

            model.train()
            step.loss_sum.zero_()
            for done in range(first, last):
                step(batches[done % per_epoch], schedule.rate_at(done / total), done / total)
                on_step((done + 1) / total)
            if world > 1:
                dist.all_reduce(step.loss_sum)
            loss = step.loss_sum.item() / world / (last - first)  # the one wait for the device
            if not math.isfinite(loss) or not all(p.sum().isfinite() for p in model.parameters()):
                raise FloatingPointError(
                    f"The loss stopped being finite in epoch {first // per_epoch + 1}. "
                    "Train again with a lower learning rate."
                )
            trained = time.perf_counter()

            model.eval()
            torch.manual_seed(seed)  # the same noise each time, so that curves show only learning
            with torch.no_grad(), hardware.autocast():
                scores = evaluate(model) if evaluate and rank == 0 else {}
            before = history[-1] if history else {"seconds": 0.0, "evaluation_seconds": 0.0}
            now = time.perf_counter()
            history.append(
                {
                    "epoch": last / per_epoch,
                    "seconds": before["seconds"] + now - started,
                    "evaluation_seconds": before["evaluation_seconds"] + now - trained,
                    "training_loss": loss,
                    **scores,
                }
            )
            if rank == 0:
                on_checkpoint(Checkpoint(history, step.state()))
    model.zero_grad()
    model.eval()
    return history


def _stretches(schedule: Schedule, per_epoch: int) -> Iterator[tuple[int, int]]:
    """Each stretch's first step and the step after its last. None crosses an epoch's end."""
    parts = min(schedule.evaluations_per_epoch, per_epoch)
    return pairwise(part * per_epoch // parts for part in range(schedule.epochs * parts + 1))
