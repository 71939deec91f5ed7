"""The deep baselines as scikit-learn estimators. Parameters not explained here are `VCCA`'s."""

from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.estimators.cca import Correlating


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

    method = "dcca"


class DCCAE(Correlating):
    """`DCCA` whose networks must also reconstruct their views (Wang et al., 2015).

    Args:
        reconstruction: Weight of the squared errors against the sum of the correlations.
    """

    method = "dccae"


class Contrastive(TwoViewEstimator):
    """The contrastive margin loss (Hermann and Blunsom, 2014). z has length 1.

    Args:
        margin: By how much, in cosine, a pair should be closer than a random mismatch.
    """

    method = "contrastive"


class MVAE(TwoViewEstimator):
    """The multi-view autoencoder (Ngiam et al., 2011; equation 7 of the paper).

    Args:
        cross_entropy: Whether view 2 is scored by cross-entropy, which makes it MVAE-var.
        view_weights: Weight of each view's error.
    """

    method = "mvae"


class CorrNet(TwoViewEstimator):
    """The correlational network (Chandar, Khapra, Larochelle and Ravindran, 2016).

    Args:
        correlation: Weight of the sum of the correlations against the squared errors.
    """

    method = "corrnet"


class DeepMF(TwoViewEstimator):
    """Deep matrix factorisation of images and tags (after Li and Tang, 2015).

    X is the images' features and Y their tags. `predict` scores every tag for each image: for the
    training images, a high score where Y has 0 marks a tag that was left out.

    Args:
        hidden: The inner sizes of the chain of matrices from an image's features to its factors.
        visual: Weight of similar images' having similar factors.
        semantic: Weight of similar factors for tags that go together.
        ridge: Weight of the squared entries of all the matrices.
        sparsity: Weight of the penalty that drops whole features.
    """

    method = "deep-mf"
