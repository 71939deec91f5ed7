"""VCCA-cross as a scikit-learn estimator."""

from vcca_core.estimators.base import TwoViewEstimator


class VCCACross(TwoViewEstimator):
    """Our variant of VCCA-private for images, in which z learns only from the other view.

    View 1 must be images, flattened to a row with channels first, and both views lie in [0, 1].
    A setting that ends in `_y` is the same for view 2. The parameters from `epochs` on are those
    of `VCCA`.

    Args:
        n_components: Size of the shared variables z.
        z_from: "both": either view gives z, on a sphere. "x": only view 1 does, and z is a
            Gaussian that must also predict view 2.
        z_noise: Standard deviation of z around its point on the sphere.
        n_private: Size of h_x.
        image_shape: (channels, height, width). None is a grey square. View 2 is like view 1 if it
            is as large, and otherwise no image: it then has no convolutions, jitter or warp.
        convolutions: (channels, stride) of each layer of the z encoder. With none it is dense.
        pool_columns: View 1's encoders ignore how far across a thing lies: that of z averages its
            last convolution, and that of h sees each row sorted. For spectrograms.
        hidden: Widths of the hidden layers of the h encoder and the decoder.
        jitter: Strength of the random turn, zoom and shift of the z encoder's input. 0 is none.
        jitter_kind: "voice" takes view 1 for spectrograms from `read_speech`, and varies their
            voice, room and microphone in place of turning them as a "picture".
        warp: What the decoder does to its drawing: "none", an affine "pose" from h, or that and a
            smooth "field" of displacements.
        likelihoods: Of each view: "bernoulli", or "gaussian" with a mean fitted by squared error.
        error_weight: Weight of the squared error of view 1, if it is Gaussian.
        cross_weight: The same for view 2. With too little, h_y goes unused.
        layer_norm: LayerNorm and SiLU in the h encoders and decoders, in place of ReLU.
        elasticity: How far jitter also bends an image, in tenths of its side.
        matching: Weight of picking each row's partner out of its batch, by z.
        sharpness: What the cosines between the two views' z are multiplied by, for that.
        private_kl_weight: Weight of the KL term of h.
        decorrelation: Weight of the squared correlations between z and h.
        consistency: Weight of the change in z when an image is redrawn in a random style.
        landmarks: How many training rows' z of view 2 to keep. Before view 2 is drawn, z moves to
            their nearest cluster, so that a doubtful input gives one thing and not a blend of two.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).random((200, 64))
        >>> VCCACross(n_components=3, epochs=1).fit(X, X).transform(X).shape
        (200, 3)
    """

    method = "vcca-cross"
