"""A new table through a trained run."""

import numpy as np

from vcca_core.data.frames import arrange
from vcca_core.data.layout import Layout
from vcca_core.data.pairs import VIEWS, Array, View, dense
from vcca_core.data.tables import roles
from vcca_core.data.tables.files import TableFile
from vcca_core.data.tables.pairing import missing_column
from vcca_core.data.tables.table import Table, TableError
from vcca_core.models import inference
from vcca_core.runs.folder import Run, RunError


def encode_table(
    run: Run, file: TableFile, view: View = "x", id_column: str | None = None, tandem: bool = False
) -> dict[str, Array]:
    """The columns to export, a row for each of the file's. Tandem features are inputs, then z."""
    config, index = run.config, VIEWS.index(view)
    layout = config.tables.layout if config.tables else Layout()
    names = config.tables.columns[index] if config.tables else config.columns[index]
    table = file.read([*layout.named_columns(), *filter(None, [id_column])])
    columns = _match(table, names, config.views[index].columns // layout.window, layout)
    inputs = table.numbers(columns)

    found = {"row": np.arange(1, len(table) + 1)}
    guesses = (c for c in table.columns if c not in columns and roles.is_id(table, c))
    if key := id_column or (layout.id if layout.id in table.columns else next(guesses, None)):
        found = {key: _required(table, key)}
    needs_groups = layout.utterance or layout.normalise[index] == "speaker"
    groups = {
        c: _required(table, c) for c in (layout.group, layout.utterance) if c and needs_groups
    }
    found |= groups
    arranged = arrange(inputs, view, layout, groups)
    config.views[index].require_like(arranged, table.name)
    scaled, model = run.scalings()[view].apply(arranged), run.model()

    if tandem:
        found |= dict(zip(columns, dense(inputs).T, strict=True))
    latents = {}
    if view in model.shared_views:
        latents["z"] = inference.shared_means(model, view, scaled)
    if model.sizes[f"h_{view}"] and not tandem:
        latents[f"h_{view}"] = inference.private_means(model, view, scaled)
    if not latents:
        raise RunError(f"{config.recipe.model.label} has no encoder from view {index + 1} to z.")
    return {name + "_" * (name in latents): values for name, values in found.items()} | latents


def _match(table: Table, names: tuple[str, ...] | None, count: int, layout: Layout) -> list[str]:
    """By name where both sides have names, and otherwise by position."""
    if names and table.named and not all(name.startswith("column ") for name in names):
        if missing := [name for name in names if name not in table.columns]:
            raise TableError(f"{table.name} lacks columns that the run learnt from: {missing[:5]}.")
        return list(names)
    others = layout.named_columns()
    columns = [c for c in table.numeric if c not in others and not roles.is_id(table, c)]
    if len(columns) != count:
        raise TableError(
            f"{table.name} has {len(columns)} columns of numbers; the run needs {count}."
        )
    return columns


def _required(table: Table, column: str) -> Array:
    if column not in table.columns:
        raise missing_column(column, table)
    return table.filled(column)
