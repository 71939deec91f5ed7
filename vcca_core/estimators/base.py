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
from sklearn.utils import Tags
from sklearn.utils._set_output import ADAPTERS_MANAGER, _get_output_config
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from vcca_core.analysis.tasks import cosines
from vcca_core.arrays import VIEWS, Array, Matrix, View, dense
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.scaling import Scaling
from vcca_core.datasets.splits import set_aside
from vcca_core.datasets.wild import WildCells
from vcca_core.estimators.inputs import (
    NewRows,
    as_matrix,
    column_names,
    require_same_rows,
    second_view,
)
from vcca_core.estimators.parameters import NOT_SETTINGS, constructor, seed_from
from vcca_core.models import inference
from vcca_core.models.base import TwoViewModel
from vcca_core.models.loadings import factor_names
from vcca_core.models.registry import settings_class
from vcca_core.models.settings import MethodSettings
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import Run
from vcca_core.runs.writing import write_fitted
from vcca_core.settings import checked
from vcca_core.training.defaults import with_defaults
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import Row, new_model, train
from vcca_core.training.monitor import Monitor
from vcca_core.training.progress import progress_bar

Values = ArrayLike | None
_Pair = tuple[ArrayLike, ArrayLike]
CLASSES: dict[str, type[TwoViewEstimator]] = {}  # by their `method`


def _predicts(estimator: TwoViewEstimator) -> bool:
    if model := vars(estimator).get("model_"):
        return "x" in model.shared_views and "y" in model.decoded_views
    kind = estimator.settings_class
    return kind.translates or (kind.decodes and not kind.one_view)


# scikit-learn's wrapper for data frame output would make X a required argument of transform.
class TwoViewEstimator(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """A subclass names a registered `method`, whose settings become its parameters.

    View 2 may be passed as `y`, which is scikit-learn's name for it, or as `Y`.
    """

    method: ClassVar[str]
    settings_class: ClassVar[type[MethodSettings]]

    device, precision, cuda_graph, verbose = "cpu", "float32", False, False
    random_state: int | None

    model_: TwoViewModel
    config_: RunConfig
    history_: list[Row]
    scalings_: dict[View, Scaling]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "method" in vars(cls):
            cls.settings_class = settings_class(cls.method)
            CLASSES.setdefault(cls.method, cls)
            if "__init__" not in vars(cls):
                cls.__init__ = constructor(cls.settings_class)  # type: ignore[method-assign]

    def __sklearn_tags__(self) -> Tags:
        tags, kind = super().__sklearn_tags__(), self.settings_class
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, kind.takes_missing
        tags.target_tags.required = tags.target_tags.multi_output = not kind.one_view
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def fit(
        self, X: ArrayLike, y: Values = None, *, Y: Values = None, tuning: _Pair | None = None
    ) -> Self:
        """Learn from paired rows. Held-out `tuning` pairs are scored as training goes on."""
        second = None if self.settings_class.one_view else second_view(X, y, Y)
        return self._fit(X, second, tuning, known={})

    def _fit(
        self,
        X: ArrayLike,
        Y: Values,
        tuning: tuple[ArrayLike, ArrayLike] | None,
        known: dict[str, Array],
        set_by_fit: dict[str, Any] | None = None,
    ) -> Self:
        """What else is `known` of each row reaches the model as the factors of its pairs."""
        kind = self.settings_class
        if column_names(X) or column_names(Y):
            from vcca_core.estimators.categories import with_indicators

            X, Y = with_indicators(X, "X"), with_indicators(Y, "Y")
        read = partial(as_matrix, min_rows=2, missing=kind.takes_missing)
        x = read(X, "X")
        second = np.zeros((x.shape[0], 1)) if kind.one_view else read(Y, "Y")
        require_same_rows(X=x, Y=second, **known)
        hardware = Hardware.choose(self.device, self.precision, self.cuda_graph)
        given = {"method": self.method} | {
            name: value
            for name, value in self.get_params(deep=False).items()
            if value is not None and name not in NOT_SETTINGS
        }
        given |= set_by_fit or {}
        recipe, shapes, scalings = with_defaults(self.method, kind, given, x, second)
        described = {
            "recipe": recipe,
            "seed": seed_from(self.random_state),
            "dataset": "arrays",
            "views": shapes,
            "columns": (column_names(X), column_names(Y)),
            "hardware": hardware.describe(),
        }
        config, schedule = checked(RunConfig, described), recipe.schedule

        pairs, monitor = Pairs((scalings["x"].apply(x), scalings["y"].apply(second)), known), None
        pairs = self._for_training(pairs)
        if schedule and tuning is not None:
            new_rows = NewRows(type(self).__name__, config, scalings)
            held_out = new_rows.pairs(tuning[0], second_view(*tuning, None))
            monitor = Monitor(pairs, held_out, schedule.evaluation_rows)
        elif schedule and schedule.patience:
            pairs, held_out = set_aside(pairs, config.seed)
            monitor = Monitor(pairs, held_out, schedule.evaluation_rows)
        model = new_model(recipe.model, config.views, pairs, config.seed)
        with progress_bar(self.verbose) as report:
            on_step = partial(report, "Training")
            history = train(
                model, pairs, schedule, hardware, config.seed, evaluate=monitor, on_step=on_step
            )
        remarks = list(model.remarks())
        if kind.takes_missing:
            for view, source, values in (("X", X, x), ("Y", Y, second)):
                ids = getattr(source, "axes", [None])[0]  # of a data frame
                remarks += WildCells.of(values).notes(view, ids, column_names(source))
        for remark in remarks:
            warnings.warn(remark, stacklevel=3)
        config = config.model_copy(update={"recipe": recipe.as_fitted(model)})
        return self._adopt(model.cpu(), config, history, scalings, results={})

    def transform(self, X: Values = None, y: Values = None, *, Y: Values = None) -> Array:
        """z from X or, where the method can, from Y, or from both side by side."""
        Y = second_view(X, y, Y)
        given = self._given(X, Y)
        for view in given:
            self._require_encoder(view)
        names: dict[View, str] = {"x": "z", "y": "z_from_y"}
        z = {names[v]: self._shared(v, rows) for v, rows in given.items()}
        return self._output(z, Y if X is None else X)

    def transform_private(self, X: Values = None, y: Values = None, *, Y: Values = None) -> Array:
        """Posterior means of h_x from X, of h_y from Y, or of both side by side."""
        Y = second_view(X, y, Y)
        given = self._given(X, Y)
        self._require_private()
        h = {f"h_{v}": inference.private_means(self.model_, v, rows) for v, rows in given.items()}
        return self._output(h, Y if X is None else X)

    def decode(self, z: ArrayLike, h: Values = None, view: int = 1) -> Array:
        """The mean of view 1 given z and h_x, or of view 2 given z and h_y. h defaults to 0."""
        name, z, h = self._latents(z, h, view)
        return self.scalings_[name].undo(inference.decoded_means(self.model_, name, z, h))

    def decode_std(self, z: ArrayLike, h: Values = None, view: int = 1) -> Array:
        """The standard deviation around `decode`: 0 for a method that has no likelihood."""
        name, z, h = self._latents(z, h, view)
        stds: Array = inference.decoded_stds(self.model_, name, z, h) * self.scalings_[name].spread
        return stds

    @available_if(_predicts)  # type: ignore[untyped-decorator]
    def predict(self, X: ArrayLike) -> Array:
        """The expected view 2, given view 1."""
        x = self._given(X, None)["x"]
        return self.scalings_["y"].undo(inference.expected_other(self.model_, "x", x))

    def similarity(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """How well each row of X goes with each row of Y, (len(X), len(Y)), to retrieve either.

        It is the cosine of the two z or, with no encoder from Y, of the expected and the real Y.
        """
        x, y = self._given(X, None)["x"], self._given(None, Y)["y"]
        self._require_encoder("x")
        if "y" in self.model_.shared_views:
            shared = partial(inference.shared_means, self.model_)
            return cosines(shared("x", x), shared("y", y))
        return cosines(inference.expected_other(self.model_, "x", x), dense(y))

    @available_if(lambda self: self.settings_class.by_gradient)  # type: ignore[untyped-decorator]
    def score(self, X: ArrayLike, y: Values = None, *, Y: Values = None) -> float:
        """Minus the loss of a pair, on average. For the paper's models: the bound, in nats."""
        pairs = self._new_rows.pairs(X, second_view(X, y, Y))
        with torch.random.fork_rng([]), torch.no_grad():
            torch.default_generator.manual_seed(self.config_.seed)
            return -Monitor(pairs, pairs, len(pairs))(self.model_)["loss"]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a run folder for `vcca_core.load`. The folder must be new or empty."""
        check_is_fitted(self)
        write_fitted(
            Path(path), self.config_, self.history_, self.model_, self.scalings_, self._results
        )

    @property
    def feature_names_in_(self) -> Array:
        if (names := self.config_.columns[0]) is None:
            raise AttributeError("X had no column names.")
        return np.array(names, object)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array(factor_names("z", self.model_.sizes["z"]), object)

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

    def _for_training(self, pairs: Pairs) -> Pairs:
        return pairs

    def _codes(self, view: View, values: ArrayLike) -> Array:
        """z from one view, as an array whatever `set_output` asks for."""
        return self._shared(view, self._new_rows.view(view, values))

    def _shared(self, view: View, rows: Matrix) -> Array:
        return inference.shared_means(self.model_, view, rows)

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
            hint = " It has both when mu is between 0 and 1." if self.method == "vcca" else ""
            raise ValueError(f"{self._label} has no encoder from {view.upper()} to z.{hint}")

    def _require_private(self) -> None:
        if not (self.model_.sizes["h_x"] or self.model_.sizes["h_y"]):
            raise ValueError(f"{self._label} has no private variables.")

    def _require_decoder(self, view: View) -> None:
        if view not in self.model_.decoded_views:
            raise ValueError(f"{self._label} has no decoder from z to {view.upper()}.")

    def _output(self, latents: dict[str, Array], source: object) -> Array:
        """Side by side, in the container that `set_output` asks for."""
        values = np.hstack(list(latents.values()))
        library = _get_output_config("transform", self)["dense"]
        if library == "default":
            return values
        names = [name for key, part in latents.items() for name in factor_names(key, part.shape[1])]
        frame: Array = ADAPTERS_MANAGER.adapters[library].create_container(values, source, names)
        return frame

    @property
    def _new_rows(self) -> NewRows:
        check_is_fitted(self)
        return NewRows(type(self).__name__, self.config_, self.scalings_)

    def _given(self, X: Values, Y: Values) -> dict[View, Matrix]:
        new_rows = self._new_rows
        if Y is not None and self.settings_class.one_view:
            self._require_encoder("y")
        both = zip(VIEWS, (X, Y), strict=True)
        given = {v: new_rows.view(v, a) for v, a in both if a is not None}
        if not given:
            raise ValueError("Give X, Y or both.")
        require_same_rows(**{view.upper(): values for view, values in given.items()})
        return given

    def _latents(self, z: ArrayLike, h: Values, view: int) -> tuple[View, Array, Array]:
        check_is_fitted(self)
        if view not in (1, 2):
            raise ValueError(f"view must be 1 or 2, not {view!r}.")
        name, sizes = VIEWS[view - 1], self.model_.sizes
        self._require_decoder(name)
        sized, private = self._new_rows.sized, sizes[f"h_{name}"]
        codes = sized(as_matrix(z, "z"), "z", sizes["z"])
        own = (
            np.zeros((len(codes), private)) if h is None else sized(as_matrix(h, "h"), "h", private)
        )
        require_same_rows(z=codes, h=own)
        return name, codes, own
