"""The settings of VCCA and of our variant. The estimators explain each field."""

from typing import Annotated, Literal

from pydantic import Field

from vcca_core.models.settings.base import (
    MAX_WIDTH,
    AnyLayers,
    Dropout,
    Layers,
    Likelihood,
    MethodSettings,
    Positive,
    Share,
    ViewShape,
    Weight,
    Width,
)


class VCCASettings(MethodSettings):
    module = "vcca.VCCAModel"

    method: Literal["vcca"] = "vcca"
    n_components: Width = 40
    n_private: Annotated[int, Field(ge=0, le=MAX_WIDTH)] = 30
    mu: Share = 1.0
    hidden: AnyLayers = (1024, 1024, 1024)
    dropout: Dropout = 0.2
    likelihoods: tuple[Likelihood, Likelihood] = ("auto", "auto")
    stds: tuple[Positive | None, Positive | None] = (None, None)
    min_std: Positive = 0.02
    view_weights: tuple[Weight, Weight] = (1.0, 1.0)
    cross_prediction: Weight = 0.0
    orthogonality: Weight = 0.0
    n_samples: Annotated[int, Field(ge=1, le=1000)] = 1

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

    def likelihood(self, index: int, shape: ViewShape) -> str:
        return "Bernoulli" if self.is_bernoulli(index, shape) else "Gaussian"

    @property
    def is_deep(self) -> bool:
        return len(self.hidden) > 1

    @property
    def is_bound(self) -> bool:
        penalised = self.cross_prediction or (self.orthogonality and self.n_private)
        return self.view_weights == (1, 1) and not penalised

    def keeps_units(self, index: int) -> bool:
        return self.likelihoods[index] == "bernoulli"

    def is_bernoulli(self, index: int, shape: ViewShape) -> bool:
        kind = self.likelihoods[index]
        return kind == "bernoulli" or (kind == "auto" and shape.binary and not self.stds[index])


class CrossSettings(MethodSettings):
    module = "vcca_cross.CrossModel"

    method: Literal["vcca-cross"] = "vcca-cross"
    n_components: Width = 9
    n_private: Width = 4
    n_private_y: Width = 16
    convolutions: Annotated[
        tuple[tuple[Width, Literal[1, 2]], ...], Field(min_length=1, max_length=16)
    ] = ((32, 2), (32, 1), (64, 2), (64, 1))
    hidden: Layers = (384, 384)
    hidden_y: Layers = (256, 256)
    jitter: Annotated[float, Field(ge=0, le=3)] = 1.0
    cross_weight: Positive = 120.0
    matching: Weight = 600.0
    private_kl_weight: Positive = 2.0
    decorrelation: Weight = 100.0
    consistency: Weight = 5.0

    @property
    def label(self) -> str:
        return "VCCA-cross"

    @property
    def variant(self) -> str:
        return "" if self.jitter else "without jitter"

    @property
    def description(self) -> str:
        return "our variant, in which z learns only by predicting view 2"

    @property
    def has_private(self) -> bool:
        return True

    def keeps_units(self, index: int) -> bool:
        return True
