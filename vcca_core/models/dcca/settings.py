"""The settings of DCCA and DCCAE. Their estimators explain each."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from vcca_core.models.settings import CoderSettings, Positive


class _Correlated(CoderSettings):
    group = "coordinated"
    model_class = "vcca_core.models.dcca.model:DCCAModel"
    schedule_defaults: ClassVar[dict[str, Any]] = {"batch_size": 512}  # to measure correlations in

    ridge: Positive = 0.01
    pretraining: Annotated[float, Field(ge=0, lt=1)] = 0.0


class DCCASettings(_Correlated):
    decodes = False

    method: Literal["dcca"] = "dcca"

    @property
    def label(self) -> str:
        return "DCCA, pre-trained" if self.pretraining else "DCCA"

    @property
    def purpose(self) -> str:
        return "Trains two networks to give outputs that correlate."


class DCCAESettings(_Correlated):
    title = "DCCAE"

    method: Literal["dccae"] = "dccae"
    reconstruction: Positive = 1e-3

    @property
    def purpose(self) -> str:
        return "DCCA whose outputs must also redraw their own views."
