"""VCCA, VCCA-private and their bi- forms (Wang, Yan, Lee and Livescu, 2016, section 2).

Equation 10, which is equation 3 when there are no private variables:

    L = E[log p(x | z, h_x)] + E[log p(y | z, h_y)] - KL(z) - KL(h_x) - KL(h_y)

Equation 12 weighs that bound, with z drawn from q(z | x), by mu, and the same bound with z
drawn from q(z | y) by 1 - mu.
"""

from typing import cast

import torch
from torch import Tensor, nn

from vcca_core.arrays import OTHER, VIEWS, View, subsample
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import Pass, TwoViewModel, warmed_up
from vcca_core.models.distributions import Bernoulli, Gaussian, Likelihood, Posterior
from vcca_core.models.networks import MLP, START_SPREAD
from vcca_core.models.orthogonality import orthogonality_score
from vcca_core.models.settings import Shapes, ViewShape
from vcca_core.models.settings.vcca import VCCASettings

# The share of the training over which the KL terms reach their full weight. Without it h_y can
# fall to its prior before the decoder has found a use for it, and never recover.
WARM_UP = 0.05
# A deep decoder that first meets only noise switches its ReLUs off for good, and z collapses. So
# its posteriors start narrow and its last layer at zero. One hidden layer learns better without.
START_LOG_VAR = -3.0
MIN_CROSS_VARIANCE = 0.05
COLLAPSED_KL = 0.02  # nats


class VCCAModel(TwoViewModel):
    collapsed = False

    def __init__(self, settings: VCCASettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components, settings.n_private, settings.n_private)
        self.settings = settings
        self.bound_weights: dict[View, float] = {"x": settings.mu, "y": 1 - settings.mu}
        self.shared_views = tuple(view for view in VIEWS if self.bound_weights[view])
        self.shared_encoders = nn.ModuleDict()
        self.private_encoders = nn.ModuleDict()
        self.decoders = nn.ModuleDict()
        for index, (view, shape) in enumerate(zip(VIEWS, shapes, strict=True)):
            trunk = [shape.columns, *settings.hidden]
            if view in self.shared_views:
                self.shared_encoders[view] = MLP([*trunk, 2 * self.sizes["z"]], settings.dropout)
            if settings.n_private:
                self.private_encoders[view] = MLP([*trunk, 2 * self.sizes["h_x"]], settings.dropout)
            self.decoders[view] = Decoder(settings, index, shape)
            self.register_buffer(f"centre_{view}", torch.zeros(shape.columns))

    def start_from(self, x: Tensor, y: Tensor) -> None:
        for view, values in zip(VIEWS, (x, y), strict=True):
            self.get_buffer(f"centre_{view}").copy_(values.mean(0))
            cast(Decoder, self.decoders[view]).start_from(values)
        log_var = START_LOG_VAR if self.settings.is_deep else 0.0
        for encoders, latent in ((self.shared_encoders, "z"), (self.private_encoders, "h_x")):
            start = torch.tensor([0, log_var]).repeat_interleave(self.sizes[latent])
            for encoder in encoders.values():
                cast(MLP, encoder).start_near(start)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        settings = self.settings
        data = dict(zip(VIEWS, (x, y), strict=True))
        q_z = {view: self.shared(view, data[view]) for view in self.shared_views}
        z = {view: q.sample(settings.n_samples) for view, q in q_z.items()}  # (L, n, d_z)
        means = {"z": q_z[self.shared_views[0]].mean}
        terms = {"kl_z": self._mix({view: q.kl() for view, q in q_z.items()})}
        kl_weight = warmed_up(progress, WARM_UP)
        loss = kl_weight * terms["kl_z"]

        for view, weight in zip(VIEWS, settings.view_weights, strict=True):
            h = None
            if settings.n_private:
                q_h = self.private(view, data[view])
                h = q_h.sample(settings.n_samples)
                means[f"h_{view}"], terms[f"kl_h_{view}"] = q_h.mean, q_h.kl()
                loss = loss + kl_weight * terms[f"kl_h_{view}"]
            # With cross-prediction z is not paid for its own view, which leaves that work to h.
            apart = settings.cross_prediction and settings.n_private
            seen = {s: drawn.detach() if apart and s == view else drawn for s, drawn in z.items()}
            terms[f"log_p_{view}"] = self._mix(  # equation 5: the mean over L samples
                {s: self.decode(view, seen[s], h).log_prob(data[view]).mean() for s in seen}
            )
            loss = loss - weight * terms[f"log_p_{view}"]

        if settings.cross_prediction:
            terms["cross_log_p"] = self._mix({s: self._across(s, z[s], data) for s in z})
            loss = loss - settings.cross_prediction * terms["cross_log_p"]
        if settings.orthogonality and settings.n_private:
            overlaps = {
                source: orthogonality_score(q.mean, means["h_x"])
                + orthogonality_score(q.mean, means["h_y"])
                for source, q in q_z.items()
            }
            terms["penalty"] = settings.orthogonality * self._mix(overlaps)
            loss = loss + terms["penalty"]
        return Pass({"loss": loss, **terms}, means)

    def solve(self, pairs: Pairs, seed: int) -> None:
        view = self.shared_views[0]
        rows = torch.tensor(subsample(getattr(pairs, view), 100), device=self.device)
        self.collapsed = bool(self.shared(view, rows).kl() < COLLAPSED_KL)

    def remarks(self) -> list[str]:
        return [
            "z has collapsed to its prior and says nothing of a row. If the views do share "
            "something, train for more epochs, with less dropout or a lower learning rate."
        ] * self.collapsed

    def shared(self, view: View, values: Tensor) -> Posterior:
        return self._infer(self.shared_encoders, view, values)

    def private(self, view: View, values: Tensor) -> Posterior:
        if not self.settings.n_private:
            return super().private(view, values)
        return self._infer(self.private_encoders, view, values)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        likelihood: Likelihood = self.decoders[view](z if h is None else torch.cat([z, h], -1))
        return likelihood

    def _across(self, source: View, z: Tensor, data: dict[View, Tensor]) -> Tensor:
        """How well z alone predicts the view that it was not inferred from."""
        view = OTHER[source]
        h = z.new_zeros(*z.shape[:-1], self.settings.n_private)
        likelihood = self.decode(view, z, h)
        if isinstance(likelihood, Gaussian):
            # Each column's own error, so that z gains little by memorising one that is private.
            error = (likelihood.mean.detach() - data[view]).square().mean((0, 1))
            likelihood = Gaussian(likelihood.mean, error + MIN_CROSS_VARIANCE)
        return likelihood.log_prob(data[view]).mean()

    def _infer(self, encoders: nn.ModuleDict, view: View, values: Tensor) -> Posterior:
        return Posterior.from_outputs(encoders[view](values, self.get_buffer(f"centre_{view}")))

    def _mix(self, by_source: dict[View, Tensor]) -> Tensor:
        """Equation 12, for a term that depends on which view z was inferred from."""
        return torch.stack([self.bound_weights[s] * term for s, term in by_source.items()]).sum()


class Decoder(nn.Module):
    """From [z, h] to the likelihood of one view."""

    def __init__(self, settings: VCCASettings, index: int, shape: ViewShape) -> None:
        super().__init__()
        self.std, self.bernoulli = settings.stds[index], settings.is_bernoulli(index, shape)
        if self.bernoulli and not shape.unit_interval:
            raise ValueError(
                f"View {index + 1} has values outside [0, 1], so it cannot be Bernoulli. "
                'Give it the likelihood "gaussian".'
            )
        if self.bernoulli and self.std:
            raise ValueError(f"View {index + 1} is Bernoulli, so its entry in stds must be None.")
        self.squash, self.min_std = shape.unit_interval, settings.min_std
        self.start_spread = 0.0 if settings.is_deep else START_SPREAD
        outputs = shape.columns * (1 if self.bernoulli or self.std else 2)
        latents = settings.n_components + settings.n_private
        self.network = MLP([latents, *settings.hidden, outputs], settings.dropout)

    def start_from(self, values: Tensor) -> None:
        """Begin at each column's own mean and variance."""
        start = values.mean(0).logit(1e-3) if self.squash else values.mean(0)
        if not (self.bernoulli or self.std):
            start = torch.cat([start, (values.var(0) + self.min_std**2).log()])
        self.network.start_near(start, self.start_spread)

    def forward(self, latents: Tensor) -> Likelihood:
        outputs = self.network(latents)
        if self.bernoulli:
            return Bernoulli(outputs)
        if self.std:
            return Gaussian(self._mean(outputs), outputs.new_full((), self.std**2))
        outputs, log_var = outputs.chunk(2, dim=-1)
        return Gaussian.learnt(self._mean(outputs), log_var, self.min_std)

    def _mean(self, outputs: Tensor) -> Tensor:
        return outputs.sigmoid() if self.squash else outputs
