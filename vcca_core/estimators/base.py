"""What all estimators of two views have in common."""

import warnings
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from vcca_core.analysis.tasks import cosines
from vcca_core.arrays import VIEWS, Array, Matrix, View, dense
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.scaling import Scaling
from vcca_core.datasets.splits import held_out_count
from vcca_core.estimators.inputs import as_matrix, column_names, require_same_rows, scaled
from vcca_core.models import inference
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings.base import MethodSettings
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import Run
from vcca_core.runs.writing import write_fitted
from vcca_core.settings import checked
from vcca_core.training.defaults import with_defaults
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import progress_bar

_NOT_SETTINGS = ("device", "precision", "cuda_graph", "random_state", "verbose")


# scikit-learn's wrapper for data frame output would make X a required argument of transform.
class TwoViewEstimator(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """A subclass names its method and settings class, and takes the settings as parameters."""

    method: ClassVar[str]
    settings_class: ClassVar[type[MethodSettings]]

    device, precision, cuda_graph, verbose = "cpu", "float32", False, False
    random_state: int | None = 0

    model_: TwoViewModel
    config_: RunConfig
    history_: list[Row]
    scalings_: dict[View, Scaling]

    def fit(
        self,
        X: ArrayLike,
        Y: ArrayLike | None = None,
        *,
        tuning: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """Learn from paired rows. Held-out `tuning` pairs are scored as training goes on."""
        kind = self.settings_class
        x = as_matrix(X, "X", min_rows=2)
        y = np.zeros((x.shape[0], 1)) if kind.one_view else as_matrix(Y, "Y", min_rows=2)
        require_same_rows(X=x, Y=y)
        hardware = Hardware.choose(self.device, self.precision, self.cuda_graph)
        seed = np.random.randint(2**31) if self.random_state is None else self.random_state
        given = {"method": self.method} | {
            name: value
            for name, value in self.get_params(deep=False).items()
            if value is not None and name not in _NOT_SETTINGS
        }
        if "hidden" in given and "cross_prediction" in kind.model_fields:
            given.setdefault("cross_prediction", 0)  # the paper's own model
        recipe, shapes, scalings = with_defaults(self.method, kind, given, x, y)
        described = {
            "recipe": recipe,
            "seed": seed,
            "dataset": "own",
            "views": shapes,
            "columns": (column_names(X), None if kind.one_view else column_names(Y)),
            "hardware": hardware.describe(),
        }
        config, schedule = checked(RunConfig, described), recipe.schedule

        pairs, monitor = Pairs((scalings["x"].apply(x), scalings["y"].apply(y))), None
        if schedule and tuning is not None:
            monitor = Monitor(pairs, _pairs(*tuning, config, scalings), schedule.evaluation_rows)
        elif schedule and schedule.patience:
            pairs, held_out = _set_aside(pairs, config.seed)
            monitor = Monitor(pairs, held_out, schedule.evaluation_rows)
        model = new_model(recipe.model, config.views, pairs, config.seed)
        with progress_bar(self.verbose) as report:
            on_step = partial(report, "Training")
            history = train(
                model, pairs, schedule, hardware, config.seed, evaluate=monitor, on_step=on_step
            )
        for remark in model.remarks():
            warnings.warn(remark, stacklevel=2)
        return self._adopt(model.cpu(), config, history, scalings, results={})

    def transform(self, X: ArrayLike | None = None, Y: ArrayLike | None = None) -> Array:
        """z from X or, where the method can, from Y, or from both side by side."""
        given = self._given(X, Y)
        for view in given:
            self._require_encoder(view)
        return np.hstack([inference.shared_means(self.model_, *item) for item in given.items()])

    def transform_private(self, X: ArrayLike | None = None, Y: ArrayLike | None = None) -> Array:
        """Posterior means of h_x from X, of h_y from Y, or of both side by side."""
        given = self._given(X, Y)
        if not self.model_.sizes["h_x"]:
            raise ValueError(f"{self._label} has no private variables.")
        return np.hstack([inference.private_means(self.model_, *item) for item in given.items()])

    def decode(self, z: ArrayLike, h: ArrayLike | None = None, view: int = 1) -> Array:
        """The mean of view 1 given z and h_x, or of view 2 given z and h_y. h defaults to 0."""
        name, z, h = self._latents(z, h, view)
        return self.scalings_[name].undo(inference.decoded_means(self.model_, name, z, h))

    def decode_std(self, z: ArrayLike, h: ArrayLike | None = None, view: int = 1) -> Array:
        """The standard deviation around `decode`: 0 for a method that has no likelihood."""
        name, z, h = self._latents(z, h, view)
        stds: Array = inference.decoded_stds(self.model_, name, z, h) * self.scalings_[name].spread
        return stds

    def predict(self, X: ArrayLike) -> Array:
        """The expected view 2, given view 1."""
        x = self._given(X, None)["x"]
        self._require_encoder("x")
        self._require_decoder("y")
        return self.scalings_["y"].undo(inference.expected_other(self.model_, "x", x))

    def similarity(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """How well each row of X goes with each row of Y, (len(X), len(Y)), to retrieve either.

        It is the cosine of the two z or, with no encoder from Y, of the expected and the real Y.
        """
        x, y = self._given(X, None)["x"], self._given(None, Y)["y"]
        self._require_encoder("x")
        if "y" in self.model_.shared_views:
            return cosines(self.transform(X), self.transform(Y=Y))
        return cosines(inference.expected_other(self.model_, "x", x), dense(y))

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

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array([f"z_{i + 1}" for i in range(self.model_.sizes["z"])], object)

    @classmethod
    def from_run(cls, run: Run) -> Self:
        config, schedule = run.config, run.config.recipe.schedule
        stored = config.recipe.model.model_dump() | {"random_state": config.seed}
        if schedule:
            stored |= schedule.model_dump(exclude={"epochs"} if schedule.patience else None)
        estimator = cls(**{name: stored[name] for name in cls._get_param_names() if name in stored})
        return estimator._adopt(run.model(), config, run.history(), run.scalings(), run.results())

    @property
    def _label(self) -> str:
        return self.config_.recipe.model.label

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store the constructor's arguments unchanged, as scikit-learn requires."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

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

    def _require_encoder(self, view: View) -> None:
        if view not in self.model_.shared_views:
            hint = " VCCA has one for each view when mu is between 0 and 1." * (
                self.method == "vcca"
            )
            raise ValueError(f"{self._label} has no encoder from {view.upper()} to z.{hint}")

    def _require_decoder(self, view: View) -> None:
        if view not in self.model_.decoded_views:
            raise ValueError(f"{self._label} has no decoder from z to {view.upper()}.")

    def _given(self, X: ArrayLike | None, Y: ArrayLike | None) -> dict[View, Matrix]:
        check_is_fitted(self)
        if Y is not None and self.settings_class.one_view:
            self._require_encoder("y")
        given = {
            view: scaled(view, values, self.config_, self.scalings_)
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
        self._require_decoder(name)
        codes = as_matrix(z, "z", columns=sizes["z"])
        private = sizes[f"h_{name}"]
        own = np.zeros((len(codes), private)) if h is None else as_matrix(h, "h", columns=private)
        require_same_rows(z=codes, h=own)
        return name, codes, own


def _set_aside(pairs: Pairs, seed: int) -> tuple[Pairs, Pairs]:
    if len(pairs) < 10:
        raise ValueError(f"{len(pairs)} rows are too few to tell when to stop. Set epochs.")
    order, count = np.random.default_rng(seed).permutation(len(pairs)), held_out_count(len(pairs))
    return pairs[np.sort(order[count:])], pairs[order[:count]]


def _pairs(X: ArrayLike, Y: ArrayLike, config: RunConfig, scalings: dict[View, Scaling]) -> Pairs:
    x, y = scaled("x", X, config, scalings), scaled("y", Y, config, scalings)
    require_same_rows(X=x, Y=y)
    return Pairs((x, y))
