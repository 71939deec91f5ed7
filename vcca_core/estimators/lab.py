"""The Lab's model as a scikit-learn estimator."""

from sklearn.utils.validation import check_is_fitted

from vcca_core.arrays import Array
from vcca_core.estimators.vcca_cross import VCCACross


class VCCALab(VCCACross):
    """`VCCACross` for two pictures of one shape, when nobody knows what they share.

    z keeps only the directions on which held-back pairs agree, so `transform` gives as many
    columns as pass that test, and none for unrelated views. Both views use the networks of view 1.
    Parameters not explained here are those of `VCCACross`.

    Args:
        n_components: The most directions that z may keep.
        image_shape: (channels, height, width) of both views.
        codes: Outputs of the three z encoders, which see the shape, the outline and the colour.
        matching_share: Of the training, in which z learns. h and the decoder learn in the rest.
        alignment: Weight of an extra pull between the codes of a pair.
        independence: Weight of a penalty on any link between z and h, even a bent one.
        inks: Whether a colour picture is drawn as one ink on one ground. False suits photographs.

    Example:
        >>> import numpy as np
        >>> X, Y = np.random.default_rng(0).random((2, 300, 64))
        >>> VCCALab(image_shape=(1, 8, 8), epochs=2).fit(X, Y).transform(X).shape
        (300, 0)
    """

    method = "lab"

    @property
    def n_components_(self) -> int:
        check_is_fitted(self)
        return self.model_.sizes["z"]

    @property
    def correlations_(self) -> Array:
        """Of the two views along each direction of z, on the held-back pairs."""
        size = self.n_components_
        return self.model_.get_buffer("correlations")[:size].numpy().copy()
