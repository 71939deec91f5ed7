"""A finished run's model, as pages and commands put it to work."""

from functools import cached_property

import numpy as np

from vcca_core.analysis.svm import LinearSVM
from vcca_core.arrays import Array, View
from vcca_core.models import inference
from vcca_core.models.base import TwoViewModel
from vcca_core.runs.folder import Run, RunError


class LoadedModel:
    """Rows of a view in, rows of latents out, and back. Plain VCCA's h has no columns."""

    def __init__(self, run: Run, model: TwoViewModel | None = None) -> None:
        self.run, self.model = run, model or run.model()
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

    def verdict(self, row: Array) -> str:
        """The class that the run's SVM reads from a row of view 1."""
        return self.run.dataset.factors[0].classes[int(self.svm.predict(self.shared(row))[0])]
