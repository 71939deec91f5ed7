"""Dropout and dense layers for the CPU, where torch's dropout costs more than the layer beside it.

Given the same masks they yield the values and gradients of `F.dropout`, `F.linear` and `relu`.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

_LEVELS = 2**16
_SAME_WIDTH = {2: torch.int16, 4: torch.int32, 8: torch.int64}


def keep_mask(shape: torch.Size, rate: float) -> tuple[Tensor, float]:
    """Zeros and ones, and the factor that restores the mean of what is kept.

    Each random 64-bit integer decides four units, and NumPy makes them faster than torch does.
    Its seed comes from torch, whose random state so decides all.
    """
    dropped = round(rate * _LEVELS)
    words = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-shape.numel() // 4))
    mask = torch.from_numpy(words.view(np.int16)[: shape.numel()]).ge_(dropped - _LEVELS // 2)
    return mask.view(shape), _LEVELS / (_LEVELS - dropped)


def dropout(inputs: Tensor, rate: float) -> Tensor:
    if not rate:
        return inputs
    mask, scale = keep_mask(inputs.shape, rate)
    return (inputs * mask).mul_(scale)


def dense(inputs: Tensor, weight: Tensor, bias: Tensor, relu: bool, rate: float) -> Tensor:
    """A linear layer on (n, in) inputs; with `relu`, then a ReLU and dropout at `rate`."""
    if torch.is_autocast_enabled("cpu"):
        inputs = inputs.to(torch.get_autocast_dtype("cpu"))
    outputs: Tensor = _Dense.apply(inputs, weight, bias, relu, rate)
    return outputs


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, relu: bool, rate: float
    ) -> Tensor:
        weight = weight.to(inputs.dtype)
        shape = torch.Size([len(inputs), len(weight)])
        mask, scale = keep_mask(shape, rate) if relu and rate else (None, 1.0)
        outputs = torch.addmm(bias.to(inputs.dtype), inputs, weight.T, beta=scale, alpha=scale)
        if relu:
            outputs.relu_()
        if mask is not None:  # a float's bits times 0 or 1, which spares converting the mask
            outputs.view(_SAME_WIDTH[outputs.element_size()]).mul_(mask)
        ctx.relu, ctx.scale = relu, scale
        ctx.save_for_backward(inputs, weight, outputs if relu else None)
        return outputs

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        (grad,) = grads
        inputs, weight, outputs = ctx.saved_tensors
        if ctx.relu:
            # A unit is positive only if it was both active and kept, so no mask is stored.
            grad = torch.ops.aten.threshold_backward(grad, outputs, 0)
            if ctx.scale != 1:
                grad.mul_(ctx.scale)
        grad_inputs = grad @ weight if ctx.needs_input_grad[0] else None
        return grad_inputs, grad.T @ inputs, grad.sum(0), None, None
