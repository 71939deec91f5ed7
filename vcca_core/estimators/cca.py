"""Linear, probabilistic and kernel CCA as scikit-learn estimators."""

from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from vcca_core.arrays import VIEWS, Array, Matrix, View
from vcca_core.estimators.base import TwoViewEstimator, Values
from vcca_core.estimators.inputs import second_view
from vcca_core.models.cca.model import CCAModel
from vcca_core.models.inference import shared_means
from vcca_core.models.networks.variates import Variates


class Correlating(TwoViewEstimator):
    """A method that ends in a linear CCA."""

    @property
    def correlations_(self) -> Array:
        """In falling order. They are those of the training rows unless the fit warned otherwise."""
        return self._variates.correlations.double().numpy()

    def score(self, X: ArrayLike, y: Values = None, *, Y: Values = None) -> float:
        """The sum of the correlations between z from X and z from Y."""
        pairs = self._new_rows.pairs(X, second_view(X, y, Y))
        u, v = (shared_means(self.model_, v, getattr(pairs, v)).astype(float) for v in VIEWS)
        u, v = u - u.mean(0), v - v.mean(0)
        lengths = np.linalg.norm(u, axis=0) * np.linalg.norm(v, axis=0)
        return float(np.sum((u * v).sum(0) / lengths.clip(1e-300)))

    @property
    def _variates(self) -> Variates:
        check_is_fitted(self)
        return next(part for part in self.model_.modules() if isinstance(part, Variates))


class CCA(Correlating):
    """Canonical correlation analysis. z is the canonical variates, with variance 1.

    With under two rows for each independent column, any two views correlate almost perfectly.
    Then the fit warns, regularises, and gives cross-validated `correlations_`.

    Args:
        n_components: Pairs of variates. None is 10, or the columns of the narrower view.
        ridge: Added to each view's covariance, as a share of its mean variance. None is 0 where
            the data allow it, and otherwise chosen by cross-validation. `ridge_` is the one used.
        random_state: Seed of the folds.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(200, 4))
        >>> CCA(n_components=1).fit(X[:, :3], X[:, 2:]).correlations_.round(3)
        array([1.])
    """

    method = "cca"

    @property
    def loadings_(self) -> pd.DataFrame:
        """Each column's correlation with each variate of its own view."""
        return cast(CCAModel, self._variates).loadings(self.config_.columns)

    @property
    def ridge_(self) -> float:
        return float(self._variates.get_buffer("ridge"))

    def _shared(self, view: View, rows: Matrix) -> Array:
        return cast(CCAModel, self.model_).shared_array(view, rows)


class ProbabilisticCCA(CCA):
    """The linear-Gaussian model of Bach and Jordan (2005). z is its posterior mean."""

    method = "pcca"


class KernelCCA(Correlating):
    """CCA with a Gaussian kernel, through a Nystroem approximation of it.

    Args:
        n_components: Pairs of variates.
        n_landmarks: Rows on which the kernel is approximated.
        bandwidth: Of the kernel, as a multiple of the typical distance between two rows.
        ridge: Added to the covariance of each view's features, as a share of their mean variance.
        random_state: Seed of the landmarks.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(500, 1))
        >>> bool(KernelCCA(1, n_landmarks=50).fit(X, X**2).correlations_[0] > 0.95)
        True
    """

    method = "kcca"
