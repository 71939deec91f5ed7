"""A new table through a trained run."""

from vcca_core.arrays import VIEWS, Array, View, dense
from vcca_core.datasets.views import Columns
from vcca_core.models import inference
from vcca_core.readers.tables.files import TableFile
from vcca_core.runs.folder import Run, RunError


def encode_table(
    run: Run, file: TableFile, view: View = "x", id_column: str | None = None, tandem: bool = False
) -> dict[str, Array]:
    """The columns to export, a row for each of the file's. Tandem features are inputs, then z."""
    config, index = run.config, VIEWS.index(view)
    kind = run.dataset.views[index]
    reader = kind if isinstance(kind, Columns) else Columns(kind.scaling, view=view)
    name, found, columns, inputs, arranged = reader.read_table(file, id_column)
    config.views[index].require_like(arranged, name)
    scaled, model = kind.scaling.apply(arranged), run.model()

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
