"""The settings of the methods that need no gradient. The estimators explain each field."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings.base import Layers, MethodSettings, Positive, Weight, Width

Rounds = Annotated[int, Field(ge=1, le=100_000)]


class CCASettings(MethodSettings):
    module = "cca.CCAModel"
    by_gradient = False

    method: Literal["cca", "pcca"] = "cca"
    n_components: Width = 10
    ridge: Weight | None = None

    @property
    def label(self) -> str:
        return "CCA" if self.method == "cca" else "Probabilistic CCA"


class KernelCCASettings(MethodSettings):
    module = "kernel_cca.KernelCCAModel"
    by_gradient = False
    decodes = False

    method: Literal["kcca"] = "kcca"
    n_components: Width = 10
    n_landmarks: Width = 1000
    bandwidth: Positive = 1.0
    ridge: Positive = 0.01

    @property
    def label(self) -> str:
        return "Kernel CCA"


class _OneView(MethodSettings):
    by_gradient = False
    one_view = True

    def keeps_units(self, index: int) -> bool:
        return True


class RawSettings(_OneView):
    module = "pca.RawModel"

    method: Literal["raw"] = "raw"

    @property
    def label(self) -> str:
        return "Raw inputs"


class PCASettings(_OneView):
    module = "pca.PCAModel"

    method: Literal["pca"] = "pca"
    n_components: Width = 10

    @property
    def label(self) -> str:
        return "PCA"


_PARTS = {"k-means": "k-means", "nmf": "NMF", "semi-nmf": "Semi-NMF", "convex-nmf": "Convex-NMF"}


class PartsSettings(_OneView):
    module = "parts.PartsModel"

    method: Literal["k-means", "nmf", "semi-nmf", "convex-nmf", "deep-semi-nmf"] = "nmf"
    n_components: Width = 10
    hidden: Layers = (64,)  # of Deep Semi-NMF alone
    rounds: Rounds = 200

    @property
    def label(self) -> str:
        return _PARTS.get(self.method, "Deep Semi-NMF")
