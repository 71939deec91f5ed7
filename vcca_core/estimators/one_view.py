"""Methods that look at view 1 alone, in its own units. `fit` ignores Y."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from vcca_core.arrays import Array, dense
from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.models.settings.classic import PartsSettings, PCASettings, RawSettings


class _OneView(TwoViewEstimator):
    def score(self, X: ArrayLike, Y: ArrayLike | None = None) -> float:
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

    method, settings_class = "raw", RawSettings


class PCA(_WithParts):
    """scikit-learn's PCA. `n_components` defaults to 10, or all that there are."""

    method, settings_class = "pca", PCASettings

    def __init__(self, n_components: int | None = None, *, random_state: int | None = 0) -> None:
        self._keep(locals())


class _Factorisation(_WithParts):
    settings_class = PartsSettings

    def __init__(
        self, n_components: int | None = None, *, rounds: int = 200, random_state: int | None = 0
    ) -> None:
        self._keep(locals())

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

    def __init__(
        self,
        n_components: int | None = None,
        *,
        hidden: Sequence[int] | None = None,
        rounds: int = 200,
        random_state: int | None = 0,
    ) -> None:
        self._keep(locals())
