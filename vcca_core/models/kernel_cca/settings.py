"""The settings of kernel CCA. `vcca_core.KernelCCA` explains each."""

from typing import ClassVar, Literal

from vcca_core.models.settings import DataDefaults, MethodSettings, Positive, Width


class KernelCCASettings(MethodSettings):
    title = "Kernel CCA"
    group = "coordinated"
    model_class = "vcca_core.models.kernel_cca.model:KernelCCAModel"
    by_gradient = decodes = False
    data_defaults: ClassVar[DataDefaults] = {
        "n_landmarks": lambda data: min(data.rows, 1000),
        # With few rows, a light ridge would let the kernel match any two views.
        "ridge": lambda data: 300 / data.rows,
    }

    method: Literal["kcca"] = "kcca"
    n_components: Width = 10
    n_landmarks: Width = 1000
    bandwidth: Positive = 1.0
    ridge: Positive = 0.01

    @property
    def purpose(self) -> str:
        return "CCA that can follow a curved relation, without a network."
