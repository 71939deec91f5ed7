"""The bounds of Wang, Yan, Lee and Livescu (2016, section 2), and our named additions to them."""

from typing import cast

import torch
from torch import Tensor, nn

from vcca_core.arrays import OTHER, VIEWS, View, subsample
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import Pass, TwoViewModel, warmed_up
from vcca_core.models.distributions import Gaussian, Likelihood, Posterior
from vcca_core.models.networks.mlp import MLP, START_SPREAD
from vcca_core.models.orthogonality import orthogonality_score
from vcca_core.models.settings import Shapes
from vcca_core.models.vcca.decoders import Decoder, decoder
from vcca_core.models.vcca.settings import VCCASettings

# The posteriors' log-variance and the scale of a decoder's last layer, at the start. A deep decoder
# that first meets only noise switches its ReLUs off for good, which "narrow" prevents.
STARTS = {"he": (0.0, START_SPREAD), "narrow": (-3.0, 0.0)}
UNIFORM_START = 0.05  # as in the code of the paper's authors
MIN_CROSS_VARIANCE = 0.05
COLLAPSED_KL = 0.02  # nats

Views = dict[View, Tensor]
Terms = dict[str, Tensor]
Posteriors = dict[str, Posterior]  # of "z" and, in VCCA-private, of "h_x" and "h_y"


class VCCAModel(TwoViewModel):
    def __init__(self, settings: VCCASettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components, settings.n_private, settings.n_private)
        self.settings = settings
        self.shared_views = {1.0: VIEWS[:1], 0.0: VIEWS[1:]}.get(settings.mu, VIEWS)
        self.shared_encoders = nn.ModuleDict()
        self.private_encoders = nn.ModuleDict()
        self.decoders = nn.ModuleDict()
        for index, (view, shape) in enumerate(zip(VIEWS, shapes, strict=True)):
            trunk = [shape.columns, *settings.hidden]
            if view in self.shared_views:
                self.shared_encoders[view] = MLP([*trunk, 2 * self.sizes["z"]], settings.dropout)
            if settings.n_private:
                self.private_encoders[view] = MLP([*trunk, 2 * self.sizes["h_x"]], settings.dropout)
            self.decoders[view] = decoder(settings, index, shape)
            self.register_buffer(f"centre_{view}", torch.zeros(shape.columns))

    def bound(self, data: Views, q: Posteriors, z: Views) -> tuple[Tensor, Terms]:
        """Equation 10 and its terms; with no private variables, equation 3.

        L = E[log p(x | z, h_x)] + E[log p(y | z, h_y)] - KL(z) - KL(h_x) - KL(h_y)
        """
        kl = {f"kl_{name}": posterior.kl() for name, posterior in q.items()}
        log_p = {}
        for view in VIEWS:  # each expectation is a mean over L samples: equation 5
            h = q[f"h_{view}"].sample(len(z[view])) if self.settings.n_private else None
            log_p[f"log_p_{view}"] = self.decode(view, z[view], h).log_prob(data[view]).mean()
        return log_p["log_p_x"] + log_p["log_p_y"] - sum(kl.values()), kl | log_p

    def loss(self, source: View, data: Views, q: Posteriors, progress: Tensor | float) -> Terms:
        """Minus the bound whose z is inferred from `source`, and the extras that are set."""
        settings = self.settings
        z = dict.fromkeys(VIEWS, q["z"].sample(settings.n_samples))  # (L, n, d_z) for each decoder
        if settings.cross_prediction and settings.n_private:
            z[source] = z[source].detach()  # z is not paid for its own view, which is left to h
        bound, terms = self.bound(data, q, z)
        loss = -bound
        for view, weight in zip(VIEWS, settings.view_weights, strict=True):
            if weight != 1:
                loss = loss - (weight - 1) * terms[f"log_p_{view}"]
        if settings.warm_up:
            kl = sum(terms[f"kl_{name}"] for name in q)
            loss = loss - (1 - warmed_up(progress, settings.warm_up)) * kl
        if settings.cross_prediction:
            other = OTHER[source]
            terms["cross_log_p"] = self.cross_log_likelihood(other, z[other], data[other])
            loss = loss - settings.cross_prediction * terms["cross_log_p"]
        if settings.orthogonality and settings.n_private:
            with_x, with_y = (orthogonality_score(q["z"].mean, q[h].mean) for h in ("h_x", "h_y"))
            terms["penalty"] = settings.orthogonality * (with_x + with_y)
            loss = loss + terms["penalty"]
        return {"loss": loss, **terms}

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        data = dict(zip(VIEWS, (x, y), strict=True))
        q_z = {view: self.shared(view, data[view]) for view in self.shared_views}
        q_h = {f"h_{v}": self.private(v, data[v]) for v in VIEWS if self.settings.n_private}
        terms, *from_y = (self.loss(v, data, {"z": q} | q_h, progress) for v, q in q_z.items())
        if from_y:  # equation 12: mu of the bound with z from x, and 1 - mu of that with z from y
            terms = {name: from_y[0][name].lerp(t, self.settings.mu) for name, t in terms.items()}
        means = {name: q.mean for name, q in ({"z": q_z[self.shared_views[0]]} | q_h).items()}
        return Pass(terms, means)

    def cross_log_likelihood(self, view: View, z: Tensor, values: Tensor) -> Tensor:
        """How well z alone predicts the view that it was not inferred from."""
        likelihood = self.decode(view, z, z.new_zeros(*z.shape[:-1], self.settings.n_private))
        if isinstance(likelihood, Gaussian):
            # Each column's own error, so that z gains little by memorising one that is private.
            error = (likelihood.mean.detach() - values).square().mean((0, 1))
            likelihood = Gaussian(likelihood.mean, error + MIN_CROSS_VARIANCE)
        return likelihood.log_prob(values).mean()

    def start_from(self, x: Tensor, y: Tensor) -> None:
        if self.settings.initialisation == "uniform":
            for weights in self.parameters():
                nn.init.uniform_(weights, -UNIFORM_START, UNIFORM_START)
        if self.settings.initialisation not in STARTS:
            return
        log_var, spread = STARTS[self.settings.initialisation]
        for view, values in zip(VIEWS, (x, y), strict=True):
            self.get_buffer(f"centre_{view}").copy_(values.mean(0))
            drawing = cast(Decoder, self.decoders[view])
            drawing.network.start_near(drawing.outputs_for(values), spread)
        for encoders, latent in ((self.shared_encoders, "z"), (self.private_encoders, "h_x")):
            start = torch.tensor([0, log_var]).repeat_interleave(self.sizes[latent])
            for encoder in encoders.values():
                cast(MLP, encoder).start_near(start)

    def diagnose(self, pairs: Pairs) -> None:
        view = self.shared_views[0]
        rows = torch.tensor(subsample(getattr(pairs, view), 100), device=self.device)
        if self.shared(view, rows).kl() < COLLAPSED_KL:
            self.findings.append(
                "z has collapsed to its prior and says nothing of a row. If the views do share "
                "something, train for more epochs, with less dropout or a lower learning rate, "
                'or with the initialisation "narrow".'
            )

    def shared(self, view: View, values: Tensor) -> Posterior:
        return self._infer(self.shared_encoders, view, values)

    def private(self, view: View, values: Tensor) -> Posterior:
        if not self.settings.n_private:
            return super().private(view, values)
        return self._infer(self.private_encoders, view, values)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        likelihood: Likelihood = self.decoders[view](z if h is None else torch.cat([z, h], -1))
        return likelihood

    def _infer(self, encoders: nn.ModuleDict, view: View, values: Tensor) -> Posterior:
        return Posterior.from_outputs(encoders[view](values, self.get_buffer(f"centre_{view}")))
