"""The reader of the page and the command, for Python: two files in, two data frames out."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from vcca_core.arrays import Array, Matrix, dense
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.frames import windowed_names
from vcca_core.readers.tables.layout import Layout, Mark, Normalisation
from vcca_core.readers.tables.paired import read_paired
from vcca_core.readers.tables.table import require_within_limits
from vcca_core.settings import checked

type Names = str | Sequence[str] | None
type File = str | PathLike[str]


@dataclass(frozen=True)
class Tables:
    """Everything is row for row, and indexed by ID."""

    X: pd.DataFrame  # the features of view 1, in their own units. NaN is missing
    Y: pd.DataFrame
    labels: pd.Series | pd.DataFrame | None  # a frame if there are several. NaN is missing
    groups: pd.Series | None
    annotations: pd.DataFrame  # the labels, the groups, and other columns that are not features
    notes: list[str]  # all that was decided on the way


def read_tables(
    x: File,
    y: File,
    id: Names = None,
    label: Names = None,
    *,
    by_order: bool = False,
    group: str | None = None,
    ignore: Names = None,
    annotations: File | None = None,
    encoding: str | None = None,
    decimal: Mark | None = None,
    missing: Sequence[float] | None = None,
    utterance: str | None = None,
    window: int = 1,
    normalise: tuple[Normalisation, Normalisation] = ("none", "none"),
) -> Tables:
    """Read and pair two files as `vcca fit` does, with its options. A refusal is a ValueError."""
    said = {
        "key": _names(id),
        "by_order": by_order,
        "labels": _names(label),
        "group": group,
        "ignore": _names(ignore),
        "encoding": encoding,
        "decimal": decimal,
        "missing": missing,
        "utterance": utterance,
        "window": window,
        "normalise": normalise,
    }
    layout, third = checked(Layout, said), TableFile.at(annotations) if annotations else None
    data = read_paired(TableFile.at(x), TableFile.at(y), layout, third)
    index = pd.Index(data.ids, name=data.layout.id or "row")

    def frame(name: str, values: Matrix, columns: list[str]) -> pd.DataFrame:
        require_within_limits(name, *values.shape)  # a sparse file's zeros are filled in
        return pd.DataFrame(dense(values), index, windowed_names(columns, window), copy=False)

    first, second = map(frame, data.names, (data.x, data.y), data.columns, strict=True)
    others = pd.DataFrame(
        {n: _series(cells, index) for n, cells in data.annotations.items()}, index
    )
    labels = others[list(data.layout.labels)].squeeze("columns") if data.layout.labels else None
    groups = others[data.layout.group] if data.layout.group else None
    return Tables(first, second, labels, groups, others, data.notes)


def _names(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else list(names if names is not None else ())


def _series(cells: Array, index: pd.Index) -> pd.Series:
    """Numbers where all are, unless that would make 007 and 7 one class."""
    text = pd.Series(cells, index, "str").mask(cells == "")
    numbers = pd.to_numeric(text, errors="coerce")
    is_numeric = numbers.count() == text.count() and not text.str.match(r"0\d").any()
    return numbers if is_numeric else text
