"""Settings that are checked once, whether they come from Python, a command or a run folder."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def checked[S: BaseModel](kind: type[S], values: object) -> S:
    """Settings from plain values, or a ValueError that names each wrong one in a line."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or kind.__name__}: {fault['msg']}"
            + (
                ""
                if fault["type"] == "missing" or not fault["loc"]
                else f" (got {fault['input']!r:.60})"
            )
            for fault in error.errors()
        )
        raise ValueError("; ".join(faults)) from None
