"""One step of training: a batch, its gradient, and fused AdamW."""

from itertools import compress
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.adamw import adamw

from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.training.hardware import Hardware
from vcca_core.training.resident import resident
from vcca_core.training.schedule import Schedule

State = dict[str, Tensor]
_ADAM: dict[str, Any] = {"fused": True, "amsgrad": False, "maximize": False}
_ADAM |= {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8}


class Step:
    """Holds the data and the optimiser on the device. A call never waits for the device."""

    def __init__(
        self, model: TwoViewModel, pairs: Pairs, hardware: Hardware, schedule: Schedule
    ) -> None:
        device = hardware.device
        self.model, self.hardware = model, hardware
        self.options: dict[str, Any] = _ADAM | {"weight_decay": schedule.weight_decay}
        self.x, self.y = resident(pairs.x, device), resident(pairs.y, device)
        self.network: nn.Module = model
        if dist.is_initialized():
            self.network = DistributedDataParallel(
                model, gradient_as_bucket_view=True, find_unused_parameters=model.has_phases
            )
        self.parameters = dict(model.named_parameters())
        self.moments = {
            "first": [torch.zeros_like(p) for p in self.parameters.values()],
            "second": [torch.zeros_like(p) for p in self.parameters.values()],
            "count": [torch.zeros((), device=device) for _ in self.parameters],
        }
        self.best: State = {}
        if schedule.patience:
            self.best = {name: value.clone() for name, value in model.state_dict().items()}
        # These are tensors so that a captured graph sees them change.
        self.rate, self.progress, self.loss_sum = (torch.zeros((), device=device) for _ in range(3))

    def __call__(self, rows: Tensor, rate: float, progress: float) -> None:
        self.rate.fill_(rate)
        self.progress.fill_(progress)
        self.run(rows)

    def run(self, rows: Tensor) -> None:
        self.model.zero_grad()
        with self.hardware.autocast():
            loss = self.network(self.x(rows), self.y(rows), self.progress).terms["loss"]
        loss.backward()
        used = [p.grad is not None for p in self.parameters.values()]
        parameters: list[Tensor] = list(compress(self.parameters.values(), used))
        first, second, count = (list(compress(values, used)) for values in self.moments.values())
        gradients = [p.grad for p in parameters if p.grad is not None]
        with torch.no_grad():
            self.loss_sum += loss
            # The function, because the AdamW class spends seconds importing torch's compiler.
            adamw(parameters, gradients, first, second, [], count, lr=self.rate, **self.options)

    def remember_best(self) -> None:
        for name, value in self.model.state_dict().items():
            self.best[name].copy_(value)

    def state(self) -> State:
        """The live tensors that a later step depends on, by name."""
        tensors = {f"model.{name}": value for name, value in self.model.state_dict().items()}
        tensors |= {f"best.{name}": value for name, value in self.best.items()}
        for kind, values in self.moments.items():
            tensors |= {f"{kind}.{n}": v for n, v in zip(self.parameters, values, strict=True)}
        return tensors

    def restore(self, state: State) -> None:
        live = self.state()
        if {n: t.shape for n, t in live.items()} != {n: t.shape for n, t in state.items()}:
            raise ValueError("The saved training state does not belong to this model.")
        for name, tensor in live.items():
            tensor.copy_(state[name])


class CapturedStep(Step):
    """The same step as one CUDA graph, which saves launching hundreds of small kernels."""

    graph: torch.cuda.CUDAGraph | None = None

    def run(self, rows: Tensor) -> None:
        with torch.cuda.device(self.hardware.device):
            if self.graph is None:
                self.graph = self._capture(rows)
            self.rows.copy_(rows)
            self.graph.replay()

    def _capture(self, rows: Tensor) -> torch.cuda.CUDAGraph:
        """Capture needs real steps as a warm-up, so whatever they change is put back."""
        self.rows = rows.clone()
        before = {name: tensor.clone() for name, tensor in self.state().items()}
        loss_sum = self.loss_sum.clone()
        graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        with torch.random.fork_rng([self.hardware.device]):
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                for _ in range(3):
                    super().run(self.rows)
            torch.cuda.current_stream().wait_stream(side)
            self.model.zero_grad()
            with torch.cuda.graph(graph, stream=side):
                super().run(self.rows)
        self.restore(before)
        self.loss_sum.copy_(loss_sum)
        return graph
