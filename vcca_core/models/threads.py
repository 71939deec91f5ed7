"""How many of torch's threads a piece of work is worth."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

_WORTH_THREADS = 50_000_000  # below it, threads spend longer waiting for each other than working


@contextmanager
def threads_for(work: int) -> Iterator[None]:
    """For passes of `work` weights times rows."""
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if work > _WORTH_THREADS else 1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
