"""Settings that suit a data set of any size, for whatever the user has left open."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from vcca_core.arrays import Array, Matrix, View, in_unit_interval, subsample
from vcca_core.datasets.scaling import Scaling, like_pixels_or_tags
from vcca_core.models.settings import MANY_ROWS, Data, MethodSettings, Shapes, ViewShape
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
    """What is `given` stays as it is. Only the scalings depend on which rows are for `training`."""
    known = [*kind.model_fields, *(Schedule.model_fields if kind.by_gradient else ())]
    if unknown := given.keys() - known:
        known.remove("method")
        raise ValueError(f"{name} has no setting {min(unknown)!r}. It has: {', '.join(known)}.")
    asked, rows = _only(kind, given), x.shape[0]
    (shape_x, scale_x), (shape_y, scale_y) = (
        _describe(values, asked, index, training) for index, values in enumerate((x, y))
    )
    data = Data(rows, rows if training is None else len(training), shape_x, shape_y)
    suited = {setting: default(data) for setting, default in kind.data_defaults.items()}
    values = {**kind.schedule_defaults, **suited, **given}
    model, schedule = _only(kind, values), None
    model.check_shapes((shape_x, shape_y))
    model.check_values(x, y, data.training_rows)
    if kind.by_gradient:
        schedule = _only(Schedule, _default_schedule(model, values, rows) | values)
    recipe = {"name": name, "title": model.label, "model": model, "schedule": schedule}
    return Setup(checked(Recipe, recipe), (shape_x, shape_y), {"x": scale_x, "y": scale_y})


def _describe(
    values: Matrix, settings: MethodSettings, index: int, training: Array | None
) -> tuple[ViewShape, Scaling]:
    """How a view reaches a model: pixels and tags as they are, and anything else standardised."""
    columns, as_it_is = values.shape[1], like_pixels_or_tags(values)
    if not (as_it_is or settings.keeps_units(index)):
        learnt = values if training is None else values[training]
        scaling = Scaling.standard(learnt)
        return ViewShape(columns=columns), scaling.with_zero() if settings.keeps_zero else scaling
    unit, sample = as_it_is or in_unit_interval(values), subsample(values, 2000)
    inky = unit and np.count_nonzero((sample == 0) | (sample > 0.9)) > 0.7 * sample.size
    image = getattr(settings, "image_shape", None) if index == 0 else None
    shape = {"columns": columns, "unit_interval": unit, "binary": bool(inky), "image": image}
    return checked(ViewShape, shape), Scaling.identity(columns)


def _default_schedule(model: MethodSettings, given: Mapping[str, Any], rows: int) -> dict[str, Any]:
    """A budget of steps that grows slowly with the rows. Tuning rows may end it sooner."""
    batch_size = _only(Schedule, given).batch_size
    if "batch_size" not in given:
        batch_size = 512 if rows > MANY_ROWS else 128
    widest = max(getattr(model, "hidden", ()), default=1)
    suited = {"batch_size": batch_size, "learning_rate": min(4e-3, 0.512 / widest)}
    if "epochs" in given:
        return suited
    per_epoch = max(rows // batch_size, 1)
    epochs = math.ceil(min(max(25 * math.sqrt(rows), 400), 4000) / per_epoch)
    return suited | {
        "epochs": epochs,
        "evaluations_per_epoch": max(EVALUATIONS // epochs, 1),
        "epochs_per_evaluation": max(epochs // EVALUATIONS, 1),
        "evaluation_rows": 4000,
        "patience": PATIENCE,
    }


def _only[S: Settings](kind: type[S], values: Mapping[str, Any]) -> S:
    return checked(kind, {key: values[key] for key in kind.model_fields if key in values})
