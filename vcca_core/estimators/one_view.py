"""Methods that look at view 1 alone, in its own units. `fit` ignores Y."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from vcca_core.arrays import Array, dense
from vcca_core.estimators.base import TwoViewEstimator, Values


class _OneView(TwoViewEstimator):
    def score(self, X: ArrayLike, y: Values = None, *, Y: Values = None) -> float:
        """Minus the squared error of a row's reconstruction, on average."""
        error = self.decode(self.transform(X)) - dense(self._given(X, None)["x"])
        return -float(np.square(error).sum(1).mean())


class _WithParts(_OneView):
    @property
    def components_(self) -> Array:
        """The parts, a row each."""
        check_is_fitted(self)
        return self.model_.get_buffer("parts").numpy()


class Raw(_OneView):
    """z is view 1 itself: the first row of the paper's Table 1."""

    method = "raw"


class PCA(_WithParts):
    """scikit-learn's PCA. `n_components` defaults to 10, or all that there are."""

    method = "pca"


class _Factorisation(_WithParts):
    @property
    def objectives_(self) -> Array:
        """A row's squared error after each round. scikit-learn's methods give only the last."""
        check_is_fitted(self)
        return self.model_.get_buffer("objectives").numpy()


class KMeans(_Factorisation):
    """scikit-learn's k-means as a factorisation: z has a 1 for the nearest centre."""

    method = "k-means"


class NMF(_Factorisation):
    """scikit-learn's non-negative matrix factorisation."""

    method = "nmf"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


class SemiNMF(_Factorisation):
    """Non-negative amounts of parts that may have any sign (Ding, Li and Jordan, 2010).

    Example:
        >>> X = np.random.default_rng(0).normal(size=(100, 6))
        >>> bool(SemiNMF(3).fit_transform(X).min() >= 0)
        True
    """

    method = "semi-nmf"


class ConvexNMF(_Factorisation):
    """Semi-NMF whose parts are non-negative mixes of the rows (Ding, Li and Jordan, 2010)."""

    method = "convex-nmf"


class DeepSemiNMF(_Factorisation):
    """Semi-NMF through layers of `hidden` parts (Trigeorgis et al., 2014)."""

    method = "deep-semi-nmf"
