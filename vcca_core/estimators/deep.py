"""The deep baselines as scikit-learn estimators. Parameters not explained here are `VCCA`'s."""

from collections.abc import Sequence

from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.estimators.cca import Correlating
from vcca_core.models.settings.deep import (
    ContrastiveSettings,
    CorrNetSettings,
    DCCAESettings,
    DCCASettings,
    MVAESettings,
)


class DCCA(Correlating):
    """Deep CCA (Andrew, Arora, Bilmes and Livescu, 2013; equation 1 of the paper).

    A batch needs at least `n_components` + 2 rows, and does best with many times that.

    Args:
        ridge: Added to the covariance of each network's outputs.
        pretraining: The share of the training in which each network is a denoising autoencoder.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).normal(size=(400, 6))
        >>> DCCA(2, hidden=(16,), epochs=5).fit(X, X[:, :3] ** 2).transform(X).shape
        (400, 2)
    """

    method, settings_class = "dcca", DCCASettings

    def __init__(
        self,
        n_components: int = 10,
        *,
        ridge: float = 0.01,
        pretraining: float = 0.0,
        hidden: Sequence[int] = (256, 256),
        dropout: float = 0.1,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        one_cycle: bool = True,
        weight_decay: float = 0.0,
        device: str = "auto",
        precision: str = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self._keep(locals())


class DCCAE(Correlating):
    """`DCCA` whose networks must also reconstruct their views (Wang et al., 2015).

    Args:
        reconstruction: Weight of the squared errors against the sum of the correlations.
    """

    method, settings_class = "dccae", DCCAESettings

    def __init__(
        self,
        n_components: int = 10,
        *,
        reconstruction: float = 1e-3,
        ridge: float = 0.01,
        pretraining: float = 0.0,
        hidden: Sequence[int] = (256, 256),
        dropout: float = 0.1,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        one_cycle: bool = True,
        weight_decay: float = 0.0,
        device: str = "auto",
        precision: str = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self._keep(locals())


class Contrastive(TwoViewEstimator):
    """The contrastive margin loss (Hermann and Blunsom, 2014). z has length 1.

    Args:
        margin: By how much, in cosine, a pair should be closer than a random mismatch.
    """

    method, settings_class = "contrastive", ContrastiveSettings

    def __init__(
        self,
        n_components: int = 10,
        *,
        margin: float = 0.5,
        hidden: Sequence[int] = (256, 256),
        dropout: float = 0.1,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        one_cycle: bool = True,
        weight_decay: float = 0.0,
        device: str = "auto",
        precision: str = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self._keep(locals())


class MVAE(TwoViewEstimator):
    """The multi-view autoencoder (Ngiam et al., 2011; equation 7 of the paper).

    Args:
        cross_entropy: Whether view 2 is scored by cross-entropy, which makes it MVAE-var.
        view_weights: Weight of each view's error.
    """

    method, settings_class = "mvae", MVAESettings

    def __init__(
        self,
        n_components: int = 10,
        *,
        cross_entropy: bool = False,
        view_weights: tuple[float, float] = (1.0, 1.0),
        hidden: Sequence[int] = (256, 256),
        dropout: float = 0.1,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        one_cycle: bool = True,
        weight_decay: float = 0.0,
        device: str = "auto",
        precision: str = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self._keep(locals())


class CorrNet(TwoViewEstimator):
    """The correlational network (Chandar, Khapra, Larochelle and Ravindran, 2016).

    Args:
        correlation: Weight of the sum of the correlations against the squared errors.
    """

    method, settings_class = "corrnet", CorrNetSettings

    def __init__(
        self,
        n_components: int = 10,
        *,
        correlation: float = 2.0,
        hidden: Sequence[int] = (256, 256),
        dropout: float = 0.1,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        one_cycle: bool = True,
        weight_decay: float = 0.0,
        device: str = "auto",
        precision: str = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self._keep(locals())
