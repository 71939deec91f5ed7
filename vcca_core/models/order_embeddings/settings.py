"""The settings of order embeddings. `vcca_core.OrderEmbeddings` explains each."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings import CoderSettings, Positive, Shapes


class OrderSettings(CoderSettings):
    title = "Order embeddings"
    group = "coordinated"
    model_class = "vcca_core.models.order_embeddings.model:OrderModel"
    capturable = True
    decodes = False

    method: Literal["order-embeddings"] = "order-embeddings"
    n_components: Annotated[int, Field(ge=1, le=1024)] = 32  # a step holds it for every two rows
    margin: Positive = 0.2
    hierarchy: bool = False

    @property
    def purpose(self) -> str:
        return "Puts the general above the specific, as a caption is above its picture."

    @property
    def caveat(self) -> str:
        return "It is made for data in which view 2 is the more general."

    def keeps_units(self, index: int) -> bool:
        """One encoder needs one scale, and each view would be standardised to its own."""
        return self.hierarchy

    def check_shapes(self, shapes: Shapes) -> None:
        if self.hierarchy and shapes[0].columns != shapes[1].columns:
            raise ValueError(
                "In a hierarchy both views describe items by the same columns, but they have "
                f"{shapes[0].columns} and {shapes[1].columns}."
            )
