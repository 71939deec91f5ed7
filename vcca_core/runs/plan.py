"""All that is decided before training, so that it can be shown first and then written down."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from vcca_core.arrays import VIEWS, Array, View, codes
from vcca_core.datasets.factors import Kind, label_from_text
from vcca_core.datasets.scaling import Scaling
from vcca_core.datasets.splits import folds
from vcca_core.datasets.tables import DATA, KEPT_ROWS, ROWS, Origin, Tables, pack
from vcca_core.models.registry import DEFAULT_METHOD, find_method
from vcca_core.readers.tables.frames import windowed_names
from vcca_core.readers.tables.paired import PairedTables
from vcca_core.runs import files
from vcca_core.runs.config import Grid, RunConfig, candidates
from vcca_core.runs.folder import Run
from vcca_core.settings import checked
from vcca_core.training.defaults import with_defaults


@dataclass(frozen=True)
class Plan:
    config: RunConfig
    origin: Origin
    label_kind: Kind | None
    # The rows to train on come first, then those to tune on, and then those to test on.
    arrays: dict[str, Array]  # the scaled views, and each row's position in the first file
    ids: Array
    annotations: dict[str, Array]
    scalings: dict[View, Scaling]

    def understood(self) -> list[str]:
        """What was made of the files, a sentence at a time."""
        config, tables, lines = self.config, self.origin, list(self.origin.notes)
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
            if self.label_kind == "number":
                lines.append(f"{which} is taken as a measurement, and scored by R2.")
        apart = tables.layout.group or tables.layout.utterance
        together = f", keeping the rows of each {apart!r} together" if apart else ""
        fit = f"on all {len(self.ids):,} rows"
        if config.recipe.schedule:
            fit = "on {:,} rows, while {:,} tell it when to stop".format(*tables.sizes)
        method = config.recipe.model.label
        return [*lines, f"{method} is assessed on held-out rows{together}, and then fitted {fit}."]

    def write(self, path: Path) -> Run:
        """A run that is ready to train, and needs the files no longer."""
        from vcca_core.runs import writing
        from vcca_core.training.loop import require_buildable

        for changes in candidates(self.config.grid):
            require_buildable(self.config.recipe.changed(**changes).model, self.config.views)
        with writing.new_run(path), writing.all_or_nothing(path):
            annotations = {name: cells.tolist() for name, cells in self.annotations.items()}
            rows = {"ids": self.ids.tolist(), "annotations": annotations}
            files.write_arrays(path / DATA, self.arrays)
            files.write_json(path / ROWS, rows | {"label_kind": self.label_kind}, indent=None)
            writing.write_scalings(path, self.scalings)
            writing.write_config(path, self.config)
        return Run(path)


def plan_fit(
    data: PairedTables,
    method: str | None = None,
    settings: Mapping[str, Any] | None = None,
    grid: Grid | None = None,
    seed: int = 0,
    fold: int = 1,
) -> Plan:
    """Without a `method`, it is the default, or VCCA-private if the settings are only its own."""
    if method is None:
        named = {*(settings or ()), *(grid or ())}
        suits = named <= find_method(DEFAULT_METHOD).kind.model_fields.keys()
        method = DEFAULT_METHOD if suits else "vcca-private"
    chosen = find_method(method)
    if not chosen.kind.takes_missing:
        data = data.complete()
    layout, labels = data.layout, {name: data.annotations[name] for name in data.layout.labels}
    label_kind = label_from_text(labels)[0].kind if labels else None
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
    origin = Origin(
        files=data.names,
        columns=(tuple(data.columns[0]), tuple(data.columns[1])),
        layout=layout,
        notes=tuple(data.notes),
        fold=fold,
        sizes=(len(split.train), len(split.tune), len(split.test)),
    )
    described = {
        "recipe": recipe.changed(map_points=KEPT_ROWS),
        "seed": seed,
        "dataset": Tables.name,
        "data": origin.model_dump(mode="json"),
        "grid": grid or {},
        "views": shapes,
        "columns": [windowed_names(columns, layout.window) for columns in data.columns],
        "hardware": "",
    }
    config = checked(RunConfig, described)
    arrays = {"positions": (order := np.concatenate(parts))}
    for view, scaling in scalings.items():
        arrays |= pack(view, scaling.apply(getattr(data, view))[order])
    annotations = {name: cells[order] for name, cells in data.annotations.items()}
    return Plan(config, origin, label_kind, arrays, data.ids[order], annotations, scalings)
