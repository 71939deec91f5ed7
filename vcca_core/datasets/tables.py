"""A person's own two tables, which live in the folder of their run.

Rows are stored in the order train, tune, test. A finished run keeps the values of only a sample.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from vcca_core.arrays import VIEWS, Array, Matrix, View, codes, dense, has_values, is_sparse
from vcca_core.datasets.base import SPLITS, SplitName
from vcca_core.datasets.factors import LABEL, Factor, Kind, from_text, kind_of
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.python_arrays import PythonArrays
from vcca_core.datasets.scaling import Scaling
from vcca_core.datasets.views import Columns
from vcca_core.readers.tables.layout import Layout
from vcca_core.settings import Settings, checked

DATA, ROWS, RESULTS = "data.safetensors", "rows.json", "results.safetensors"
KEPT_ROWS = 1500
_SPARSE = ("data", "indices", "indptr")

Size = Annotated[int, Field(ge=1)]


class Origin(Settings):
    """How the rows were made of a person's files."""

    files: tuple[str, str]
    columns: tuple[tuple[str, ...], tuple[str, ...]]  # of the files, before any context window
    layout: Layout
    notes: tuple[str, ...]
    fold: Size
    sizes: tuple[Size, Size, Size]  # of the splits


class Tables(PythonArrays):
    name = "tables"
    shown_splits, labelled_split, scratch_files = SPLITS, "train", (DATA,)  # type: ignore[assignment]

    @cached_property
    def origin(self) -> Origin:
        with self.run.reading("config.json"):
            return checked(Origin, self.run.config.data)

    @property
    def title(self) -> str:  # type: ignore[override]
        return " and ".join(self.origin.files)

    @property
    def factors(self) -> list[Factor]:  # type: ignore[override]
        return list(self._factors)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.origin.notes

    def split(self, name: SplitName) -> Pairs:
        return self._part(self._kept if self.run.finished else self._all, name)

    def shown(self) -> Pairs:
        return self._kept

    def whole(self) -> Pairs:
        return self._all

    def groups(self) -> Array | None:
        name = self.origin.layout.group or self.origin.layout.utterance
        return codes(self._text[1][name]) if name else None

    def describe(self, shown: Pairs) -> dict[str, Array]:
        return self.describe_rows(self.sample)

    def describe_rows(self, rows: Array) -> dict[str, Array]:
        ids, annotations, _ = self._text
        found = {self.origin.layout.id or "row": ids[rows]}
        found |= {name: cells[rows] for name, cells in annotations.items()}
        splits = np.array(SPLITS, object)[self._splits[rows]]
        return found | {"split_" if "split" in found else "split": splits}

    def kept_arrays(self) -> dict[str, Array]:
        return {"sample": self.sample, **dict(zip(VIEWS, self._kept.views, strict=True))}

    @cached_property
    def sample(self) -> Array:
        """Up to a third from each held-out split, so that the live SVM has rows to be tested on.

        Rows that lack view 1 have no h_x to map, and are left out.
        """
        if self.run.finished:
            return self._stored["sample"]
        first = [np.flatnonzero(self._splits == part)[: 4 * KEPT_ROWS] for part in range(3)]
        train, *others = (rows[has_values(self._all.x[rows])] for rows in first)
        held_out = np.concatenate([rows[: KEPT_ROWS // 3] for rows in others])
        return np.concatenate([train[: KEPT_ROWS - len(held_out)], held_out])

    def positions(self) -> Array:
        """In the first file. Only an unfinished run can tell."""
        return self._stored["positions"]

    def _part(self, pairs: Pairs, name: SplitName) -> Pairs:
        splits = self._splits[self.sample] if self.run.finished else self._splits
        number = SPLITS.index(name)
        return pairs[slice(*np.searchsorted(splits, [number, number + 1]))]

    @cached_property
    def _splits(self) -> Array:
        return np.repeat(np.arange(3), self.origin.sizes)

    @cached_property
    def _stored(self) -> dict[str, Array]:
        name = RESULTS if self.run.finished else DATA
        with self.run.reading(name):
            stored = self.run.arrays(name)
            if self.run.finished and (missing := {"sample", *VIEWS} - stored.keys()):
                raise ValueError(f"it lacks {min(missing)}")
            return stored

    @cached_property
    def _all(self) -> Pairs:
        with self.run.reading(DATA):
            shapes = zip(VIEWS, self.run.config.views, strict=True)
            views = tuple(_unpack(self._stored, view, shape.columns) for view, shape in shapes)
        return Pairs(views, {factor.name: values for factor, values in self._factors.items()})

    @cached_property
    def _kept(self) -> Pairs:
        if not self.run.finished:
            rows = self._all[self.sample]
            return replace(rows, views=tuple(map(dense, rows.views)))
        factors = {f.name: v[self.sample] if f.is_scored else v for f, v in self._factors.items()}
        return Pairs(tuple(self._stored[view] for view in VIEWS), factors)

    @cached_property
    def _factors(self) -> dict[Factor, Array]:
        """The label of every row and, once there are pages to show, the sample's other text."""
        _, annotations, kind = self._text
        labels = self.origin.layout.labels
        with self.run.reading(ROWS):
            found = [from_text(LABEL, kind, {n: annotations[n] for n in labels})] if kind else []
        for name, cells in annotations.items() if self.run.finished else ():
            if (name,) != labels:
                column = {name: cells[self.sample]}
                factor, values = from_text(f"column {name}", kind_of(column), column, False)
                is_feature = any(name in view for view in self.origin.layout.categories)
                found.append((replace(factor, is_feature=is_feature), values))
        return dict(found)

    @cached_property
    def _text(self) -> tuple[Array, Mapping[str, Array], Kind | None]:
        with self.run.reading(ROWS):
            stored = self.run.json(ROWS)
            ids = np.array(stored["ids"], object)
            columns = {n: np.array(cells, object) for n, cells in stored["annotations"].items()}
            if {cells.shape for cells in (ids, *columns.values())} != {self._splits.shape}:
                raise ValueError("it has another number of rows than the run")
            return ids, columns, stored["label_kind"]

    def _columns(self, index: int, scaling: Scaling) -> Columns:
        found = super()._columns(index, scaling)
        return replace(found, file_columns=self.origin.columns[index], layout=self.origin.layout)


def pack(view: View, values: Matrix) -> dict[str, Array]:
    if is_sparse(values):
        return {f"{view}_{part}": getattr(values, part) for part in _SPARSE}
    return {view: values}


def _unpack(stored: Mapping[str, Array], view: View, columns: int) -> Matrix:
    if view in stored:
        return stored[view]
    from scipy.sparse import csr_array

    parts = tuple(stored[f"{view}_{part}"] for part in _SPARSE)
    return csr_array(parts, shape=(len(stored["positions"]), columns))
