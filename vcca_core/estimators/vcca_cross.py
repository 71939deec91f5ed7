"""VCCA-cross as a scikit-learn estimator."""

from vcca_core.estimators.base import TwoViewEstimator


class VCCACross(TwoViewEstimator):
    """Our variant of VCCA-private for images, in which z learns only by predicting view 2.

    View 1 must be images, flattened to a row with channels first, and both views lie in [0, 1].
    The parameters from `epochs` on are those of `VCCA`.

    Args:
        n_components: Size of the shared variables z.
        n_private: Size of h_x.
        n_private_y: Size of h_y.
        image_shape: (channels, height, width) of view 1. None is a grey square.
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

    method = "vcca-cross"
