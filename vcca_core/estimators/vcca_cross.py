"""VCCA-cross as a scikit-learn estimator."""

from collections.abc import Sequence

from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.models.settings.vcca import CrossSettings


class VCCACross(TwoViewEstimator):
    """Our variant of VCCA-private for images, in which z learns only by predicting view 2.

    View 1 must be square grey images, a flattened image a row, and both views must lie in [0, 1].
    The parameters from `epochs` on are those of `VCCA`.

    Args:
        n_components: Size of the shared variables z.
        n_private: Size of h_x.
        n_private_y: Size of h_y.
        convolutions: (channels, stride) of each layer of the z encoder.
        hidden: Widths of the hidden layers of the h_x encoder and the decoder of view 1.
        hidden_y: The same for the networks of view 2.
        jitter: Strength of the random turn, zoom and shift of the z encoder's input. 0 is none.
        cross_weight: Weight of the squared error of view 2.
        matching: Weight of picking each row's own view 2 out of its batch, by z.
        private_kl_weight: Weight of the KL term of h_x.
        decorrelation: Weight of the squared correlations between z and h_x.
        consistency: Weight of the change in z when an image is redrawn in a random style.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).random((200, 64))
        >>> VCCACross(n_components=3, epochs=1).fit(X, X).transform(X).shape
        (200, 3)
    """

    method, settings_class = "vcca-cross", CrossSettings

    def __init__(
        self,
        n_components: int = 9,
        n_private: int = 4,
        *,
        n_private_y: int = 16,
        convolutions: Sequence[tuple[int, int]] = ((32, 2), (32, 1), (64, 2), (64, 1)),
        hidden: Sequence[int] = (384, 384),
        hidden_y: Sequence[int] = (256, 256),
        jitter: float = 1.0,
        cross_weight: float = 120.0,
        matching: float = 600.0,
        private_kl_weight: float = 2.0,
        decorrelation: float = 100.0,
        consistency: float = 5.0,
        epochs: int = 25,
        batch_size: int = 200,
        learning_rate: float = 3e-3,
        one_cycle: bool = True,
        weight_decay: float = 0.05,
        device: str = "auto",
        precision: str = "auto",
        cuda_graph: bool = False,
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self._keep(locals())
