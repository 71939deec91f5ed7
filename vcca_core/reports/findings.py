"""What a run on data of unknown relation found, and how, in words and as a table."""

import math
from typing import cast

from vcca_core.analysis.assessment.layout import FOLDS
from vcca_core.analysis.assessment.result import SIGNIFICANCE, Assessment
from vcca_core.datasets.tables import Tables
from vcca_core.runs.assessments import assessment_of
from vcca_core.runs.folder import Run

TASKS = {"view 2": "View 2", "retrieval": "Finding the partner", "label": "Label"}
FEATURES = {
    "z": "The model (z)",
    "h_x": "h_x",
    "z_both": "z from both views",
    "raw": "Raw inputs",
    "pca": "PCA",
    "cca": "CCA",
    "raw_both": "Both raw views",
}

_FACTOR_MODEL = (
    "Columns were standardised, and any missing cells inferred by factor analysis of their own "
    "view. The shared factors come from reduced-rank ridge regression of view 2 on view 1, with "
    "kernel ridge corrections where held-out rows showed a gain. The private factors are the "
    "principal components of what is left of each view. Unless they were set, the number of shared "
    "factors was chosen by cross-validation, and that of private ones by comparison with noise."
)


def score_table(found: Assessment) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each kind of features and for chance."""
    headings = {score.task: f"{TASKS[score.task]}: {score.metric}" for score in found.score_list}
    cells, chance = {}, {}
    for score in found.score_list:
        interval = "" if math.isnan(score.low) else f" ({score.low:z.2f} to {score.high:z.2f})"
        cells[score.features, score.task] = f"{score.score:z.3f}{interval}"
        chance[score.task] = f"{score.chance:z.3f}"
    rows = [
        [name, *(cells.get((key, task), "") for task in headings)] for key, name in FEATURES.items()
    ]
    if found.folds:
        rows.append(["Chance", *chance.values()])
    return ["", *headings.values()], [row for row in rows if any(row[1:])]


def sizes_sentence(run: Run) -> str:
    settings = run.config.recipe.model.model_dump()
    if (shared := settings.get("n_components")) is None:
        return ""
    text = f"The model has {shared} shared factor{'' if shared == 1 else 's'}"
    if (own := settings.get("n_private")) is not None:
        text += (
            f", {own} private to view 1 and {settings.get('n_private_y', own)} private to view 2"
        )
    if not run.config.recipe.model.chooses_sizes:
        return f"{text}. Its settings decided that, and not the data."
    return f"{text}."


def prediction_warning(run: Run) -> str:
    """Empty unless the run's assessment speaks against its predictions."""
    if run.dataset.known_to_be_related or not run.dataset.shown_splits:
        return ""
    if assessment_of(run).predicts:
        return ""
    return "On held-out rows this run did not clearly beat chance, so do not trust its predictions."


def view_names(run: Run) -> list[str]:
    """Of a run on tables, as in "View 1: genes.csv"."""
    files = cast(Tables, run.dataset).origin.files
    return [f"View {number}: {name}" for number, name in enumerate(files, 1)]


def opening_line(run: Run) -> str:
    return f"{'. '.join(view_names(run))}. {sizes_sentence(run)}"


def what_was_read(run: Run) -> list[str]:
    sizes = (
        f"View {n} has {shape.columns:,} columns." for n, shape in enumerate(run.config.views, 1)
    )
    return [*run.dataset.notes, " ".join(sizes), *assessment_of(run).notes]


def methods_paragraph(run: Run) -> str:
    config, found = run.config, assessment_of(run)
    recipe = config.recipe
    settings = recipe.model.model_dump(exclude={"method", "stored_bytes"})
    if recipe.schedule:
        settings |= recipe.schedule.model_dump(include={"epochs", "batch_size", "learning_rate"})
    listed = "".join(f"{name} = {value}, " for name, value in settings.items())
    sentences = [
        f"The two views ({run.dataset.title}) were analysed with {recipe.model.label} in VCCA "
        f"Explorer {config.package_version} ({listed}seed = {config.seed}), without any label."
    ]
    if recipe.model.chooses_sizes:
        sentences.append(_FACTOR_MODEL)
    if tried := len(run.search()):
        sentences.append(f"The settings are the best of {tried} on a tuning split.")
    if not found.folds:
        return " ".join(
            [*sentences, f"Scores are from one split, with {found.scored_rows:,} test rows."]
        )
    some = "" if found.folds == FOLDS else f"{found.folds} of the folds of "
    sentences += [
        f"Whether the views are related was tested on {found.rows:,} rows against random "
        "rearrangements that keep groups, repeated rows and drift intact, at a level of "
        f"{SIGNIFICANCE} (p = {found.p_value:.2g}).",
        f"Scores are from {some}a {FOLDS}-fold cross-validation "
        f"({found.scored_rows:,} held-out rows), with 95% intervals.",
        "The baselines are ridge regression from the inputs, from their principal components and "
        "from their canonical variates; classes are predicted by linear discriminant analysis.",
        "One method is called better than another only where the interval of their paired "
        "difference excludes zero.",
        "The reported model was then trained on the training split."
        if recipe.schedule
        else "The reported model was then fitted on all rows.",
    ]
    return " ".join(sentences)
