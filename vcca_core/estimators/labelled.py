"""Estimators that were published with labels, and can also learn from the pairing alone."""

from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from vcca_core.arrays import Array, dense, is_binary, is_sparse
from vcca_core.datasets.pairs import Pairs
from vcca_core.estimators.base import TwoViewEstimator, Values
from vcca_core.estimators.inputs import require_same_rows, second_view, unmasked
from vcca_core.estimators.joint import Joint
from vcca_core.models.inference import by_chunks
from vcca_core.models.tensor_fusion.model import FusionModel
from vcca_core.models.tensor_fusion.settings import FusionSettings


class Labelled(TwoViewEstimator):
    def fit(
        self,
        X: ArrayLike,
        y: Values = None,
        *,
        Y: Values = None,
        tuning: tuple[ArrayLike, ArrayLike] | None = None,
        labels: Values = None,
    ) -> Self:
        """Learn from paired rows and, if they are given, from the rows' `labels`."""
        if labels is None:
            return super().fit(X, y, Y=Y, tuning=tuning)
        if tuning is not None:
            raise ValueError(
                "Tuning pairs have no labels. Leave them out, and a part is set aside."
            )
        columns, settings = self._encode_labels(_as_labels(X, labels))
        return self._fit(X, second_view(X, y, Y), None, {"labels": columns}, settings)

    def _encode_labels(self, labels: Array) -> tuple[Array, dict[str, Any]]:
        """The labels as columns of numbers, and any settings that follow from them."""
        raise NotImplementedError

    def _for_training(self, pairs: Pairs) -> Pairs:
        """The loop passes a model two views, so the labels follow the columns of view 2."""
        if "labels" not in pairs.factors:
            return pairs
        parts = [pairs.y, pairs.factors["labels"].astype(np.float32)]
        y = sparse.hstack(parts, format="csr") if is_sparse(pairs.y) else np.hstack(parts)
        return Pairs((pairs.x, y))


class TensorFusion(Labelled, Joint):
    """The tensor fusion network (Zadeh, Chen, Poria, Cambria and Morency, 2017).

    With `labels`, a class for each row, it is a classifier of pairs: see `classify`. Without, it
    learns to tell pairs from mismatches. z is one view's features, and `transform_joint` gives
    the fused tensor, flattened.

    Args:
        n_components: Features of each view. The tensor has (n_components + 1) ** 2 entries.
        head: The hidden layers that read the tensor. With none, the decision is linear in it.

    Example:
        >>> X, Y = np.random.default_rng(0).normal(size=(2, 200, 1))
        >>> model = TensorFusion(2, hidden=(), epochs=2).fit(X, Y, labels=(X * Y > 0)[:, 0])
        >>> model.classify_proba(X, Y).shape, model.transform_joint(X, Y).shape
        ((200, 2), (200, 9))
    """

    method = "tensor-fusion"

    @property
    def classes_(self) -> Array:
        settings = self.config_.recipe.model
        if not (isinstance(settings, FusionSettings) and settings.classes):
            raise AttributeError("It was fitted without labels.")
        return np.array(settings.classes)

    def classify_proba(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """For each pair, the chance of each of `classes_`."""
        check_is_fitted(self)
        if not hasattr(self, "classes_"):
            raise ValueError("To classify, tensor fusion must be fitted with labels.")
        model, pairs = self._fusion, self._new_rows.pairs(X, second_view(X, None, Y))
        return by_chunks(model, lambda x, y: model.head(model.joint(x, y)).softmax(1), *pairs.views)

    def classify(self, X: ArrayLike, Y: ArrayLike) -> Array:
        best = self.classify_proba(X, Y).argmax(1)
        classes: Array = self.classes_[best]
        return classes

    def score(
        self, X: ArrayLike, y: Values = None, *, Y: Values = None, labels: Values = None
    ) -> float:
        """The accuracy on `labels`. After a fit without any, minus the loss."""
        if labels is None and not hasattr(self, "classes_"):
            return float(super().score(X, y, Y=Y))
        if labels is None:
            raise ValueError("It was fitted with labels, so its score needs labels too.")
        found, truth = self.classify(X, second_view(X, y, Y)), _as_labels(X, labels)
        require_same_rows(X=found, labels=truth)
        return float(np.mean(found == _one_column(truth)))

    def similarity(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """The log-odds that each row of X and each row of Y are a pair, (len(X), len(Y))."""
        if hasattr(self, "classes_"):
            raise ValueError("Fitted with labels, tensor fusion has not learnt to match the views.")
        g = torch.from_numpy(self._codes("y", Y))
        with torch.no_grad():
            rows = [self._fusion.match(f, g) for f in torch.from_numpy(self._codes("x", X))]
        return torch.stack(rows).numpy()

    @property
    def _fusion(self) -> FusionModel:
        assert isinstance(self.model_, FusionModel)
        return self.model_

    def _encode_labels(self, labels: Array) -> tuple[Array, dict[str, Any]]:
        classes, numbers = _classes(_one_column(labels))
        return numbers, {"classes": tuple(classes.tolist())}


class CrossModalHashing(Labelled):
    """Deep cross-modal hashing (Jiang and Li, 2017). z is a code of -1 and 1, from either view.

    `labels` says which rows are similar: a class for each row, or columns of 0 and 1, of which
    similar rows share one. Without labels, a row is similar only to its own partner.

    Args:
        n_components: Bits in a code.
        quantisation: Weight of the distance from the networks' outputs to the codes.
        balance: Weight of each bit's being on for half of the rows.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(200, 4))
        >>> model = CrossModalHashing(16, hidden=(8,), epochs=2).fit(X, -X, labels=X[:, 0] > 0)
        >>> model.hamming(X[:3], -X).shape
        (3, 200)
    """

    method = "hashing"

    def hamming(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """In how many bits each row of X differs from each row of Y, (len(X), len(Y))."""
        f, g = self._codes("x", X), self._codes("y", Y)
        distances: Array = ((f.shape[1] - f @ g.T) / 2).astype(int)
        return distances

    def _encode_labels(self, labels: Array) -> tuple[Array, dict[str, Any]]:
        if labels.ndim == 1 or labels.shape[1] == 1:
            return _classes(_one_column(labels))[1], {}
        if labels.dtype.kind not in "biuf" or not is_binary(labels):
            raise ValueError("Several columns of labels must hold only 0 and 1.")
        return labels, {}


def _as_labels(X: ArrayLike, labels: ArrayLike) -> Array:
    aligned = unmasked(second_view(X, labels, None), "labels")
    return dense(
        check_array(aligned, accept_sparse=True, ensure_2d=False, dtype=None, input_name="labels")
    )


def _one_column(labels: Array) -> Array:
    if labels.size != len(labels):
        raise ValueError(f"labels must have one class for each row, not {labels.shape[1]} columns.")
    return labels.ravel()


def _classes(labels: Array) -> tuple[Array, Array]:
    """The distinct classes, and each row's number among them as a column."""
    check_classification_targets(labels)
    classes, numbers = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("All the labels are the same, so there is nothing to learn from them.")
    return classes, numbers[:, None]
