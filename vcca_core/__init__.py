"""Deep Variational CCA: what two views of the same thing share, and what each keeps to itself.

The public names load on first use, because torch takes seconds to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vcca_core.data.digit import read_digit
    from vcca_core.data.noisy_mnist import noisy_mnist
    from vcca_core.estimators.loading import load
    from vcca_core.estimators.vcca import VCCA
    from vcca_core.estimators.vcca_cross import VCCACross

__all__ = ["VCCA", "VCCACross", "load", "noisy_mnist", "read_digit"]

_MODULES = {
    "VCCA": "estimators.vcca",
    "VCCACross": "estimators.vcca_cross",
    "load": "estimators.loading",
    "noisy_mnist": "data.noisy_mnist",
    "read_digit": "data.digit",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
