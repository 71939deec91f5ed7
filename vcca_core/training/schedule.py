"""How long and how fast to train."""

import math
from typing import Annotated

from pydantic import Field

from vcca_core.models.settings import Positive, Weight
from vcca_core.settings import Settings

WARM_UP = 0.1


class Schedule(Settings):
    epochs: Annotated[int, Field(ge=1, le=100_000)] = 100
    batch_size: Annotated[int, Field(ge=2)] = 200
    learning_rate: Positive = 5e-4  # the peak of the cycle
    one_cycle: bool = True  # False keeps the rate constant, as the paper's authors do
    weight_decay: Weight = 0.0
    evaluations_per_epoch: Annotated[int, Field(ge=1, le=100)] = 1
    epochs_per_evaluation: Annotated[int, Field(ge=1)] = 1  # more where an epoch is a blink
    first_evaluation: Annotated[int, Field(ge=1)] | None = None  # an early one, after so many steps
    # With it, training stops after this many evaluations with no better loss, and keeps the best.
    patience: Annotated[int, Field(ge=1)] | None = None
    evaluation_rows: Annotated[int, Field(ge=100)] = 10_000  # at most, of the tuning split

    def rate_at(self, progress: float) -> float:
        """A straight rise over the first tenth of the training, then half a cosine to zero."""
        if not self.one_cycle:
            return self.learning_rate
        if progress < WARM_UP:
            return self.learning_rate * (0.04 + 0.96 * progress / WARM_UP)
        angle = math.pi * (progress - WARM_UP) / (1 - WARM_UP)
        return self.learning_rate * (1 + math.cos(angle)) / 2
