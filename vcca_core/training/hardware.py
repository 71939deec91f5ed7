"""Where to train, and in which precision."""

import ctypes
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
import torch.distributed as dist

from vcca_core.models.threads import threads_for
from vcca_core.training.devices import choose_device


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bfloat16: bool = False
    cuda_graph: bool = False  # for the methods that allow it

    @classmethod
    def choose(
        cls, device: str = "auto", precision: str = "auto", cuda_graph: bool = False
    ) -> Hardware:
        """CUDA, else Apple's MPS, else the CPU; bfloat16 where the silicon has it."""
        if precision not in ("auto", "float32", "bfloat16"):
            raise ValueError(f"precision must be auto, float32 or bfloat16, not {precision!r}.")
        chosen = choose_device(device)
        bfloat16 = _has_bfloat16(chosen) if precision == "auto" else precision == "bfloat16"
        one_card = chosen.type == "cuda" and not dist.is_torchelastic_launched()
        return cls(chosen, bfloat16, cuda_graph and one_card)

    def place[M: torch.nn.Module](self, model: M) -> M:
        """Apple's GPUs have given wrong gradients for BatchNorm on channels-last tensors.

        torch 2.16 mends the crash (pytorch/pytorch#188371), but #174345 and #175189 are open.
        """
        if self.device.type == "mps":
            model.to(memory_format=torch.contiguous_format)
        return model.to(self.device)

    def autocast(self) -> torch.autocast:
        # A cached cast would outlive the captured graph that it belongs to.
        return torch.autocast(self.device.type, torch.bfloat16, self.bfloat16, cache_enabled=False)

    def describe(self) -> str:
        if self.device.type == "cuda":
            name = torch.cuda.get_device_name(self.device)
        elif self.device.type == "cpu":
            processor = torch.cpu.get_capabilities().get("cpu_name", "CPU")
            threads = torch.get_num_threads()
            name = f"{processor}, " + (f"up to {threads} threads" if threads > 1 else "1 thread")
        else:
            name = "Apple GPU"
        processes = f", {dist.get_world_size()} processes" if dist.is_initialized() else ""
        return f"{name}, {'bfloat16' if self.bfloat16 else 'float32'}{processes}"

    @contextmanager
    def claimed(self, work: int) -> Iterator[None]:
        """Set the process up for steps of `work` weights times rows, and restore it afterwards."""
        devices, kind = [self.device], self.device.type
        if kind == "cpu":
            _keep_freed_memory()
            devices, kind = [], "cuda"
        try:
            with threads_for(work), torch.random.fork_rng(devices, device_type=kind):
                yield
        except RuntimeError as error:  # only CUDA's lack of memory has a class of its own
            if not re.search("out of memory|allocate memory|not enough memory", str(error)):
                raise
            raise MemoryError(
                f"Training ran out of memory on {self.describe()}. Free some and resume, or start "
                "again with a smaller batch_size or network."
            ) from error

    def seed(self, seed: int) -> None:
        # Seeding every device takes a millisecond, which is long for an epoch of a small table.
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(seed)


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32, so only real instructions count."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(features.get(f) for f in ("avx512_bf16", "amx_bf16"))


def _keep_freed_memory() -> None:
    """glibc would give each step's gradients back to the system and fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 256 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
