"""Keeping NumPy's and SciPy's linear algebra to one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For many small products and factorisations.

    Each library has a pool whose idle threads spin, and so starve the other's. On two cores that
    doubles the time, and beside a busy program it is far worse.
    """
    with _pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _pools() -> ThreadpoolController:
    import_module("scipy.linalg")  # only a library that is loaded is found
    return ThreadpoolController()
