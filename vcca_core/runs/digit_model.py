"""A finished noisy MNIST run, as the pages and `vcca variants` put it to work."""

from functools import cached_property

import numpy as np
from PIL import Image

from vcca_core.analysis.svm import LinearSVM
from vcca_core.analysis.traversals import grid, prior_samples
from vcca_core.arrays import Array, View
from vcca_core.models import inference
from vcca_core.reports.pictures import inputs_and_grid
from vcca_core.runs.folder import Run, RunError


class DigitModel:
    """Rows of pixels in, rows of latents out, and back. Plain VCCA's h has no columns."""

    def __init__(self, run: Run) -> None:
        run.require_noisy_mnist()
        self.run, self.model = run, run.model()
        self.sizes = self.model.sizes
        if "x" not in self.model.shared_views:
            raise RunError(f"The run {run.name} cannot infer z from view 1: its mu is 0.")

    @cached_property
    def svm(self) -> LinearSVM:
        return self.run.svm()

    def latents(self, x: Array) -> tuple[Array, Array]:
        return inference.latent_means(self.model, x)

    def shared(self, x: Array) -> Array:
        return inference.shared_means(self.model, "x", x)

    def private(self, values: Array, view: View = "x") -> Array:
        if not self.sizes[f"h_{view}"]:
            return np.empty((len(values), 0), np.float32)
        return inference.private_means(self.model, view, values)

    def decode(self, z: Array, h: Array, view: View = "x") -> Array:
        return inference.decoded_means(self.model, view, z, h)

    def decode_std(self, z: Array, h: Array, view: View = "x") -> Array:
        return inference.decoded_stds(self.model, view, z, h)

    def verdict(self, digit: Array) -> int:
        return int(self.svm.predict(self.shared(digit.reshape(1, -1)))[0])

    def variants(self, digit: Array, seed: int) -> Image.Image:
        """The digit's z under 30 draws of h_x from its prior, beside the digit."""
        if not self.sizes["h_x"]:
            raise RunError(f"The run {self.run.name} has no private variables to vary.")
        row = digit.reshape(1, -1)
        drawn = grid(self.decode, self.shared(row), prior_samples(30, self.sizes["h_x"], seed))
        return inputs_and_grid(row, drawn.reshape(5, 6, -1))
