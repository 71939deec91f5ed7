"""The Multi-View LSTM as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from vcca_core.arrays import Array
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.scaling import Scaling
from vcca_core.estimators.inputs import unmasked
from vcca_core.estimators.parameters import seed_from
from vcca_core.models.inference import shared_means
from vcca_core.models.multi_view_lstm import TOPOLOGIES
from vcca_core.models.multi_view_lstm.model import MultiViewLSTMModel
from vcca_core.settings import checked
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import train
from vcca_core.training.progress import progress_bar
from vcca_core.training.schedule import Schedule


@dataclass(eq=False, repr=False)
class MultiViewLSTM(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies sequences whose channels come from several views. It learns from labels.

    X is (sequences, steps, channels), with the views' channels side by side.

    Args:
        channels: How many channels each view has.
        topology: What each view's memory hears of the last step: "view-specific" (itself),
            "coupled" (the others), "hybrid" (two thirds of itself and a third of each other) or
            "fully-connected" (all). "early-fusion" is a plain LSTM of the same size.
        units: Of each view's memory.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(20, 5, 3))
        >>> MultiViewLSTM((2, 1), epochs=2).fit(X, ["a", "b"] * 10).predict_proba(X).shape
        (20, 2)
    """

    channels: Sequence[int]
    topology: str = "hybrid"
    _: KW_ONLY
    units: int = 24
    epochs: int = 60
    batch_size: int = 16
    learning_rate: float = 1e-2
    device: str = "auto"
    random_state: int | None = 0
    verbose: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.topology not in TOPOLOGIES:
            raise ValueError(f"topology is {self.topology!r}, not one of {', '.join(TOPOLOGIES)}.")
        sequences = self._sequences(X)
        check_consistent_length(sequences, y)
        classes, codes = np.unique(column_or_1d(unmasked(y, "y")), return_inverse=True)
        scaling = Scaling.standard(sequences.reshape(-1, sequences.shape[2]))
        pairs = Pairs((_rows(sequences, scaling), codes[:, None].astype(np.float32)))
        fields = Schedule.model_fields
        schedule = checked(Schedule, {k: v for k, v in self.get_params().items() if k in fields})
        seed = seed_from(self.random_state)
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            model = MultiViewLSTMModel(self.channels, self.units, self.topology, len(classes))
        hardware = Hardware.choose(self.device, "float32")
        with progress_bar(self.verbose) as report:
            on_step = partial(report, "Training")
            self.history_ = train(model, pairs, schedule, hardware, seed, on_step=on_step)
        self.model_, self.classes_, self.scaling_ = model.cpu(), classes, scaling
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        summaries = shared_means(self.model_, "x", _rows(self._sequences(X), self.scaling_))
        chances: Array = self.model_.head(torch.from_numpy(summaries)).softmax(1).detach().numpy()
        return chances

    def predict(self, X: ArrayLike) -> Array:
        best = self.predict_proba(X).argmax(1)
        predicted: Array = self.classes_[best]
        return predicted

    def _sequences(self, X: ArrayLike) -> Array:
        sequences: Array = check_array(unmasked(X, "X"), allow_nd=True, input_name="X")
        if sequences.ndim != 3 or sequences.shape[2] != sum(self.channels):
            raise ValueError(
                f"X must be (sequences, steps, {sum(self.channels)}), but it is {sequences.shape}."
            )
        return sequences


def _rows(sequences: Array, scaling: Scaling) -> Array:
    rows: Array = scaling.apply(sequences.reshape(-1, sequences.shape[2]))
    return rows.reshape(len(sequences), -1)
