"""All that is decided before training, so that it can be shown first and then written down."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from vcca_core.analysis.tasks import Labels
from vcca_core.arrays import VIEWS, Array, View, codes
from vcca_core.datasets.scaling import Scaling
from vcca_core.datasets.splits import folds
from vcca_core.models.registry import DEFAULT_METHOD, find_method
from vcca_core.readers.tables.frames import windowed_names
from vcca_core.readers.tables.paired import PairedTables
from vcca_core.runs import files
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import DATA, ROWS, Run
from vcca_core.runs.own.stored import pack_view
from vcca_core.settings import checked
from vcca_core.training.defaults import with_defaults

MAP_POINTS = 1500
MAX_CANDIDATES = 64

Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Plan:
    data: PairedTables
    config: RunConfig
    order: Array  # the rows to train on, then those to tune on, then those to test on
    scalings: dict[View, Scaling]

    def understood(self) -> list[str]:
        """What was made of the files, a sentence at a time."""
        config, tables, lines = self.config, self.config.own, list(self.data.notes)
        for index, (name, columns) in enumerate(zip(tables.files, tables.columns, strict=True)):
            listed = ", ".join(columns if len(columns) <= 8 else [*columns[:5], "...", columns[-1]])
            how = "as given" if self.scalings[VIEWS[index]].is_identity else "standardised"
            if likelihood := config.recipe.model.likelihood(index, config.views[index]):
                how = likelihood if likelihood == "Bernoulli" else f"{likelihood}, {how}"
            lines.append(f"View {index + 1} is {name}: {len(columns):,} columns ({listed}); {how}.")
        if tables.layout.labels:
            labels = tables.layout.labels
            which = repr(labels[0]) if len(labels) == 1 else f"{len(labels)} columns"
            lines.append(f"Labels ({which}) only score the result. They never enter training.")
        apart = tables.layout.group or tables.layout.utterance
        sizes = "{:,} rows train, {:,} tune and {:,} test".format(*tables.sizes)
        return [*lines, sizes + (f", with no {apart!r} in two of them." if apart else ".")]

    def write(self, path: Path) -> Run:
        """A run that is ready to train, and needs the files no longer."""
        from vcca_core.runs import writing
        from vcca_core.training.loop import require_buildable

        recipe, data = self.config.recipe, self.data
        for changes in candidates(self.config.own.grid):
            require_buildable(recipe.changed(**changes).model, self.config.views)
        with writing.new_run(path), writing.all_or_nothing(path):
            arrays = {"positions": self.order}
            for view, scaling in self.scalings.items():
                arrays |= pack_view(view, scaling.apply(getattr(data, view))[self.order])
            annotations = {n: cells[self.order].tolist() for n, cells in data.annotations.items()}
            rows = {"ids": data.ids[self.order].tolist(), "annotations": annotations}
            files.write_arrays(path / DATA, arrays)
            files.write_json(path / ROWS, rows, indent=None)
            writing.write_scalings(path, self.scalings)
            writing.write_config(path, self.config)
        return Run(path)


def plan_fit(
    data: PairedTables,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    grid: Grid | None = None,
    seed: int = 0,
    fold: int = 1,
) -> Plan:
    chosen, layout = find_method(method), data.layout
    if layout.labels:
        Labels.of({name: data.annotations[name] for name in layout.labels})
    by_id = np.argsort(codes(data.ids))  # so that the order of the files makes no difference
    apart = layout.group or layout.utterance
    groups = data.annotations[apart][by_id] if apart else np.arange(len(by_id))
    split = next(islice(folds(groups, seed), fold - 1, None), None)
    if split is None:
        raise ValueError(f"There is no fold {fold}: these data have {len([*folds(groups)])}.")
    parts = [np.random.RandomState(seed).permutation(by_id[rows]) for rows in split]

    given = chosen.given | dict(settings or {})
    recipe, shapes, scalings = with_defaults(method, chosen.kind, given, data.x, data.y, parts[0])
    for changes in candidates(grid or {}):
        if getattr(recipe.changed(**changes).model, "mu", 1) == 0:
            raise ValueError(
                "With mu at 0, z is inferred from view 2 alone. Swap the files instead."
            )
    described = {
        "recipe": recipe.changed(map_points=MAP_POINTS),
        "seed": seed,
        "dataset": "own",
        "views": shapes,
        "columns": [windowed_names(columns, layout.window) for columns in data.columns],
        "hardware": "",
        "tables": {
            "files": data.names,
            "columns": data.columns,
            "layout": layout,
            "notes": data.notes,
            "fold": fold,
            "sizes": [len(rows) for rows in parts],
            "grid": grid or {},
        },
    }
    return Plan(data, checked(RunConfig, described), np.concatenate(parts), scalings)


def candidates(grid: Grid) -> list[dict[str, Any]]:
    """Every combination of the values. An empty grid has one, which changes nothing."""
    count = math.prod(map(len, grid.values()))
    if not 1 <= count <= MAX_CANDIDATES:
        raise ValueError(f"A search can try 1 to {MAX_CANDIDATES} settings; this has {count}.")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
