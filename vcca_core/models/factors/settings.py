"""The settings of the factor model. `vcca_core.VCCAFactors` explains each."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings import MAX_WIDTH, MethodSettings, Shapes

Count = Annotated[int, Field(ge=0, le=MAX_WIDTH)]


class FactorsSettings(MethodSettings):
    """A fit replaces each None by the size that it chose."""

    group = "factorised"
    model_class = "vcca_core.models.factors.model:FactorsModel"
    by_gradient = False
    chooses_sizes = True
    thread_safe = True
    takes_missing = True
    keeps_zero = True

    method: Literal["factors"] = "factors"
    n_components: Count | None = None
    n_private: Count | None = None
    n_private_y: Count | None = None
    stored_bytes: Annotated[int, Field(ge=0)] = 0  # of the fitted arrays; only a fit sets it

    @property
    def label(self) -> str:
        return "VCCA-factors"

    @property
    def description(self) -> str:
        return "a factor model for tables: linear, and bent only where that predicts better"

    @property
    def purpose(self) -> str:
        return "Splits two tables into shared and private factors, even on few rows."

    @property
    def has_private(self) -> bool:
        return self.private_sizes != (0, 0)

    @property
    def private_sizes(self) -> tuple[int | None, int | None]:
        return self.n_private, self.n_private if self.n_private_y is None else self.n_private_y

    def check_shapes(self, shapes: Shapes) -> None:
        columns = [shape.columns for shape in shapes]
        for view, (size, count) in enumerate(zip(self.private_sizes, columns, strict=True), 1):
            if size and size > count:
                raise ValueError(
                    f"View {view} has {count} columns, too few for {size} private factors."
                )
