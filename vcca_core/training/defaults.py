"""Settings that suit a data set of any size, for whatever the user has left open."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from vcca_core.arrays import Array, Matrix, View, in_unit_interval, is_binary, subsample
from vcca_core.datasets.scaling import Scaling, like_pixels_or_tags
from vcca_core.models.settings import Shapes, ViewShape
from vcca_core.models.settings.base import MethodSettings
from vcca_core.settings import Settings, checked
from vcca_core.training.recipe import Recipe
from vcca_core.training.schedule import Schedule

EVALUATIONS, PATIENCE = 25, 6


class Setup(NamedTuple):
    recipe: Recipe
    shapes: Shapes
    scalings: dict[View, Scaling]


def with_defaults(
    name: str,
    kind: type[MethodSettings],
    given: Mapping[str, Any],
    x: Matrix,
    y: Matrix,
    training: Array | None = None,
) -> Setup:
    """How to learn from the `training` rows, by default all. What is `given` stays as it is."""
    if unknown := given.keys() - {*kind.model_fields, *_schedule_fields(kind)}:
        known = ", ".join([*kind.model_fields, *_schedule_fields(kind)]).replace("method, ", "")
        raise ValueError(f"{name} has no setting {min(unknown)!r}. It has: {known}.")
    asked, rows = _only(kind, given), x.shape[0] if training is None else len(training)
    (shape_x, scale_x), (shape_y, scale_y) = (
        _as_given(values, asked, index, training) for index, values in enumerate((x, y))
    )
    model = _only(kind, _suited_model(kind, rows, (shape_x, shape_y)) | dict(given))
    schedule = None
    if kind.by_gradient:
        schedule = _only(Schedule, _suited_schedule(model, given, rows) | dict(given))
    recipe = {"name": name, "title": model.label, "model": model, "schedule": schedule}
    return Setup(checked(Recipe, recipe), (shape_x, shape_y), {"x": scale_x, "y": scale_y})


def _as_given(
    values: Matrix, settings: MethodSettings, index: int, training: Array | None
) -> tuple[ViewShape, Scaling]:
    """How a view reaches a model: pixels and tags as they are, anything else standardised, by the
    mean and variance of the `training` rows."""
    columns = values.shape[1]
    as_it_is = like_pixels_or_tags(values)
    if not (as_it_is or settings.keeps_units(index)):
        return ViewShape(columns=columns), Scaling.standard(
            values if training is None else values[training]
        )
    unit, sample = as_it_is or in_unit_interval(values), subsample(values, 2000)
    binary = unit and (is_binary(sample) or ((sample == 0) | (sample > 0.9)).mean() > 0.7)
    shape = ViewShape(columns=columns, unit_interval=unit, binary=bool(binary))
    return shape, Scaling.identity(columns)


def _suited_model(kind: type[MethodSettings], rows: int, shapes: Shapes) -> dict[str, Any]:
    x, y = (shape.columns for shape in shapes)
    method = kind.model_fields["method"].default
    if method == "vcca":
        # With few rows, a heavy weight would pay z to memorise them.
        weight = round(min(max(rows / 200, 3), 20), 1)
        return {
            "n_components": min(32, max(4, rows // 4)),
            "n_private": min(8, max(1, min(x, y) // 2)),
            "hidden": (64,) if rows < 300 else (256,) if rows < 20_000 else (256, 256),
            "dropout": 0.2 if rows < 20_000 and x >= 20 else 0.05,  # few columns can spare none
            "cross_prediction": weight,
        }
    if method in ("cca", "pca", "nmf"):
        size = min(10, x, rows - 1, y if method == "cca" else x)
        return {"n_components": size, "hidden": (min(4 * size, rows),)}
    if method == "kcca":  # with few rows, a light ridge would let the kernel match any two views
        return {"n_landmarks": min(rows, 1000), "ridge": 300 / rows}
    return {}


def _suited_schedule(model: MethodSettings, given: Mapping[str, Any], rows: int) -> dict[str, Any]:
    """A budget of steps that grows slowly with the rows. Tuning rows may end it sooner."""
    large = hasattr(model, "ridge") or rows > 20_000  # correlations need a large batch
    batch_size = given.get("batch_size", 512 if large else 128)
    widest = max(getattr(model, "hidden", ()), default=1)
    suited = {"batch_size": batch_size, "learning_rate": min(4e-3, 0.512 / widest)}
    if "epochs" in given:
        return suited
    per_epoch = max(rows // max(batch_size, 1), 1)
    epochs = math.ceil(min(max(25 * math.sqrt(rows), 400), 4000) / per_epoch)
    return suited | {
        "epochs": epochs,
        "evaluations_per_epoch": max(EVALUATIONS // epochs, 1),
        "epochs_per_evaluation": max(epochs // EVALUATIONS, 1),
        "evaluation_rows": 4000,
        "patience": PATIENCE,
    }


def _schedule_fields(kind: type[MethodSettings]) -> list[str]:
    return list(Schedule.model_fields) if kind.by_gradient else []


def _only[S: Settings](kind: type[S], values: Mapping[str, Any]) -> S:
    return checked(kind, {key: value for key, value in values.items() if key in kind.model_fields})
