"""Joining the other processes that `torchrun` started."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist


@contextmanager
def process_group(device: torch.device) -> Iterator[int]:
    """Yields this process's rank, which is 0 when it is alone."""
    if not (dist.is_available() and dist.is_torchelastic_launched()):
        yield 0
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield dist.get_rank()
    finally:
        dist.destroy_process_group()
