"""The settings of the contrastive loss. `vcca_core.Contrastive` explains each."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings import CoderSettings


class ContrastiveSettings(CoderSettings):
    title = "Contrastive"
    group = "coordinated"
    model_class = "vcca_core.models.contrastive.model:ContrastiveModel"
    capturable = True
    decodes = False

    method: Literal["contrastive"] = "contrastive"
    margin: Annotated[float, Field(gt=0, le=2)] = 0.5

    @property
    def purpose(self) -> str:
        return "Puts a pair closer together than a mismatch, to search one view by the other."
