"""What a user says of their tables: which columns are not features, and how frames are arranged."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator, model_validator

Normalisation = Literal["none", "utterance", "speaker"]
Mark = Literal[".", ","]


class Layout(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    id: str | None = None  # None looks for one. After pairing, the heading of the rows' IDs
    key: tuple[str, ...] = ()  # the columns that together name a row, if `id` is not enough
    key_in_view_2: tuple[str, ...] = ()  # filled in by pairing, as its headings may differ
    by_order: bool = False
    labels: tuple[str, ...] = ()  # several are the zeros and ones of a multi-label task
    group: str | None = None  # such as the speaker. No group is in two splits
    ignore: tuple[str, ...] = ()
    utterance: str | None = None
    window: Annotated[int, Field(ge=1, le=101)] = 1  # frames, centred on each row
    normalise: tuple[Normalisation, Normalisation] = ("none", "none")
    encoding: str | None = None  # of text that is not UTF-8. None is Windows-1252
    decimal: Mark | None = None  # None goes by what the file's numbers show
    missing: tuple[FiniteFloat, ...] | None = None  # codes for a missing value. None looks for them
    # Filled in for each view, by column, so that new rows are read as the first ones were.
    categories: tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]] = ({}, {})
    missing_codes: tuple[dict[str, tuple[float, ...]], dict[str, tuple[float, ...]]] = ({}, {})

    @field_validator("missing", mode="before")
    @classmethod
    def _may_be_none(cls, codes: object) -> object:
        """The command and the page say "none" where no number is a code."""
        return () if codes == ["none"] else codes

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError("there is no such encoding. Try a name like windows-1251") from None
        return name

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.id_columns and self.by_order:
            raise ValueError("rows pair by an ID column or by order, not both")
        if self.window % 2 == 0:
            raise ValueError("a window is centred on its frame, so its length must be odd")
        if not self.utterance and (self.window > 1 or "utterance" in self.normalise):
            raise ValueError("windows and normalising by utterance need the utterance column")
        if not self.group and "speaker" in self.normalise:
            raise ValueError("normalising by speaker needs the speakers as the group column")
        return self

    @property
    def id_columns(self) -> tuple[str, ...]:
        return self.key or ((self.id,) if self.id else ())

    @property
    def arranges_frames(self) -> bool:
        return bool(self.utterance) or "speaker" in self.normalise

    def named_columns(self) -> list[str]:
        named = (*self.id_columns, self.group, self.utterance, *self.labels, *self.ignore)
        return [column for column in named if column]
