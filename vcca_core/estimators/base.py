"""What the estimators that are trained by gradient have in common."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from vcca_core.data.pairs import VIEWS, Array, Pairs, View, in_unit_interval
from vcca_core.data.scaling import Scaling
from vcca_core.estimators.inputs import as_matrix, column_names, require_same_rows
from vcca_core.models import inference
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings import Settings, ViewShape, checked
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import Run
from vcca_core.runs.writing import write_fitted
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import progress_bar
from vcca_core.training.schedule import Schedule


# scikit-learn's wrapper for data frame output would make X a required argument of transform.
class TwoViewEstimator(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """A subclass names its settings class and takes that class's fields as parameters."""

    settings_class: ClassVar[type[Settings]]

    device: str
    precision: str
    cuda_graph: bool
    random_state: int | None
    verbose: bool

    model_: TwoViewModel
    config_: RunConfig
    history_: list[Row]
    scalings_: dict[View, Scaling]

    def fit(
        self, X: ArrayLike, Y: ArrayLike, *, tuning: tuple[ArrayLike, ArrayLike] | None = None
    ) -> Self:
        """Learn from paired rows. Held-out `tuning` pairs are scored after each epoch."""
        x, y = as_matrix(X, "X", min_rows=2), as_matrix(Y, "Y", min_rows=2)
        require_same_rows(X=x, Y=y)
        hardware = Hardware.choose(self.device, self.precision, self.cuda_graph)
        scalings = {view: Scaling.fit(v) for view, v in zip(VIEWS, (x, y), strict=True)}
        config = self._config((_shape(x), _shape(y)), (column_names(X), column_names(Y)), hardware)
        pairs = Pairs(scalings["x"].apply(x), scalings["y"].apply(y))
        schedule = config.recipe.schedule
        monitor = None
        if tuning is not None:
            held_out = _pairs(*tuning, config, scalings)
            monitor = Monitor(pairs, held_out, schedule.evaluation_rows)

        model = new_model(config.recipe.model, config.views, pairs, config.seed)
        with progress_bar(self.verbose) as report:
            on_step = partial(report, "Training")
            history = train(
                model, pairs, schedule, hardware, config.seed, evaluate=monitor, on_step=on_step
            )
        return self._adopt(model.cpu(), config, history, scalings, results={})

    def transform(self, X: ArrayLike | None = None, Y: ArrayLike | None = None) -> Array:
        """Posterior means of z from X or, for bi-VCCA, from Y, or from both side by side."""
        given = self._given(X, Y)
        for view in given.keys() - self.model_.shared_views:
            raise ValueError(
                f"This model has no encoder from {view.upper()} to z. "
                "VCCA has one for each view when mu is between 0 and 1."
            )
        return np.hstack([inference.shared_means(self.model_, *item) for item in given.items()])

    def transform_private(self, X: ArrayLike | None = None, Y: ArrayLike | None = None) -> Array:
        """Posterior means of h_x from X, of h_y from Y, or of both side by side."""
        given = self._given(X, Y)
        if not self.model_.sizes["h_x"]:
            raise ValueError("This model has no private variables: its n_private is 0.")
        return np.hstack([inference.private_means(self.model_, *item) for item in given.items()])

    def decode(self, z: ArrayLike, h: ArrayLike | None = None, view: int = 1) -> Array:
        """The mean of view 1 given z and h_x, or of view 2 given z and h_y. h defaults to 0."""
        name, z, h = self._latents(z, h, view)
        return self.scalings_[name].undo(inference.decoded_means(self.model_, name, z, h))

    def decode_std(self, z: ArrayLike, h: ArrayLike | None = None, view: int = 1) -> Array:
        """The standard deviation around `decode`."""
        name, z, h = self._latents(z, h, view)
        stds: Array = inference.decoded_stds(self.model_, name, z, h) * self.scalings_[name].spread
        return stds

    def predict(self, X: ArrayLike) -> Array:
        """The expected view 2, given view 1."""
        x = self._given(X, None)["x"]
        if "x" not in self.model_.shared_views:
            raise ValueError("With mu=0 the model has no encoder from X to z.")
        return self.scalings_["y"].undo(inference.expected_y(self.model_, x))

    def score(self, X: ArrayLike, Y: ArrayLike) -> float:
        """Minus the loss of a pair, on average. For the paper's models: the bound, in nats."""
        check_is_fitted(self)
        pairs = _pairs(X, Y, self.config_, self.scalings_)
        with torch.random.fork_rng([]), torch.no_grad():
            torch.default_generator.manual_seed(self.config_.seed)
            return -Monitor(pairs, pairs, len(pairs))(self.model_)["loss"]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a run folder for `vcca_core.load`. The folder must be new or empty."""
        check_is_fitted(self)
        write_fitted(
            Path(path), self.config_, self.history_, self.model_, self.scalings_, self._results
        )

    @classmethod
    def from_run(cls, run: Run) -> Self:
        config = run.config
        stored = config.recipe.model.model_dump() | config.recipe.schedule.model_dump()
        parameters = {name: stored[name] for name in cls._get_param_names() if name in stored}
        estimator = cls(**parameters, random_state=config.seed)
        return estimator._adopt(run.model(), config, run.history(), run.scalings(), run.results())

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store the constructor's arguments unchanged, as scikit-learn requires."""
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def _adopt(
        self,
        model: TwoViewModel,
        config: RunConfig,
        history: list[Row],
        scalings: dict[View, Scaling],
        results: dict[str, bytes],
    ) -> Self:
        self.model_, self.config_, self.history_, self.scalings_ = model, config, history, scalings
        self.n_features_in_, self._results = config.views[0].columns, results
        return self

    def _config(self, views: Any, columns: Any, hardware: Hardware) -> RunConfig:
        parameters = self.get_params()
        model, schedule = (
            checked(kind, {k: v for k, v in parameters.items() if k in kind.model_fields})
            for kind in (self.settings_class, Schedule)
        )
        name, seed = type(self).__name__, self.random_state
        config = {
            "recipe": {"name": name.lower(), "title": name, "model": model, "schedule": schedule},
            "seed": np.random.randint(2**31) if seed is None else seed,
            "dataset": "own",
            "views": views,
            "columns": columns,
            "hardware": hardware.describe(),
        }
        return checked(RunConfig, config)

    def _given(self, X: ArrayLike | None, Y: ArrayLike | None) -> dict[View, Array]:
        check_is_fitted(self)
        given = {
            view: _scaled(view, values, self.config_, self.scalings_)
            for view, values in zip(VIEWS, (X, Y), strict=True)
            if values is not None
        }
        if not given:
            raise ValueError("Give X, Y or both.")
        require_same_rows(**{view.upper(): values for view, values in given.items()})
        return given

    def _latents(self, z: ArrayLike, h: ArrayLike | None, view: int) -> tuple[View, Array, Array]:
        check_is_fitted(self)
        if view not in (1, 2):
            raise ValueError(f"view must be 1 or 2, not {view!r}.")
        name, sizes = VIEWS[view - 1], self.model_.sizes
        z = as_matrix(z, "z", columns=sizes["z"])
        private = sizes[f"h_{name}"]
        h = np.zeros((len(z), private)) if h is None else as_matrix(h, "h", columns=private)
        require_same_rows(z=z, h=h)
        return name, z, h


def _shape(values: Array) -> ViewShape:
    unit = in_unit_interval(values)
    sample = values[:: -(-len(values) // 2000)]
    binary = unit and bool(np.mean((sample == 0) | (sample > 0.9)) > 0.7)
    return ViewShape(columns=values.shape[1], unit_interval=unit, binary=binary)


def _scaled(
    view: View, values: ArrayLike, config: RunConfig, scalings: dict[View, Scaling]
) -> Array:
    index = VIEWS.index(view)
    shape = config.views[index]
    matrix = as_matrix(values, view.upper(), columns=shape.columns, names=config.columns[index])
    # A held-out row may stray a little past the training range; bytes for pixels are a mistake.
    if shape.unit_interval and (matrix.max() > 10 or matrix.min() < -10):
        raise ValueError(
            f"{view.upper()} has values from {matrix.min():g} to {matrix.max():g}, but the model "
            "learnt from values in [0, 1]. Divide 8-bit pixels by 255."
        )
    return scalings[view].apply(matrix)


def _pairs(X: ArrayLike, Y: ArrayLike, config: RunConfig, scalings: dict[View, Scaling]) -> Pairs:
    x, y = _scaled("x", X, config, scalings), _scaled("y", Y, config, scalings)
    require_same_rows(X=x, Y=y)
    return Pairs(x, y)
