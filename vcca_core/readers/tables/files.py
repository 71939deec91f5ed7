"""From a file of any supported format to a table."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from bs4 import UnicodeDammit

from vcca_core.readers.tables import binary, workbooks
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.table import MAX_BYTES, MAX_VALUES, Table, TableError
from vcca_core.readers.tables.text import table_in_text

TEXT, WORKBOOKS = ("csv", "tsv", "txt", "tab", "dat"), ("xlsx", "xlsm", "xls", "ods")
FORMATS = (*TEXT, "gz", *WORKBOOKS, "parquet", "npy", "npz", "mat", "mtx", "h5ad")
# UnicodeDammit guesses once all the encodings that it is given have failed. This one cannot fail.
_TAKES_ANY_BYTES = "cp437"


@dataclass(frozen=True)
class TableFile:
    name: str
    source: bytes | Path  # a file on disk is held in memory only while it is read
    part: str | None = None  # the sheet or array to read, if the file holds several

    @classmethod
    def at(cls, where: str | PathLike[str]) -> TableFile:
        """`book.xlsx:Genes` and `data.npz:X` name a part of a file."""
        path, part = Path(where).expanduser(), None
        if not path.exists() and Path(str(path).rpartition(":")[0]).is_file():
            before, _, part = str(path).rpartition(":")
            path = Path(before)
        if not path.is_file():
            raise TableError(f"There is no file {where}.")
        _require_small(path.name, path.stat().st_size, MAX_BYTES)
        return cls(path.name, path, part)

    @property
    def content(self) -> bytes:
        return self.source.read_bytes() if isinstance(self.source, Path) else self.source

    @property
    def kind(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix[1:] or "csv"

    def parts(self) -> list[str]:
        """Its sheets or arrays. A file that can hold only one table has none."""
        if self.kind not in (*WORKBOOKS, "mat", "npz"):
            return []
        with self._reading(self.name) as stream:
            if self.kind in WORKBOOKS:
                return workbooks.filled_sheets(self.name, stream, however_small=bool(self.part))
            if self.kind == "mat":
                from scipy.io import whosmat

                return [name for name, _, _ in whosmat(stream)]
            names = [Path(member).stem for member in zipfile.ZipFile(stream).namelist()]
            return [] if "indptr" in names or {"row", "col", "format"} <= {*names} else names

    def read(self, layout: Layout | None = None) -> Table:
        """`layout` has the encoding, the decimal mark, and names to expect in the header."""
        parts, layout = self.parts(), layout or Layout()
        if self.part not in parts and (self.part or len(parts) > 1):
            raise TableError(
                f"{self.name} holds {', '.join(parts) or 'one table'}. "
                f"Name one, as in {self.name}{':' + parts[0] if parts else ''}."
            )
        name = f"{self.name}:{self.part}" if self.part else self.name
        with self._reading(name) as stream:
            part = self.part or next(iter(parts), "")
            if self.kind in TEXT:
                text, notes = _decoded(name, stream.getvalue(), layout.encoding)
                table = table_in_text(name, text, layout)
                return replace(table, notes=notes + table.notes)
            if self.kind in WORKBOOKS:
                text = workbooks.sheet_as_text(name, stream, part, layout.decimal or ".")
                return table_in_text(name, text, layout, "\t")
            if self.kind == "parquet":
                return binary.parquet_table(name, stream, layout.decimal)
            if self.kind == "h5ad":
                return binary.anndata_table(name, stream)
            loaders = {"mat": binary.matlab_array, "mtx": binary.matrix_market_array}
            load = loaders.get(self.kind, binary.numpy_array)
            return binary.array_table(name, load(name, stream, part))

    @contextmanager
    def _reading(self, name: str) -> Iterator[io.BytesIO]:
        kind, content = self.kind, self.content
        if kind not in FORMATS:
            raise TableError(f"{name} is not a table. These can be read: {', '.join(FORMATS)}.")
        _require_small(name, len(content), MAX_BYTES)
        try:
            if self.name.lower().endswith(".gz"):
                content = _unpacked(name, content)
            if kind in ("npz", "xlsx", "xlsm", "ods"):
                members = zipfile.ZipFile(io.BytesIO(content)).infolist()
                unpacked = sum(member.file_size for member in members)
                _require_small(f"{name}, unpacked,", unpacked, 8 * MAX_VALUES)
            yield io.BytesIO(content)
        except TableError:
            raise
        except Exception as error:  # each library has its own errors for a damaged file
            raise TableError(f"{name} cannot be read as {kind}: {error}") from None


def _require_small(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise TableError(
            f"{name} has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB."
        )


def _unpacked(name: str, content: bytes) -> bytes:
    """Measured before it is held, because the size that a gzip file states can be wrong."""
    with gzip.open(io.BytesIO(content)) as file:
        if file.seek(MAX_BYTES + 1) > MAX_BYTES:
            raise TableError(f"{name} unpacks to more than the limit of {MAX_BYTES / 1e6:,.0f} MB.")
    return gzip.decompress(content)


def _decoded(name: str, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and any note on it. A byte-order mark decides first, and then valid UTF-8."""
    tried = ["utf-8", encoding or "windows-1252"]
    if encoding and b"\0" in content[:100]:
        tried.reverse()  # UTF-16 without its mark would pass for UTF-8
    decoded = UnicodeDammit(content or b"\n", user_encodings=[*tried, _TAKES_ANY_BYTES])
    text, used = decoded.unicode_markup, decoded.original_encoding
    if text is None or "\0" in text or (used == _TAKES_ANY_BYTES and used != encoding):
        raise TableError(
            f"{name} is not text in UTF-8 or {encoding or 'Windows-1252'}. "
            "Name its encoding, or save it as CSV in UTF-8."
        )
    notes = []
    if used == "windows-1252" and not encoding:
        notes.append(f"{name} is read as Windows-1252. If its words look wrong, name its encoding.")
    return text.lstrip("\ufeff"), notes
