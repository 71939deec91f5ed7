"""What a run on own tables keeps about its rows. All of it is in the order train, tune, test."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vcca_core.analysis.tasks import Labels, Splits
from vcca_core.arrays import VIEWS, Array, Matrix, View, dense, is_sparse
from vcca_core.datasets.pairs import Pairs
from vcca_core.reports.export import to_csv
from vcca_core.runs.folder import DATA, LATENTS, ROWS, Run

SPLITS = np.array(Splits._fields, object)
_SPARSE = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Rows:
    run: Run
    ids: Array
    annotations: dict[str, Array]

    @classmethod
    def of(cls, run: Run) -> Rows:
        with run.reading(ROWS) as path:
            stored = json.loads(path.read_bytes())
            columns = {
                name: np.array(cells, object) for name, cells in stored["annotations"].items()
            }
            ids, tables = np.array(stored["ids"], object), run.config.own
            if {a.shape for a in (ids, *columns.values())} != {(sum(tables.sizes),)}:
                raise ValueError("it has another number of rows than the run")
            return cls(run, ids, columns)

    @cached_property
    def labels(self) -> Labels | None:
        names = self.run.config.own.layout.labels
        with self.run.reading(ROWS):
            return Labels.of({name: self.annotations[name] for name in names}) if names else None

    @cached_property
    def splits(self) -> Array:
        """0 for a training row, 1 for a tuning row and 2 for a test row."""
        return np.repeat(np.arange(3), self.run.config.own.sizes)

    def first(self, *counts: int) -> list[Array]:
        """Of each split. They are shuffled, so these are a fair sample."""
        return [np.flatnonzero(self.splits == part)[:count] for part, count in enumerate(counts)]

    def described(self, rows: Array) -> dict[str, Array]:
        name = self.run.config.own.layout.id or "row"
        found = {name: self.ids[rows]} | {n: cells[rows] for n, cells in self.annotations.items()}
        return found | {"split" + "_" * ("split" in found): SPLITS[self.splits[rows]]}

    def latents_csv(self) -> bytes:
        """Every paired row, in the order of the first file."""
        latents = self.run.arrays(LATENTS)
        rows = np.argsort(latents.pop("positions"))
        return to_csv(
            self.described(rows)
            | {n: latents[n][rows] for n in ("z", "h_x", "h_y") if n in latents}
        )


@dataclass(frozen=True)
class Sample:
    """The rows on the maps, with their values."""

    rows: Rows
    results: dict[str, Array]

    @cached_property
    def described(self) -> dict[str, Array]:
        return self.rows.described(self.results["sample"])

    @cached_property
    def features(self) -> dict[str, tuple[View, int]]:
        """Where each column of the two views is, by a name that says which view it is of."""
        views = zip(VIEWS, self.rows.run.config.columns, strict=True)
        return {
            f"{name} (view {number})": (view, place)
            for number, (view, names) in enumerate(views, start=1)
            for place, name in enumerate(names or ())
        }

    def column(self, name: str) -> Array:
        """Text, or a feature in its own units."""
        if name in self.described:
            return self.described[name]
        view, place = self.features[name]
        scaling = self.rows.run.scalings()[view]
        values: Array = self.results[view][:, place] * scaling.spread[place] + scaling.centre[place]
        return values.round(5 - int(np.log10(scaling.spread[place])))  # float32 blurs the rest


def pack_view(view: View, values: Matrix) -> dict[str, Array]:
    if is_sparse(values):
        return {f"{view}_{part}": getattr(values, part) for part in _SPARSE}
    return {view: values}


def read_pairs(run: Run) -> tuple[Pairs, Array]:
    """The scaled views of an unfinished run, and each row's place in the first file."""
    from scipy.sparse import csr_array

    with run.reading(DATA):
        stored = run.arrays(DATA)
        x, y = (
            stored[view]
            if view in stored
            else csr_array(
                tuple(stored[f"{view}_{part}"] for part in _SPARSE),
                shape=(len(stored["positions"]), shape.columns),
            )
            for view, shape in zip(VIEWS, run.config.views, strict=True)
        )
        return Pairs((x, y)), stored["positions"]


def thirds(values: Matrix, rows: list[Array]) -> Splits:
    return Splits(*(dense(values[part]) for part in rows))
