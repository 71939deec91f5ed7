"""Order embeddings as a scikit-learn estimator."""

import torch
from numpy.typing import ArrayLike

from vcca_core.arrays import Array
from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.models.order_embeddings.model import violation


class OrderEmbeddings(TwoViewEstimator):
    """Order embeddings (Vendrov, Kiros, Fidler and Urtasun, 2016). View 2 is the more general.

    Args:
        margin: By how much a mismatch should break the order more than a pair does.
        hierarchy: Whether both views are items of one hierarchy, described by the same columns,
            with each row of Y above its row of X. They then share an encoder, and are not scaled.

    Example:
        >>> import numpy as np
        >>> dog, cat, animal = np.eye(3)
        >>> model = OrderEmbeddings(4, hierarchy=True, hidden=(), dropout=0, learning_rate=0.02)
        >>> model = model.set_params(epochs=100).fit([dog, cat], [animal, animal])
        >>> (model.violation([dog], [animal]) < model.violation([animal], [dog])).item()
        True
    """

    method = "order-embeddings"

    def violation(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """How far each row of Y is from lying above each row of X, (len(X), len(Y)). 0 if it is."""
        f, g = torch.from_numpy(self._codes("x", X)), torch.from_numpy(self._codes("y", Y))
        return torch.stack([violation(row, g) for row in f]).numpy()

    def similarity(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """Minus the `violation`, to retrieve either view by the other."""
        return -self.violation(X, Y)
