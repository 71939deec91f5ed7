"""The settings of VCCA. `vcca_core.VCCA` explains each."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from vcca_core.models import settings as common
from vcca_core.models.settings import MANY_ROWS, Positive, Shapes, Share, ViewShape, Weight

Likelihood = Literal["auto", "bernoulli", "gaussian"]


class VCCASettings(common.MethodSettings):
    group = "joint"
    model_class = "vcca_core.models.vcca.model:VCCAModel"
    capturable = True
    data_defaults: ClassVar[common.DataDefaults] = {
        "n_components": lambda data: min(32, max(4, data.rows // 4)),
        "n_private": lambda data: min(8, max(1, min(data.x.columns, data.y.columns) // 2)),
        "hidden": lambda data: (
            (64,) if data.rows < 300 else (256,) if data.rows < MANY_ROWS else (256, 256)
        ),
        # Few columns can spare none.
        "dropout": lambda data: 0.2 if data.rows < MANY_ROWS and data.x.columns >= 20 else 0.05,
        # With few rows, a heavy weight would pay z to memorise them.
        "cross_prediction": lambda data: round(min(max(data.rows / 200, 3), 20), 1),
        "initialisation": lambda data: (
            "narrow" if data.rows >= MANY_ROWS or data.x.unit_interval else "he"
        ),
    }

    method: Literal["vcca"] = "vcca"
    n_components: common.Width = 40
    n_private: Annotated[int, Field(ge=0, le=common.MAX_WIDTH)] = 30
    mu: Share = 1.0
    hidden: common.AnyLayers = (1024, 1024, 1024)
    dropout: common.Dropout = 0.2
    likelihoods: tuple[Likelihood, Likelihood] = ("auto", "auto")
    stds: tuple[Positive | None, Positive | None] = (None, None)
    min_std: Positive = 0.02
    view_weights: tuple[Weight, Weight] = (1.0, 1.0)
    cross_prediction: Weight = 0.0
    orthogonality: Weight = 0.0
    n_samples: Annotated[int, Field(ge=1, le=1000)] = 1
    initialisation: Literal["torch", "uniform", "he", "narrow"] = "narrow"
    warm_up: Share = 0.05

    @property
    def label(self) -> str:
        return ("bi-" if self.mu < 1 else "") + ("VCCA-private" if self.n_private else "VCCA")

    @property
    def has_private(self) -> bool:
        return self.n_private > 0

    @property
    def variant(self) -> str:
        weights = "" if self.view_weights == (1, 1) else ", views weighted {:g} to {:g}"
        return f"width {max(self.hidden, default=0):,}" + weights.format(*self.view_weights)

    @property
    def description(self) -> str:
        if self.cross_prediction:
            return f"{self.label} with cross-prediction"
        return f"the paper's {self.label} at {self.variant}"

    @property
    def purpose(self) -> str:
        if self.n_private:
            return "VCCA with a private variable for what each view keeps to itself."
        return "Learns one uncertain z from which both views can be drawn."

    def likelihood(self, index: int, shape: ViewShape) -> str:
        kind = self.likelihoods[index]
        if kind == "auto" and shape.binary and not self.stds[index]:
            return "Bernoulli"
        return "Bernoulli" if kind == "bernoulli" else "Gaussian"

    @property
    def is_bound(self) -> bool:
        penalised = self.cross_prediction or (self.orthogonality and self.n_private)
        return self.view_weights == (1, 1) and not penalised

    def keeps_units(self, index: int) -> bool:
        return self.likelihoods[index] == "bernoulli"

    def check_shapes(self, shapes: Shapes) -> None:
        for number, kind, std, shape in zip("12", self.likelihoods, self.stds, shapes, strict=True):
            if kind == "bernoulli" and not shape.unit_interval:
                raise ValueError(
                    f"View {number} has values outside [0, 1], so it cannot be Bernoulli. "
                    'Give it the likelihood "gaussian".'
                )
            if kind == "bernoulli" and std:
                raise ValueError(f"View {number} is Bernoulli, so its entry in stds must be None.")
