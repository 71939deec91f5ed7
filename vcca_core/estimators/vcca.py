"""The paper's four models as one scikit-learn estimator."""

from vcca_core.estimators.base import TwoViewEstimator


class VCCA(TwoViewEstimator):
    """Deep Variational CCA (Wang, Yan, Lee and Livescu, 2016; equations 3, 10 and 12).

    A view of images in [0, 1] or of zeros and ones is used as it is. Any other is standardised by
    column, and decoded back into its own units. A parameter left at None is suited to the size of
    the data; `config_.recipe` shows the choice.

    Args:
        n_components: Size of the shared variables z.
        n_private: Size of each of h_x and h_y. 0 is plain VCCA.
        mu: Weight of the bound that infers z from view 1. Below 1 is bi-VCCA.
        hidden: Widths of the hidden layers of every network.
        dropout: Rate on the inputs, the hidden layers and the sampled latents.
        likelihoods: For each view "bernoulli", "gaussian", or "auto", which is Bernoulli for a
            view in [0, 1] that is mostly zeros and ones.
        stds: For each Gaussian view a fixed, isotropic standard deviation (in standardised
            units, if the view is standardised), or None to learn one for each column and sample.
        min_std: Floor of a learnt standard deviation.
        view_weights: Weight of each view's log-likelihood.
        cross_prediction: Weight of a term that is not the paper's: z alone must predict the other
            view, and is not trained by its own. It keeps z from collapsing or hoarding on tables.
            0 is the paper's bound. None is 3 to 20, by the number of rows.
        orthogonality: Weight of equation 15, for both views, as a penalty.
        n_samples: L, the samples drawn of each latent variable.
        initialisation: "torch" is torch's own, and "uniform" that of the paper's authors. "he" is
            He's, with centred inputs and outputs that start at the data's mean. "narrow" adds
            narrow posteriors and a last decoder layer of zeros. None is "narrow" for pixels or
            20,000 rows, else "he".
        warm_up: The share of the training over which the KL terms rise to their full weight.
            Without it h_y can fall to its prior before the decoder has found a use for it.
        epochs: Passes over the data. With None, training stops when the loss on held-out rows
            stops improving: those of `tuning`, or else a random seventh of the data.
        batch_size: Rows in a step.
        learning_rate: Adam's peak rate.
        one_cycle: Whether the rate rises and then falls. Otherwise it is constant.
        weight_decay: AdamW's.
        device: "auto" (CUDA, else MPS, else the CPU), "cuda", "mps" or "cpu".
        precision: "auto" (bfloat16 where the hardware has it), "float32" or "bfloat16".
        cuda_graph: On CUDA, whether to capture the step as one graph.
        random_state: Seed of the weights, the batches and the noise.
        verbose: Whether a terminal or notebook shows a progress bar.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).normal(size=(400, 6))
        >>> model = VCCA(n_components=2, n_private=1, hidden=(16,), epochs=2).fit(X, X[:, :3])
        >>> model.transform(X).shape
        (400, 2)
    """

    method = "vcca"
