"""Formats that hold numbers as numbers: Parquet, NumPy, MATLAB, Matrix Market and AnnData."""

import io
import math
import zipfile
from dataclasses import replace
from importlib import import_module

import numpy as np
import pyarrow as pa

from vcca_core.arrays import Matrix, is_sparse
from vcca_core.readers.tables.layout import Mark
from vcca_core.readers.tables.numbers import with_numbers
from vcca_core.readers.tables.table import Table, TableError, distinct_names, require_within_limits


def parquet_table(name: str, stream: io.BytesIO, decimal: Mark | None) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream)
    require_within_limits(name, file.metadata.num_rows, file.metadata.num_columns)
    read, columns = file.read(), []
    for values in read.columns:
        kind = values.type
        is_number = pa.types.is_floating(kind) or pa.types.is_integer(kind)
        columns.append(values if is_number else values.cast(pa.string()).fill_null(""))
    cells = pa.table(columns, distinct_names(read.column_names))
    if not len(cells):
        raise TableError(f"{name} has no rows.")
    return with_numbers(name, cells, np.arange(1, len(cells) + 1), named=True, decimal=decimal)


def numpy_array(name: str, stream: io.BytesIO, part: str) -> Matrix:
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


def matlab_array(name: str, stream: io.BytesIO, part: str) -> Matrix:
    from scipy.io import loadmat, whosmat

    shape, kind = next((shape, kind) for found, shape, kind in whosmat(stream) if found == part)
    if kind in ("cell", "struct", "object", "char"):
        raise TableError(f"{name} is a {kind} array. Save each view as a matrix of its own.")
    require_within_limits(name, shape[0], math.prod(shape[1:]), 0 if kind == "sparse" else None)
    return loadmat(stream, variable_names=[part], spmatrix=False)[part]


def array_table(name: str, values: Matrix) -> Table:
    """A row a sample. An array of images is flattened, and one of text is a single column."""
    if not values.ndim or not math.prod(values.shape):
        raise TableError(f"{name} has no rows.")
    rows = np.arange(1, values.shape[0] + 1)
    if is_sparse(values):
        require_within_limits(name, max(values.shape), min(values.shape), values.nnz)
        if values.format != "coo":
            values.check_format()  # indices out of range would crash SciPy
        from scipy.sparse import csr_array

        values = csr_array(values)
    else:
        values = values.reshape(len(rows), -1)
    names = [f"column {place + 1}" for place in range(values.shape[1])]
    if values.dtype.kind == "U":
        return with_numbers(name, pa.table(list(values.T), names), rows, named=False)
    if values.dtype.kind not in "biuf":
        raise TableError(f"{name} holds values of type {values.dtype}, not real numbers.")
    floats = values.astype(np.result_type(values.dtype, np.float32), copy=False)
    return Table(name, names, rows, names, floats, named=False)


def matrix_market_array(name: str, stream: io.BytesIO, part: str) -> Matrix:
    from scipy.io import mminfo, mmread

    rows, columns, stored, *_ = mminfo(io.BytesIO(stream.getvalue()))
    # Which way round it is shows only beside the other file.
    require_within_limits(name, max(rows, columns), min(rows, columns), stored)
    return mmread(stream, spmatrix=False)


def anndata_table(name: str, stream: io.BytesIO) -> Table:
    """X holds the features. The columns of `obs` name and annotate its rows."""
    try:
        # By name, so that type checking neither needs this extra nor walks through it.
        h5py, read_elem = import_module("h5py"), import_module("anndata.io").read_elem
    except ImportError:
        raise TableError(
            f"{name} needs the package anndata, which is not installed. Add it with "
            "`pip install anndata`, or save the table as CSV."
        ) from None

    with h5py.File(stream) as file:
        if "X" not in file:
            raise TableError(f"{name} has no matrix X.")
        stored = file["X"]
        is_dense = isinstance(stored, h5py.Dataset)
        rows, width = map(int, stored.shape if is_dense else stored.attrs["shape"])
        require_within_limits(name, rows, width, None if is_dense else stored["data"].size)
        values, obs, var = (read_elem(file[key]) for key in ("X", "obs", "var"))
    if list(obs.index) != [str(row) for row in range(rows)]:  # else it only counts the rows
        obs = obs.reset_index(names=obs.index.name or "obs_names", allow_duplicates=True)
    table = array_table(name, values)
    names = distinct_names([*map(str, var.index), *map(str, obs.columns)])
    text = [pa.array(cells.astype("str").fillna(""), pa.string()) for _, cells in obs.items()]
    return replace(
        table,
        columns=names[width:] + names[:width],
        numeric=names[:width],
        cells=pa.table(text, names[width:]) if text else None,
        named=True,
        text_annotates=True,
    )
