"""Dropout with faster masks for the CPU, where torch's own take an eighth of a step or more."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

_LEVELS = 2**16


def dropout(inputs: Tensor, rate: float) -> Tensor:
    """Each random 64-bit integer decides four units, and NumPy makes them faster than torch does.

    Its seed comes from torch, whose random state so decides all.
    """
    if not (rate and inputs.is_cpu):
        return F.dropout(inputs, rate)
    dropped, count = round(rate * _LEVELS), inputs.numel()
    words = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-count // 4))
    kept = torch.from_numpy(words.view(np.int16)[:count]).ge_(dropped - _LEVELS // 2)
    return inputs * kept.view(inputs.shape).to(inputs.dtype).mul_(_LEVELS / (_LEVELS - dropped))
