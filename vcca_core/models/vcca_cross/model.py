"""VCCA-cross, our variant of VCCA-private for images: z learns only from the other view.

In the paper's bound z also earns by reconstructing its own view, so it keeps that view's rotation.
Here the loss has parts that meet only through a z whose gradient is stopped:

    z:          matching (the cross-entropy of picking each row's partner out of the batch by z)
    each view:  -log p(view | z, h) + private_kl_weight KL(h)
                + decorrelation corr(z, h)^2 + consistency |z - z of a variant|^2

With `z_from="x"` only view 1 infers z, which is then Gaussian and must also predict view 2. The
loss is not a bound on the likelihood.
"""

import math
from typing import cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vcca_core.arrays import OTHER, VIEWS, View
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import Pass, TwoViewModel, warmed_up
from vcca_core.models.distributions import Bernoulli, Likelihood, Posterior
from vcca_core.models.inference import shared_means
from vcca_core.models.orthogonality import squared_correlations
from vcca_core.models.settings import Shapes
from vcca_core.models.vcca_cross.landmarks import settled
from vcca_core.models.vcca_cross.parts import ViewParts, on_sphere
from vcca_core.models.vcca_cross.settings import CrossSettings

SPREAD_SHARE = 1 / 4  # of a batch's rows fit the standard deviation of a Gaussian view
POSTERIOR_SHARE = 1 / 4  # of them take h from its posterior, in a view that z must predict
VARIANT_SHARE = 1 / 10  # of them are redrawn in a random style and encoded again
Z_WARM_UP, H_WARM_UP = 0.12, 0.25  # of the training, until the restraints have their full weight

Terms = dict[str, Tensor]


class CrossModel(TwoViewModel):
    def __init__(self, settings: CrossSettings, shapes: Shapes) -> None:
        super().__init__(settings.n_components, settings.n_private, settings.n_private_y)
        self.settings = settings
        self.shared_views = VIEWS if settings.z_from == "both" else VIEWS[:1]
        own = zip(VIEWS, settings.views(shapes), strict=True)
        self.views = nn.ModuleDict({view: ViewParts(settings, chosen) for view, chosen in own})
        if settings.landmarks:
            self.hold(landmarks=(settings.landmarks, settings.n_components))

    def parts(self, view: View) -> ViewParts:
        return cast(ViewParts, self.views[view])

    def start_from(self, x: Tensor, y: Tensor) -> None:
        for view, values in zip(VIEWS, (x, y), strict=True):
            self.parts(view).start_from(values)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        data = dict(zip(VIEWS, (x, y), strict=True))
        q_z = {view: self.shared(view, values) for view, values in data.items()}
        terms = {"mismatch": mismatch(q_z["x"].mean, q_z["y"].mean, self.settings.sharpness)}
        loss, means = self.settings.matching * terms["mismatch"], {"z": q_z["x"].mean}
        for view, values in data.items():
            if view in self.shared_views:
                own, means[f"h_{view}"] = self.reconstruction(view, values, q_z[view], progress)
            else:
                own, means[f"h_{view}"] = self.prediction(view, values, q_z[OTHER[view]], progress)
            loss = loss + own.pop("loss")
            terms |= own
        return Pass({"loss": loss, **terms}, means)

    def reconstruction(
        self, view: View, values: Tensor, q_z: Posterior, progress: Tensor | float
    ) -> tuple[Terms, Tensor]:
        """The terms of a view that is redrawn from its own z, which learns nothing by it."""
        if self.training and self.parts(view).own.jitter_kind == "voice":
            # In another voice a word is often misheard, and h would learn to correct that z.
            q_z = self.parts(view).shared_when_frozen(values)
        settings, z, z_mean = self.settings, q_z.sample(1)[0].detach(), q_z.mean.detach()
        q_h = self.parts(view).private(values, z)
        error, terms = self._error(view, values, z, q_h.sample(1)[0])
        kl, penalty = q_h.kl(), settings.decorrelation * squared_correlations(z_mean, q_h.mean)
        if settings.consistency:
            drift = self._drift(view, z_mean[: math.ceil(VARIANT_SHARE * len(z))])
            penalty = penalty + settings.consistency * drift
        loss = error + warmed_up(progress, H_WARM_UP) * (settings.private_kl_weight * kl + penalty)
        return terms | {"loss": loss, f"kl_h_{view}": kl, f"penalty_{view}": penalty}, q_h.mean

    def prediction(
        self, view: View, values: Tensor, q_z: Posterior, progress: Tensor | float
    ) -> tuple[Terms, Tensor]:
        """The terms of a view that is drawn from the other's z, which learns by it.

        On most rows h comes from its prior, so that it cannot stand in for z (the idea of MMVAE+;
        Palumbo, Daunhawer and Vogt, 2023).
        """
        seen = math.ceil(POSTERIOR_SHARE * len(values)) if self.training else len(values)
        q_h = self.private(view, values[:seen])
        h = torch.cat([q_h.sample(1)[0], self._prior(view, values[seen:])])
        error, terms = self._error(view, values, q_z.sample(1)[0], h)
        kl_z, kl_h = q_z.kl(), q_h.kl()
        loss = error + warmed_up(progress, Z_WARM_UP) * kl_z + seen / len(values) * kl_h
        return terms | {"loss": loss, "kl_z": kl_z, f"kl_h_{view}": kl_h}, q_h.mean

    def solve(self, pairs: Pairs, seed: int) -> None:
        if count := self.settings.landmarks:
            rows = np.resize(np.random.default_rng(seed).permutation(len(pairs)), count)
            self.store(landmarks=shared_means(self, "y", pairs.y[rows]))

    def shared(self, view: View, values: Tensor) -> Posterior:
        return self.parts(view).shared(values)

    def private(self, view: View, values: Tensor) -> Posterior:
        return self.parts(view).private(values, self.shared(view, values).mean)

    def latents(self, x: Tensor) -> Tensor:
        z = self.shared("x", x).mean
        return torch.cat([z, self.parts("x").private(x, z).mean], -1)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        assert h is not None
        if view == "y" and self.settings.landmarks:
            z = settled(z, self.get_buffer("landmarks"))
        return self.parts(view).decode(z, h)

    def expected_other(self, view: View, values: Tensor) -> Tensor:
        """Where h chooses a style, the most usual style: the mean over all of them is a blur."""
        other = OTHER[view]
        if other not in self.shared_views:
            return super().expected_other(view, values)
        usual = values.new_zeros(len(values), self.sizes[f"h_{other}"])
        return self.decode(other, self.shared(view, values).mean, usual).mean

    def _error(self, view: View, values: Tensor, z: Tensor, h: Tensor) -> tuple[Tensor, Terms]:
        parts = self.parts(view)
        logits = parts.logits(z, h)
        if parts.own.likelihood == "bernoulli":
            log_p = Bernoulli(logits).log_prob(values).mean()
            return -log_p, {f"log_p_{view}": log_p}
        mean = logits.sigmoid()
        squared = F.mse_loss(mean, values, reduction="sum") / len(values)
        # The spread only describes the residual: training the mean through it is erratic.
        rows = math.ceil(SPREAD_SHARE * len(values)) if self.training else len(values)
        around = parts.around(*(tensor[:rows].detach() for tensor in (mean, z, h)))
        log_p = around.log_prob(values[:rows]).mean()
        terms = {f"log_p_{view}": log_p, f"squared_error_{view}": squared}
        return parts.own.error_weight * squared - log_p, terms

    def _drift(self, view: View, z: Tensor) -> Tensor:
        """How far z moves when it is redrawn in a random style. Only the decoder learns from it."""
        parts = self.parts(view)
        again = parts.shared_when_frozen(parts.logits(z, self._prior(view, z)).sigmoid()).mean
        return (on_sphere(again) - on_sphere(z)).square().sum(-1).mean()

    def _prior(self, view: View, rows: Tensor) -> Tensor:
        return rows.new_empty(len(rows), self.sizes[f"h_{view}"]).normal_()


def mismatch(z_x: Tensor, z_y: Tensor, sharpness: float) -> Tensor:
    """The cross-entropy of picking each row's partner out of the batch by cosine, both ways."""
    likeness = sharpness * F.normalize(z_x, dim=-1) @ F.normalize(z_y, dim=-1).T
    partners = torch.arange(len(likeness), device=likeness.device)
    return (F.cross_entropy(likeness, partners) + F.cross_entropy(likeness.T, partners)) / 2
