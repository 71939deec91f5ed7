"""Which files a zip or a folder holds, and whether they are within the limits."""

import io
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

MAX_PICTURES = 10_000
MAX_FILES = 30_000  # a Mac adds a hidden one for each picture
MAX_GIGABYTES = 2
ENDINGS = {".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".heic", ".heif"}
TOO_MANY = f"The limit is {MAX_PICTURES:,} pictures, among at most {MAX_FILES:,} files."


class Upload(NamedTuple):
    name: str  # with the folders that it lay in
    content: bytes


# The path of a folder or a zip, an uploaded zip, or the uploaded files of a folder.
type Place = str | PathLike[str] | Upload | list[Upload]


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # only ever a name: nothing is opened or written by it
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def is_picture(self) -> bool:
        hidden = any(part.startswith(".") or part == "__MACOSX" for part in self.path.parts)
        return self.path.suffix.lower() in ENDINGS and not hidden


def holds_pictures(path: str) -> bool:
    """Whether a command should take it for pictures. A zip may also be a packed table."""
    place = Path(path).expanduser()
    if place.suffix.lower() != ".zip" or not place.is_file():
        return place.is_dir()
    try:
        with ExitStack() as stack:
            return any(file.is_picture for file in list_files(place, stack))
    except ValueError:
        return True  # the picture reader says what is wrong with it


def name_of(place: Place) -> str:
    if isinstance(place, list):
        return next((_path(upload.name).parts[0] for upload in place if upload.name), "a folder")
    return _printable(place.name if isinstance(place, Upload) else Path(place).resolve().name)


def list_files(place: Place, stack: ExitStack) -> list[File]:
    """In the order of their names. They can be opened until `stack` closes."""
    files: Iterable[File]
    if isinstance(place, list):
        files = (File(_path(name), len(data), partial(io.BytesIO, data)) for name, data in place)
    elif isinstance(place, Upload):
        files = _in_zip(io.BytesIO(place.content), name_of(place), stack)
    elif (path := Path(place).expanduser()).is_dir():
        files = _in_folder(path)
    elif path.is_file():
        files = _in_zip(stack.enter_context(path.open("rb")), name_of(place), stack)
    else:
        raise ValueError(f"There is no folder or zip at {place}.")
    found = list(islice(files, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise ValueError(f"{name_of(place)} has too many files. {TOO_MANY}")
    return sorted(found, key=lambda file: file.path)


def require_within_limits(pictures: list[File]) -> None:
    if len(pictures) > MAX_PICTURES:
        raise ValueError(f"There are {len(pictures):,} pictures. {TOO_MANY}")
    if (size := sum(file.size for file in pictures)) > MAX_GIGABYTES * 10**9:
        raise ValueError(
            f"Unpacked, the pictures take {size / 1e9:.1f} GB. The limit is {MAX_GIGABYTES} GB."
        )


def _in_folder(root: Path) -> Iterator[File]:
    for visited, (folder, _, names) in enumerate(root.walk()):  # it follows no link to a folder
        if visited > MAX_FILES:
            raise ValueError(f"{name_of(root)} has too many folders. {TOO_MANY}")
        for path in (folder / name for name in names):
            name = _path(path.relative_to(root).as_posix())
            if path.is_file():
                yield File(name, path.stat().st_size, partial(_open, path))
            else:  # a pipe would block, and a broken link has no size
                yield File(name, 0, io.BytesIO)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_zip(file: IO[bytes], name: str, stack: ExitStack) -> Iterator[File]:
    if _declared_count(file) > MAX_FILES:  # listing a million takes zipfile many seconds
        raise ValueError(f"{name} has too many files. {TOO_MANY}")
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
    except Exception:  # a damaged directory fails in many ways
        raise ValueError(f"{name} is not a zip, or is damaged or cut short.") from None
    for member in archive.infolist():
        if member.filename.endswith(("/", "\\")):
            continue
        if member.flag_bits & 1:
            raise ValueError(f"{name} needs a password. Pack it again without one.")
        # zipfile unpacks the other methods without any bound on the memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} has an unusual compression. Give the unpacked folder.")
        yield File(_path(member.filename), member.file_size, partial(archive.open, member))


def _declared_count(file: IO[bytes]) -> int:
    """From the record that ends a zip, and may be followed by a comment."""
    file.seek(max(file.seek(0, os.SEEK_END) - 66_000, 0))
    _, found, record = file.read().rpartition(b"PK\x05\x06")
    return int.from_bytes(record[6:8], "little") if found else 0


def _path(name: str) -> PurePosixPath:
    parts = _printable(name).replace("\\", "/").split("/")
    return PurePosixPath(*[part for part in parts if part not in ("", ".", "..")] or ["?"])


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name)
