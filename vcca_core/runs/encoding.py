"""A new table through a trained run. Each function gives columns to export, row for row."""

import numpy as np

from vcca_core.arrays import OTHER, VIEWS, Array, Matrix, View, dense
from vcca_core.datasets.views import Columns
from vcca_core.models import inference
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.new_rows import NewRows
from vcca_core.runs.folder import Run, RunError


def encode_table(
    run: Run, file: TableFile, view: View = "x", id_column: str | None = None, tandem: bool = False
) -> dict[str, Array]:
    """Tandem features are the inputs, then z."""
    (rows, scaled), model = _read(run, file, view, id_column), run.model()
    found = dict(rows.described)
    if tandem:
        found |= dict(zip(rows.columns, dense(rows.inputs).T, strict=True))
    latents = {}
    if view in model.shared_views:
        latents["z"] = inference.shared_means(model, view, scaled)
    if model.sizes[f"h_{view}"] and not tandem:
        latents[f"h_{view}"] = inference.private_means(model, view, scaled)
    if not latents:
        method = run.config.recipe.model.label
        raise RunError(f"{method} has no encoder from view {VIEWS.index(view) + 1} to z.")
    return _joined(found, latents)


def predict_table(
    run: Run, file: TableFile, id_column: str | None = None, level: float = 0.9
) -> dict[str, Array]:
    """View 2 in its own units and, if the method has them, the ends of each column's interval."""
    rows, scaled = _read(run, file, "x", id_column)
    model, target = run.model(), _columns(run, "y")
    if "x" not in model.shared_views or "y" not in model.decoded_views:
        raise RunError(f"{run.config.recipe.model.label} cannot predict view 2.")
    # More digits would double the file, and tell nothing unless a column lies far from 0.
    is_far = (abs(target.scaling.centre) > 1000 * target.scaling.spread).any()
    names, precision = target.measures(), np.float64 if is_far else np.float32
    predicted = target.show(inference.expected_other(model, "x", scaled)).astype(precision)
    found = dict(zip(names, predicted.T, strict=True))
    for end, values in zip(("low", "high"), model.interval("x", scaled, level) or (), strict=False):
        ends = zip(names, target.show(values).astype(precision).T, strict=True)
        found |= {_unused(f"{name}_{end}", found): column for name, column in ends}
    return _joined(rows.described, found)


def fill_table(
    run: Run, file: TableFile, view: View, other: TableFile | None, id_column: str | None = None
) -> dict[str, Array]:
    """The table with each missing cell inferred from its row, and from its partner in `other`."""
    if not run.config.recipe.model.takes_missing:
        raise RunError(f"{run.config.recipe.model.label} cannot fill missing cells.")
    (rows, scaled), kind = _read(run, file, view, id_column), _columns(run, view)
    partners = np.full((scaled.shape[0], len(_columns(run, OTHER[view]).measures())), np.nan)
    if other:
        theirs, values = _read(run, other, OTHER[view], id_column)
        places = _partners(rows, theirs)
        partners[places >= 0] = dense(values[places[places >= 0]])
    guesses, given = kind.show(run.model().filled(view, scaled, partners)), dense(rows.arranged)
    filled = np.where(np.isnan(given), guesses, given)
    return _joined(rows.described, dict(zip(kind.measures(), filled.T, strict=True)))


def _columns(run: Run, view: View) -> Columns:
    kind = run.dataset.views[VIEWS.index(view)]
    return kind if isinstance(kind, Columns) else Columns(kind.scaling, view=view)


def _read(run: Run, file: TableFile, view: View, id_column: str | None) -> tuple[NewRows, Matrix]:
    kind = _columns(run, view)
    rows = kind.read_table(file, id_column, run.config.recipe.model.takes_missing)
    run.config.views[VIEWS.index(view)].require_like(rows.arranged, rows.name)
    return rows, kind.scaling.apply(rows.arranged)


def _partners(rows: NewRows, others: NewRows) -> Array:
    """For each row, the place of the one with its ID among the others, or -1."""
    ours, theirs = (next(iter(table.described.values())).tolist() for table in (rows, others))
    places = {name: place for place, name in enumerate(theirs)}
    found = np.array([places.get(name, -1) for name in ours])
    by_order = isinstance(ours[0], int)
    if len(places) < len(theirs) or (found < 0).all() or (by_order and len(ours) != len(theirs)):
        raise RunError(
            f"The rows of {rows.name} and {others.name} do not pair. "
            "Give both the same IDs, each once."
        )
    return found


def _joined(described: dict[str, Array], values: dict[str, Array]) -> dict[str, Array]:
    return {_unused(name, values): cells for name, cells in described.items()} | values


def _unused(name: str, taken: dict[str, Array]) -> str:
    return _unused(f"{name}_", taken) if name in taken else name
