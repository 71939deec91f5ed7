"""A view kept on the device, from which batches are cut without waiting for it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from vcca_core.arrays import Matrix, is_sparse


def resident(values: Matrix, device: torch.device) -> Callable[[Tensor], Tensor]:
    """From row numbers to dense rows."""
    if not is_sparse(values):
        table = torch.as_tensor(values, device=device)
        return lambda rows: table.index_select(0, rows)

    # Each row is read as if it were the fullest, since a varying shape would mean a wait.
    places = torch.arange(int(np.diff(values.indptr).max()), device=device)
    parts = values.indptr, values.indices, values.data
    starts, columns, entries = (torch.as_tensor(part, device=device) for part in parts)
    width = values.shape[1]

    def batch(rows: Tensor) -> Tensor:
        at = starts[rows, None] + places
        inside = at < starts[rows + 1, None]
        at = at * inside
        rows_out = entries.new_zeros(len(rows), width)
        return rows_out.scatter_add_(1, columns[at].long(), entries[at] * inside)

    return batch
