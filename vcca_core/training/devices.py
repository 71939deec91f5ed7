"""Which devices can train. A GPU is tried first, since torch also lists one that it cannot use."""

import logging
import os
from functools import cache

import torch


def usable_devices() -> list[str]:
    """The best first."""
    return [kind for kind in _present() if not _fault(_device(kind))]


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return _device(usable_devices()[0])
    if name.partition(":")[0] not in _present():
        raise ValueError(f"There is no device {name!r}. This machine has: {', '.join(_present())}.")
    if fault := _fault(device := _device(name)):
        raise ValueError(f"The device {name} cannot train: {fault}")
    return device


def _present() -> list[str]:
    found = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    return [kind for kind, is_there in found.items() if is_there]


def _device(name: str) -> torch.device:
    if name == "cuda":
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))  # set by torchrun
    try:
        return torch.device(name)
    except RuntimeError:
        raise ValueError(f"There is no device {name!r}. Number one as in cuda:1.") from None


@cache
def _fault(device: torch.device) -> str:
    """Why the device cannot train, such as a card too old for this build of torch."""
    try:
        if device.type != "cpu":
            _try_out(device)
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        logging.getLogger(__name__).warning(
            "The GPU (%s) cannot run this build of torch, so the CPU is used: %s", device, cause
        )
        return cause
    return ""


@torch.enable_grad()
def _try_out(device: torch.device) -> None:
    """Torch's own kernels, matrix products and convolutions each come with their own builds."""
    images = torch.ones(2, 1, 4, 4, device=device, requires_grad=True)
    rows = torch.conv2d(images, images).relu().flatten(1)
    torch.autograd.grad((rows.T @ rows).sum(), images)[0].sum().item()
