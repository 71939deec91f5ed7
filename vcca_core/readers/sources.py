"""The bytes of a picture or a sound, however it was given."""

from os import PathLike
from pathlib import Path
from typing import IO

MAX_MEGABYTES = 50

Source = str | PathLike[str] | bytes | IO[bytes]


def read_bytes(source: Source) -> bytes:
    if isinstance(source, str | PathLike):
        try:
            with Path(source).open("rb") as file:
                return read_bytes(file)
        except OSError as error:
            raise ValueError(f"{source} cannot be opened: {error.strerror}.") from None
    limit = MAX_MEGABYTES << 20
    content = source if isinstance(source, bytes) else source.read(limit + 1)
    if len(content) > limit:
        raise ValueError(f"The file is too large: the limit is {MAX_MEGABYTES} MB.")
    if not content:
        raise ValueError("The file is empty.")
    return content
