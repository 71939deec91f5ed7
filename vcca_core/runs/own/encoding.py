"""A new table through a trained run."""

from vcca_core.arrays import VIEWS, Array, View, dense
from vcca_core.models import inference
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.new_rows import read_new_rows
from vcca_core.runs.folder import Run, RunError


def encode_table(
    run: Run, file: TableFile, view: View = "x", id_column: str | None = None, tandem: bool = False
) -> dict[str, Array]:
    """The columns to export, a row for each of the file's. Tandem features are inputs, then z."""
    config, index = run.config, VIEWS.index(view)
    layout = config.tables.layout if config.tables else Layout()
    names = config.tables.columns[index] if config.tables else config.columns[index]
    count = config.views[index].columns // layout.window
    name, found, columns, inputs, arranged = read_new_rows(
        file, view, names, count, layout, id_column
    )
    config.views[index].require_like(arranged, name)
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
