"""What a person chooses in the Lab."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from vcca_core.settings import Settings

FactorName = Literal["class", "tilt", "size", "weight", "hue"]
FACTORS: tuple[FactorName, ...] = get_args(FactorName)
Share = Annotated[float, Field(ge=0, le=1)]


class Experiment(Settings):
    pictures: Literal["digits", "fashion", "own"] = "digits"
    shared: tuple[FactorName, ...] = ("class",)  # both views get the same value of these
    factors: tuple[FactorName, ...] = FACTORS  # any other is left as the pictures have it
    noise: tuple[Share, Share] = (0.0, 0.0)  # the most that is added to a pixel of each view
    mismatch: Share = 0.0  # of the pairs have a view 2 that is unrelated to their view 1
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @field_validator("shared", "factors")
    @classmethod
    def _in_order(cls, names: tuple[FactorName, ...]) -> tuple[FactorName, ...]:
        return tuple(name for name in FACTORS if name in names)

    @model_validator(mode="after")
    def _shares_only_its_factors(self) -> Self:
        if absent := [name for name in self.shared if name not in self.factors]:
            raise ValueError(f"{absent[0]} cannot be shared, as it is not among the factors")
        return self

    @property
    def in_common(self) -> tuple[FactorName, ...]:
        """What the views really share."""
        return self.shared if self.mismatch < 1 else ()

    @property
    def description(self) -> str:
        """What follows "digits with"."""
        parts = [f"{listed(self.shared)} shared"] if self.factors else []
        parts += [f"noise {n:g} in view {view}" for view, n in enumerate(self.noise, 1) if n]
        if self.mismatch:
            parts.append(f"{self.mismatch:.0%} of the pairs mismatched")
        return "; ".join(parts)


def listed(names: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:]))) or "nothing"


# By the name of their shipped run.
PRESETS = {
    "lab-class": Experiment(shared=("class",)),
    "lab-tilt": Experiment(shared=("tilt",)),
    "lab-several": Experiment(shared=("class", "size", "hue")),
    "lab-nothing": Experiment(shared=()),
}
