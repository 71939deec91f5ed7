"""The settings of the deep baselines. The estimators explain each field."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings.base import (
    AnyLayers,
    Dropout,
    MethodSettings,
    Positive,
    Weight,
    Width,
)


class _Networks(MethodSettings):
    n_components: Width = 10
    hidden: AnyLayers = (256, 256)
    dropout: Dropout = 0.1


class _Correlated(_Networks):
    module = "dcca.DCCAModel"

    ridge: Positive = 0.01
    pretraining: Annotated[float, Field(ge=0, lt=1)] = 0.0


class DCCASettings(_Correlated):
    decodes = False

    method: Literal["dcca"] = "dcca"

    @property
    def label(self) -> str:
        return "DCCA, pre-trained" if self.pretraining else "DCCA"


class DCCAESettings(_Correlated):
    method: Literal["dccae"] = "dccae"
    reconstruction: Positive = 1e-3

    @property
    def label(self) -> str:
        return "DCCAE"


class ContrastiveSettings(_Networks):
    module = "contrastive.ContrastiveModel"
    decodes = False

    method: Literal["contrastive"] = "contrastive"
    margin: Annotated[float, Field(gt=0, le=2)] = 0.5

    @property
    def label(self) -> str:
        return "Contrastive"


class MVAESettings(_Networks):
    module = "mvae.MVAEModel"

    method: Literal["mvae"] = "mvae"
    cross_entropy: bool = False
    view_weights: tuple[Weight, Weight] = (1.0, 1.0)

    @property
    def label(self) -> str:
        return "MVAE-var" if self.cross_entropy else "MVAE"

    def keeps_units(self, index: int) -> bool:
        return self.cross_entropy and index == 1


class CorrNetSettings(_Networks):
    module = "corrnet.CorrNetModel"

    method: Literal["corrnet"] = "corrnet"
    correlation: Weight = 2.0

    @property
    def label(self) -> str:
        return "CorrNet"
