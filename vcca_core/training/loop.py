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

from vcca_core.arrays import subsample
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings import MethodSettings, Shapes
from vcca_core.training.hardware import Hardware
from vcca_core.training.schedule import Schedule
from vcca_core.training.step import CapturedStep, State, Step

Row = dict[str, float]
MAX_WEIGHTS = 500_000_000


@dataclass(frozen=True)
class Checkpoint:
    """All that training needs to go on. The tensors are live: copy them to keep them."""

    history: list[Row] = field(default_factory=list)
    state: State = field(default_factory=dict)


def require_buildable(settings: MethodSettings, shapes: Shapes) -> None:
    """Whatever a model objects to, and an absurd size, found without allocating anything."""
    with torch.device("meta"):
        size = settings.build(shapes).n_weights
    if size > MAX_WEIGHTS:
        raise ValueError(f"That model has {size:,} weights, and the limit is {MAX_WEIGHTS:,}.")


def new_model(settings: MethodSettings, shapes: Shapes, pairs: Pairs, seed: int) -> TwoViewModel:
    if not settings.by_gradient:
        return settings.build(shapes)
    require_buildable(settings, shapes)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        model = settings.build(shapes)
        model.start_from(*(torch.tensor(subsample(view, 10_000)) for view in (pairs.x, pairs.y)))
    return model


def train(
    model: TwoViewModel,
    pairs: Pairs,
    schedule: Schedule | None,
    hardware: Hardware,
    seed: int,
    *,
    evaluate: Callable[[TwoViewModel], Row] | None = None,
    on_step: Callable[[float], None] = lambda progress: None,
    on_checkpoint: Callable[[Checkpoint], None] = lambda checkpoint: None,
    resume: Checkpoint | None = None,
) -> list[Row]:
    """Train `model` in place and return its history. A callback stops it by raising.

    A method that needs no gradient has no schedule, and a history of one row.
    """
    history = [{"epoch": 0.0, "seconds": 0.0, "evaluation_seconds": 0.0}]
    if schedule:
        with hardware.claimed(model.n_weights * min(schedule.batch_size, len(pairs))):
            history = _descend(
                model, pairs, schedule, hardware, seed, evaluate, on_step, on_checkpoint, resume
            )
        model.zero_grad()
    started = time.perf_counter()
    with torch.no_grad():
        model.eval().solve(pairs, seed)
        model.diagnose(pairs)
    history[-1]["seconds"] += time.perf_counter() - started
    return history


def _descend(
    model: TwoViewModel,
    pairs: Pairs,
    schedule: Schedule,
    hardware: Hardware,
    seed: int,
    evaluate: Callable[[TwoViewModel], Row] | None,
    on_step: Callable[[float], None],
    on_checkpoint: Callable[[Checkpoint], None],
    resume: Checkpoint | None,
) -> list[Row]:
    rank, world = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
    rows = model.learning_rows(len(pairs))
    batch_size = min(schedule.batch_size, len(rows))
    if batch_size < model.min_batch * world:
        raise ValueError(
            f"With {model.sizes['z']} dimensions in z, a batch needs {model.min_batch * world} "
            f"rows or more; this one has {batch_size}."
        )
    if schedule.patience and (world > 1 or not evaluate):
        raise ValueError("Stopping early needs tuning rows and a single process. Set epochs.")
    per_epoch = len(rows) // batch_size  # other rows are left over in each epoch
    total = schedule.epochs * per_epoch

    kind = CapturedStep if hardware.cuda_graph and model.capturable else Step
    step = kind(hardware.place(model), pairs, hardware, schedule)
    history = list(resume.history) if resume else []
    if resume:
        step.restore(resume.state)

    phases = sorted({0, *(math.ceil(end * total) for end in model.phase_ends), total})
    stretches = list(_stretches(schedule, per_epoch, phases))[len(history) :]
    model.eval().review(pairs, stretches[0][0] / total if stretches else 1)
    for first, last in stretches:
        if schedule.patience and _since_best(history) >= schedule.patience:
            break
        started = time.perf_counter()
        hardware.seed(int(np.random.SeedSequence([seed, first, rank, 1]).generate_state(1)[0]))
        model.train()
        step.loss_sum.zero_()
        begin, end = next((begin, end) for begin, end in pairwise(phases) if first < end)
        for done in range(first, last):
            if done == first or done % per_epoch == 0:
                order = np.random.default_rng([seed, done // per_epoch]).permutation(rows)
                batches = torch.as_tensor(order[: per_epoch * batch_size], device=hardware.device)
                batches = batches.view(per_epoch, batch_size)[:, rank::world]
            rate = schedule.rate_at((done - begin) / (end - begin))
            step(batches[done % per_epoch], rate, done / total)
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

        model.eval().review(pairs, last / total)
        hardware.seed(seed)  # the same noise each time, so that curves show only learning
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
        if schedule.patience and _since_best(history) == 0:
            step.remember_best()
        if rank == 0:
            on_checkpoint(Checkpoint(history, step.state()))
    if schedule.patience:
        model.load_state_dict(step.best)
    return history


def _since_best(history: list[Row]) -> int:
    """How many evaluations ago the loss on the tuning split was lowest."""
    losses = np.nan_to_num([row["loss"] for row in history], nan=np.inf)
    return len(losses) - 1 - int(losses.argmin()) if history else 0


def _stretches(schedule: Schedule, per_epoch: int, phases: list[int]) -> Iterator[tuple[int, int]]:
    """Each stretch's first step and the step after its last."""
    parts = min(schedule.evaluations_per_epoch, per_epoch)
    count = schedule.epochs * parts
    ends = [*range(0, count, schedule.epochs_per_evaluation), count]
    early = min(schedule.first_evaluation or 0, phases[-1])
    return pairwise(sorted({early, *phases, *(end * per_epoch // parts for end in ends)}))
