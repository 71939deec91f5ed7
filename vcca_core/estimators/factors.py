"""The factor model for tables, as a scikit-learn estimator."""

from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from vcca_core.arrays import OTHER, VIEWS, Array, dense
from vcca_core.datasets.pairs import GROUPS
from vcca_core.estimators.base import TwoViewEstimator, Values
from vcca_core.estimators.inputs import as_matrix, second_view
from vcca_core.models.factors.model import FactorsModel
from vcca_core.models.inference import expected_other


class VCCAFactors(TwoViewEstimator):
    """Shared and private factors of two tables, with loadings and predictions.

    It starts from reduced-rank ridge regression, and adds what is not linear only where held-out
    rows show a gain. NaN is a missing cell, and a row of NaN is a sample that lacks that view.

    Args:
        n_components: Shared factors. None chooses them, and chooses 0 if nothing is shared.
        n_private: Private factors of each view. None chooses them.
        n_private_y: Those of view 2, if they are to differ from view 1's.
        random_state: Seed of the folds.

    Example:
        >>> random = np.random.default_rng(0)
        >>> cells = random.normal(size=(300, 1)) + 0.3 * random.normal(size=(300, 9))
        >>> model = VCCAFactors().fit(cells[:, :5], cells[:, 5:])
        >>> model.n_components_, model.n_private_
        (1, (0, 0))
    """

    method = "factors"

    def __init__(
        self,
        n_components: int | None = None,
        n_private: int | None = None,
        *,
        n_private_y: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components, self.random_state = n_components, random_state
        self.n_private, self.n_private_y = n_private, n_private_y

    def fit(  # type: ignore[override]
        self, X: ArrayLike, y: Values = None, *, Y: Values = None, groups: Values = None
    ) -> Self:
        """Rows with the same `groups` value, such as one patient's, are held out together."""
        known = {} if groups is None else {GROUPS: _group_numbers(groups)}
        return self._fit(X, second_view(X, y, Y), None, known)

    @property
    def n_components_(self) -> int:
        return self._model.sizes["z"]

    @property
    def n_private_(self) -> tuple[int, int]:
        """Of view 1 and of view 2."""
        return self._model.sizes["h_x"], self._model.sizes["h_y"]

    @property
    def loadings_(self) -> pd.DataFrame:
        """Each column's correlation with each shared factor as the other view gives it."""
        return self._model.loadings(self.config_.columns)

    @property
    def private_loadings_(self) -> pd.DataFrame:
        """Each column's correlation with each private factor of its view."""
        return self._model.private_loadings(self.config_.columns)

    @property
    def variance_explained_(self) -> pd.DataFrame:
        """The mean squared loading, with a row a factor and a column a view."""
        return self._model.variance_explained()

    @property
    def notes_(self) -> list[str]:
        """What the fit decided of the data, such as a log scale for counts."""
        return self._model.notes()

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> tuple[Array, Array]:
        """The low and high ends between which each cell of view 2 lies with the chance `level`."""
        low, high = self._model.interval("x", self._new_rows.view("x", X), level)
        return self.scalings_["y"].undo(low), self.scalings_["y"].undo(high)

    def fill(self, X: ArrayLike, Y: ArrayLike) -> tuple[Any, Any]:
        """Both views, with each NaN inferred from the rest of its row. Data frames stay frames."""
        sources, filled = (X, second_view(X, None, Y)), []
        given = self._given(*sources)
        for view, source, names in zip(VIEWS, sources, self.config_.columns, strict=True):
            guesses = self._model.filled(view, given[view], given[OTHER[view]])
            values = dense(as_matrix(source, view.upper(), names=names, missing=True))
            values = np.where(np.isnan(values), self.scalings_[view].undo(guesses), values)
            if isinstance(source, pd.DataFrame):
                values = pd.DataFrame(values, source.index, names or source.columns)
            filled.append(values)
        return filled[0], filled[1]

    def score(self, X: ArrayLike, y: Values = None, *, Y: Values = None) -> float:
        """R² of `predict` over the known cells, averaged over the columns of view 2 that vary."""
        pairs = self._new_rows.pairs(X, second_view(X, y, Y))
        truth = pd.DataFrame(dense(pairs.y), dtype=float)
        errors = ((truth - expected_other(self._model, "x", pairs.x)) ** 2).mean()
        variances = truth.var(ddof=0)
        return float(1 - (errors / variances)[variances > 0].mean())

    def _require_private(self) -> None:
        """To find none is an answer, and `transform_private` then gives no columns."""

    @property
    def _model(self) -> FactorsModel:
        check_is_fitted(self)
        return cast(FactorsModel, self.model_)


def _group_numbers(groups: Any) -> Array:
    """A row whose group is missing is a group of its own."""
    if np.ndim(groups) != 1:
        raise ValueError("groups must be one column, with a value for each row.")
    numbers: Array = pd.factorize(pd.Series(groups))[0]
    return np.where(numbers < 0, -1 - np.arange(len(numbers)), numbers)
