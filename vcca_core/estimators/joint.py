"""Estimators of one representation for both views. Parameters not explained here are `VCCA`'s."""

import torch
from numpy.typing import ArrayLike

from vcca_core.arrays import OTHER, Array, Matrix, View
from vcca_core.estimators.base import TwoViewEstimator, Values
from vcca_core.estimators.inputs import second_view
from vcca_core.estimators.parameters import seed_from
from vcca_core.models.base import JointModel
from vcca_core.models.boltzmann.model import BoltzmannModel
from vcca_core.models.inference import by_chunks


class Joint(TwoViewEstimator):
    def transform_joint(self, X: ArrayLike, Y: ArrayLike) -> Array:
        """The representation of both views together, a row for each pair."""
        pairs = self._new_rows.pairs(X, second_view(X, None, Y))
        assert isinstance(self.model_, JointModel)
        joint = by_chunks(self.model_, self.model_.joint, *pairs.views)
        return self._output({"joint": joint}, X)


class MultimodalDBM(Joint):
    """The multimodal deep Boltzmann machine (Srivastava and Salakhutdinov, 2012).

    z is the chance that each unit of the joint layer is on. Pixels and tags have binary units,
    and any other view Gaussian ones. Its likelihood cannot be computed, so `score` is minus a
    squared error of reconstruction, which says little of how well it links the views.

    Args:
        n_components: Units of the joint layer.
        hidden: The layers between each view and the joint layer.
        pretraining: The share of the training in which the layers learn one at a time.
        n_chains: Persistent Gibbs chains, which stand for the model's own distribution.
        gibbs_steps: How far the chains move in each step of the training.
        sweeps: Of mean field, for each inference.
        std: Of Gaussian units, in standard deviations of their column.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).integers(2, size=(200, 6))
        >>> MultimodalDBM(4, hidden=(8,), epochs=2).fit(X, X[:, :3]).sample(X[:5]).shape
        (5, 3)
    """

    method = "dbm"

    def sample(
        self,
        X: Values = None,
        *,
        Y: Values = None,
        steps: int = 100,
        random_state: int | None = None,
    ) -> Array:
        """For each row of one view, the other view after `steps` of Gibbs sampling.

        The hidden units are drawn, and the view is its mean given those: for tags, their chances.
        """
        if (X is None) == (Y is None):
            raise ValueError("Give X or Y. The one that is left out is sampled.")
        if steps < 1:
            raise ValueError(f"steps must be 1 or more, not {steps}.")
        given: dict[View, Matrix] = self._given(X, Y)
        (view, values), model = given.popitem(), self.model_
        assert isinstance(model, BoltzmannModel)
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed_from(random_state))
            drawn = by_chunks(model, lambda rows: model.sample_other(view, rows, steps), values)
        return self.scalings_[OTHER[view]].undo(drawn)


class StackedAutoencoder(Joint):
    """The bimodal deep autoencoder (Ngiam et al., 2011), pre-trained a layer at a time.

    `decode` redraws either view from the z of view 1, of view 2 or of `transform_joint`.

    Args:
        hidden: The layers between each view and the joint layer.
        pretraining: The share of the training in which each layer is a denoising autoencoder.
        corruption: The share of the inputs that are blanked.
    """

    method = "stacked-autoencoder"


class EncoderDecoder(TwoViewEstimator):
    """Translates view 1 into view 2 through z. `predict` gives the translation."""

    method = "encoder-decoder"
