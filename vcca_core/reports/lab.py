"""Where each factor of an experiment ended up, in words that claim no more than was measured."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from vcca_core.datasets.factors import Factor
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.models.lab.settings import LabSettings
from vcca_core.runs.folder import Run

CLEAR, FAINT = 0.3, 0.1  # of the way from chance to a perfect score
LATENTS = ("z", "h_x")

Mark = Literal["right", "half right", "wrong", "undecided"]


@dataclass(frozen=True)
class Finding:
    factor: Factor
    is_shared: bool
    scores: dict[str, float]  # by latent
    chance: float
    rows: int  # different pictures that it was scored on
    mismatch: float = 0.0  # the share of the pairs that have nothing in common

    def text(self, score: float) -> str:
        return f"{score:.0%}" if self.factor.kind == "class" else f"{score:z.2f}"

    def gain(self, latent: str) -> float:
        return (self.scores[latent] - self.chance) / (1 - self.chance or 1)

    @property
    def luck(self) -> float:
        """A gain that guessing seldom reaches on so few rows."""
        odds = self.chance / (1 - self.chance or 1) if self.factor.kind == "class" else 1
        return 3 * math.sqrt(odds / self.rows)

    @property
    def found_in(self) -> tuple[str, ...]:
        """The latents that hold it clearly or, failing that, the only one that holds any of it."""
        clear, faint = (
            tuple(name for name in LATENTS if self.gain(name) >= max(level, self.luck))
            for level in (CLEAR, FAINT)
        )
        return clear or (faint if len(faint) == 1 else ())

    def mark(self, guess: str) -> Mark:
        if not self.found_in:
            return "undecided"
        if guess not in self.found_in:
            return "wrong"
        return "right" if len(self.found_in) == 1 else "half right"

    @property
    def why(self) -> str:
        unit = "" if self.factor.kind == "class" else "R² "
        z, h = (f"({unit}{self.text(self.scores[name])})" for name in LATENTS)
        name, found = self.factor.title, self.found_in
        truth = (
            f"Both views have the same {name}"
            if self.is_shared
            else f"Each view has its own {name}"
        )
        if self.is_shared and self.mismatch:
            truth += f" in {1 - self.mismatch:.0%} of the pairs"
        if not found:
            few = f", on only {self.rows} test pictures" if self.luck > CLEAR else ""
            return f"{truth}, but it was not read clearly from z {z} or from h_x {h}{few}."
        some = "it" if self.gain(found[0]) >= 0.5 else "some of it"
        outcomes: dict[tuple[str, ...], str] = {
            ("z",): f"yet this model keeps {some} in z {z}, and not in h_x {h}",
            ("h_x",): f"so it cannot help z to tell a partner {z}, and h_x holds {some} {h}",
            LATENTS: f"yet this model leaves it in z {z} as well as in h_x {h}",
        }
        if self.is_shared:
            outcomes = {
                (
                    "z",
                ): f"so z learnt {some} from the other view {z}, and h_x has little use for it {h}",
                ("h_x",): f"but this model's z missed it {z}, and h_x took {some} instead {h}",
                LATENTS: f"and z holds {some} {z}, but this model also leaves it in h_x {h}",
            }
        return f"{truth}, {outcomes[found]}."


def findings(dataset: Lab, scores: Mapping[str, float]) -> list[Finding]:
    """From a run's scores, or from a row of its history."""
    return [
        Finding(
            factor,
            factor.name in dataset.shared_factors,
            {name: scores[f"{factor.name}_from_{name}"] for name in LATENTS},
            scores[f"{factor.name}_by_chance"],
            dataset.tested_pictures,
            dataset.experiment.mismatch,
        )
        for factor in dataset.factors
        if all(f"{factor.name}_from_{name}" in scores for name in LATENTS)
    ]


def lab_lines(run: Run, scores: Mapping[str, float]) -> list[str]:
    """What a run of the Lab found, a sentence at a time. Nothing for any other run."""
    if not isinstance(run.dataset, Lab) or "size_of_z" not in scores:
        return []
    return [about_z(run, scores), *(found.why for found in findings(run.dataset, scores))]


def about_z(run: Run, scores: Mapping[str, float]) -> str:
    size = scores["size_of_z"]
    if not isinstance(run.config.recipe.model, LabSettings):
        return f"z has {size:.0f} dimensions, as was set: this model does not test them."
    if not size:
        return "z is empty: the two views agree on no direction more than chance would give."
    return f"The two views agree on {size:.0f} direction{'s' * (size > 1)}, which z keeps."
