"""From a file of any supported format to a table."""

import csv
import io
import math
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from bs4 import UnicodeDammit

from vcca_core.arrays import Matrix, is_sparse
from vcca_core.readers.tables.numbers import with_numbers
from vcca_core.readers.tables.table import (
    MAX_BYTES,
    MAX_VALUES,
    Table,
    TableError,
    distinct_names,
    require_within_limits,
)
from vcca_core.readers.tables.text import table_in_text

TEXT, WORKBOOKS = ("csv", "tsv", "txt", "tab", "dat"), ("xlsx", "xlsm", "xls", "ods")
FORMATS = (*TEXT, *WORKBOOKS, "parquet", "npy", "npz", "mat")


@dataclass(frozen=True)
class TableFile:
    name: str
    content: bytes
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
        return cls(path.name, path.read_bytes(), part)

    @property
    def kind(self) -> str:
        return Path(self.name).suffix[1:].lower() or "csv"

    def parts(self) -> list[str]:
        """Its sheets or arrays. A file that can hold only one table has none."""
        with self._reading() as stream:
            if self.kind in WORKBOOKS:
                book = _workbook(stream)
                return [name for name in book.sheet_names if _sheet(book, name).height]
            if self.kind == "mat":
                from scipy.io import whosmat

                return [name for name, _, _ in whosmat(stream)]
            names = (
                [Path(n).stem for n in zipfile.ZipFile(stream).namelist()]
                if self.kind == "npz"
                else []
            )
            return [] if "indptr" in names or {"row", "col", "format"} <= {*names} else names

    def read(self, known: Collection[str] = ()) -> Table:
        """`known` holds names that the user expects in the header."""
        parts = self.parts()
        if self.part not in parts and (self.part or len(parts) > 1):
            raise TableError(
                f"{self.name} holds {', '.join(parts) or 'one table'}. "
                f"Name one, as in {self.name}{':' + parts[0] if parts else ''}."
            )
        name = f"{self.name}:{self.part}" if self.part else self.name
        with replace(self, name=name)._reading(self.kind) as stream:
            part = self.part or next(iter(parts), "")
            if self.kind in TEXT:
                return table_in_text(name, _decoded(name, self.content), known)
            if self.kind in WORKBOOKS:
                return table_in_text(name, _sheet_as_text(name, stream, part), known, "\t")
            if self.kind == "parquet":
                return _parquet(name, stream)
            load = _matlab_array if self.kind == "mat" else _numpy_array
            return _array_table(name, load(name, stream, part))

    @contextmanager
    def _reading(self, kind: str | None = None) -> Iterator[io.BytesIO]:
        kind = kind or self.kind
        if kind not in FORMATS:
            raise TableError(
                f"{self.name} is not a table. These can be read: {', '.join(FORMATS)}."
            )
        _require_small(self.name, len(self.content), MAX_BYTES)
        try:
            if kind in ("npz", "xlsx", "xlsm", "ods"):
                members = zipfile.ZipFile(io.BytesIO(self.content)).infolist()
                unpacked = sum(member.file_size for member in members)
                _require_small(f"{self.name}, unpacked,", unpacked, 8 * MAX_VALUES)
            yield io.BytesIO(self.content)
        except TableError:
            raise
        except Exception as error:  # each library has its own errors for a damaged file
            raise TableError(f"{self.name} cannot be read as {kind}: {error}") from None


def _require_small(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise TableError(
            f"{name} has {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB."
        )


def _decoded(name: str, content: bytes) -> str:
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise TableError(f"{name} is not text. Save it as CSV in UTF-8.")
    return text.lstrip("\ufeff")


def _workbook(stream: io.BytesIO) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(stream)


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_as_text(name: str, stream: io.BytesIO, part: str) -> str:
    """A sheet has the titles, gaps and typed-in numbers of a CSV file, so it is read as one."""
    if not part:
        return ""
    sheet, text = _sheet(_workbook(stream), part), io.StringIO()
    require_within_limits(name, sheet.height, sheet.width)
    text.write("\n" * sheet.start[0])
    csv.writer(text, delimiter="\t").writerows(
        [repr(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in row]
        for row in sheet.to_python()
    )
    return text.getvalue()


def _parquet(name: str, stream: io.BytesIO) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream)
    require_within_limits(name, file.metadata.num_rows, file.metadata.num_columns)
    read, columns = file.read(), []
    for values in read.columns:
        kind = values.type
        is_number = pa.types.is_floating(kind) or pa.types.is_integer(kind)
        columns.append(values if is_number else values.cast(pa.string()).fill_null(""))
    cells = pa.table(columns, distinct_names(read.column_names))
    return with_numbers(name, cells, np.arange(1, len(cells) + 1), named=True, notes=[])


def _numpy_array(name: str, stream: io.BytesIO, part: str) -> Matrix:
    if not part and zipfile.is_zipfile(stream):
        from scipy.sparse import load_npz

        return load_npz(io.BytesIO(stream.getvalue()))
    content = zipfile.ZipFile(stream).read(f"{part}.npy") if part else stream.getvalue()
    member = io.BytesIO(content)
    npy = np.lib.format
    version_1 = npy.read_magic(member) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if version_1 else npy.read_array_header_2_0)(member)
    if kind.hasobject:
        raise TableError(f"{name} holds pickled Python objects, which are never loaded.")
    require_within_limits(name, math.prod(shape[:1]), math.prod(shape[1:]))
    member.seek(0)
    return npy.read_array(member, allow_pickle=False)


def _matlab_array(name: str, stream: io.BytesIO, part: str) -> Matrix:
    from scipy.io import loadmat, whosmat

    shape, kind = next((shape, kind) for found, shape, kind in whosmat(stream) if found == part)
    if kind in ("cell", "struct", "object", "char"):
        raise TableError(f"{name} is a {kind} array. Save each view as a matrix of its own.")
    require_within_limits(name, shape[0], math.prod(shape[1:]), 0 if kind == "sparse" else None)
    return loadmat(stream, variable_names=[part], spmatrix=False)[part]


def _array_table(name: str, values: Matrix) -> Table:
    """A row a sample. An array of images is flattened, and one of text is a single column."""
    if not values.ndim or not math.prod(values.shape):
        raise TableError(f"{name} has no rows.")
    rows = np.arange(1, values.shape[0] + 1)
    if is_sparse(values):
        require_within_limits(name, len(rows), values.shape[1], values.nnz)
        if values.format != "coo":
            values.check_format()  # indices out of range would crash SciPy
        from scipy.sparse import csr_array

        values = csr_array(values)
    else:
        values = values.reshape(len(rows), -1)
    names = [f"column {place + 1}" for place in range(values.shape[1])]
    if values.dtype.kind == "U":
        return with_numbers(name, pa.table(list(values.T), names), rows, named=False, notes=[])
    if values.dtype.kind not in "biuf":
        raise TableError(f"{name} holds values of type {values.dtype}, not real numbers.")
    floats = values.astype(np.result_type(values.dtype, np.float32), copy=False)
    return Table(name, names, rows, names, floats, named=False)
