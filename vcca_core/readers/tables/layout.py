"""What a user says of their tables: which columns are not features, and how frames are arranged."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Normalisation = Literal["none", "utterance", "speaker"]


class Layout(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    id: str | None = None  # None looks for one
    by_order: bool = False
    labels: tuple[str, ...] = ()  # several are the zeros and ones of a multi-label task
    group: str | None = None  # such as the speaker. No group is in two splits
    ignore: tuple[str, ...] = ()
    utterance: str | None = None
    window: Annotated[int, Field(ge=1, le=101)] = 1  # frames, centred on each row
    normalise: tuple[Normalisation, Normalisation] = ("none", "none")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.id and self.by_order:
            raise ValueError("rows pair by an ID column or by order, not both")
        if self.window % 2 == 0:
            raise ValueError("a window is centred on its frame, so its length must be odd")
        if not self.utterance and (self.window > 1 or "utterance" in self.normalise):
            raise ValueError("windows and normalising by utterance need the utterance column")
        if not self.group and "speaker" in self.normalise:
            raise ValueError("normalising by speaker needs the speakers as the group column")
        return self

    def named_columns(self) -> list[str]:
        return [c for c in (self.id, self.group, self.utterance, *self.labels, *self.ignore) if c]
