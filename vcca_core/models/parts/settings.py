"""The settings of k-means and the NMF family."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from vcca_core.arrays import Matrix
from vcca_core.models.settings import Data, DataDefaults, Layers, MethodSettings, Width

LABELS = {"k-means": "k-means", "nmf": "NMF", "semi-nmf": "Semi-NMF", "convex-nmf": "Convex-NMF"}
PURPOSES = {
    "k-means": "Puts each row of view 1 in one cluster.",
    "nmf": "Builds view 1 by adding parts, none of them negative.",
    "semi-nmf": "NMF whose parts may be negative, as soft clusters.",
    "convex-nmf": "Semi-NMF whose parts are blends of real rows.",
    "deep-semi-nmf": "Semi-NMF in layers, for parts made of parts.",
}


def _parts(data: Data) -> int:
    """Two even for one column, since a single part cannot tell high from low."""
    return min(10, max(data.x.columns, 2), data.training_rows - 1)


class Factorisation(MethodSettings):
    group = "factorised"
    model_class = "vcca_core.models.parts.model:PartsModel"
    by_gradient, one_view = False, True
    data_defaults: ClassVar[DataDefaults] = {"n_components": _parts}

    n_components: Width = 10
    rounds: Annotated[int, Field(ge=1, le=100_000)] = 200

    @property
    def label(self) -> str:
        return LABELS.get(self.method, "Deep Semi-NMF")

    @property
    def purpose(self) -> str:
        return PURPOSES[self.method]

    @property
    def layers(self) -> list[int]:
        return [*getattr(self, "hidden", ()), self.n_components]

    def check_values(self, x: Matrix, y: Matrix, training_rows: int) -> None:
        if self.method == "nmf" and x.min() < 0:
            raise ValueError("Negative values in data: NMF needs 0 or more. Semi-NMF takes any.")
        if (most := max(self.layers)) > training_rows:
            raise ValueError(f"{most} parts need as many rows, and there are {training_rows}.")


class PartsSettings(Factorisation):
    method: Literal["k-means", "nmf", "semi-nmf", "convex-nmf"] = "nmf"


class DeepSemiNMFSettings(Factorisation):
    data_defaults: ClassVar[DataDefaults] = {
        "n_components": _parts,
        "hidden": lambda data: (min(4 * _parts(data), data.rows // 2, data.training_rows),),
    }

    method: Literal["deep-semi-nmf"] = "deep-semi-nmf"
    hidden: Layers = (64,)
