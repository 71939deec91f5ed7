"""VCCA-cross for the Lab. Its loss has the same two parts, which here learn one after the other:

1. The z encoders learn by matching the views. Now and then a linear CCA picks out the directions
   of their codes that pass a test on held-back rows. Those are z, and there may be none.
2. z stands still, and h and the decoder learn to redraw each view. So h takes what z has left.

Both views use the same networks, which are told which view they have.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vcca_core.arrays import VIEWS, Array, View
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import Pass, TwoViewModel, warmed_up
from vcca_core.models.distributions import Bernoulli, Likelihood, Posterior
from vcca_core.models.inference import by_chunks
from vcca_core.models.lab.directions import shared_directions
from vcca_core.models.lab.parts import LabParts
from vcca_core.models.lab.settings import HELD_BACK, LabSettings
from vcca_core.models.orthogonality import dependence
from vcca_core.models.settings import Shapes
from vcca_core.models.vcca_cross.model import H_WARM_UP, CrossModel, mismatch

SKETCHED = 16  # rows of a batch that the decoder draws from z alone, while z learns
# As shares of the setting. A sharp match would coil a simple factor, such as the hue, into a knot.
SHARPNESS = 1.0, 0.7, 0.3
MAX_HELD_BACK, MIN_HELD_BACK = 2000, 100
CCA_ROWS, INTERIM_ROWS = 4000, 600


class LabModel(CrossModel):
    shared_views, has_phases = VIEWS, True
    settings: LabSettings

    def __init__(self, settings: LabSettings, shapes: Shapes) -> None:
        TwoViewModel.__init__(self, 0, settings.n_private, settings.n_private)
        self.settings, self.phase_ends = settings, (settings.matching_share,)
        size = sum(settings.codes)
        self.views = nn.ModuleDict(
            {"both": LabParts(settings, settings.views(shapes)[0], size + 1)}
        )
        # Past the size of z they hold zeros.
        self.hold(mean=(size,), weights=(size, size), axes=(size, size), correlations=(size,))
        self.hold(progress=(), settled_at=())  # shares of the training
        self.is_settled = self.h_has_learnt = False
        self.register_load_state_dict_post_hook(_read_buffers)  # type: ignore[no-untyped-call]

    def parts(self, view: View = "x") -> LabParts:
        parts = self.views["both"]
        assert isinstance(parts, LabParts)
        return parts

    def start_from(self, x: Tensor, y: Tensor) -> None:
        self.parts().start_from(x)

    def learning_rows(self, count: int) -> Array:
        """Up to a third of a few rows is held back, or no direction could pass the test."""
        held = np.clip(HELD_BACK * count, min(MIN_HELD_BACK, count // 3), MAX_HELD_BACK)
        return np.random.RandomState(0).permutation(count)[int(held) :]

    def review(self, pairs: Pairs, progress: float) -> None:
        self.store(progress=progress)
        if progress and not self.get_buffer("settled_at"):
            settled, learnt = progress >= self.phase_ends[0], self.learning_rows(len(pairs))
            rows = learnt, np.setdiff1d(np.arange(len(pairs)), learnt)
            samples = (pairs[some[: CCA_ROWS if settled else INTERIM_ROWS]] for some in rows)
            found = shared_directions(*map(self._all_codes, samples))
            size = min(len(found.correlations), self.settings.n_components)
            rest = (0, len(found.mean) - size)
            self.store(
                mean=found.mean.astype(np.float32),
                weights=np.pad(found.weights[:, :size], ((0, 0), rest)).astype(np.float32),
                axes=np.pad(found.axes[:size], (rest, (0, 0))).astype(np.float32),
                correlations=np.pad(found.correlations[:size], rest).astype(np.float32),
                settled_at=progress * settled,
            )
        _read_buffers(self)

    def forward(self, x: Tensor, y: Tensor, progress: Tensor | float = 1.0) -> Pass:
        if not self.training:
            terms = {"mismatch": self._mismatch(self._codes(torch.cat([x, y])))}
            loss, means = (
                self.settings.matching * terms["mismatch"],
                {"z": self.shared("x", x).mean},
            )
            for view, values in zip(VIEWS, (x, y), strict=True):
                q_z = self._told_of(self._codes(values), VIEWS.index(view))
                own, means[f"h_{view}"] = self.reconstruction(view, values, q_z, 1.0)
                loss = loss + own.pop("loss")
                terms |= own
            return Pass({"loss": loss, **terms}, means)
        return Pass(
            {"loss": self._redraw(x, y, progress) if self.is_settled else self._match(x, y)}, {}
        )

    def shared(self, view: View, values: Tensor) -> Posterior:
        return self._blurred(self._z(self._codes(values)))

    def private(self, view: View, values: Tensor) -> Posterior:
        return self._private(view, values, self.shared(view, values).mean)

    def latents(self, x: Tensor) -> Tensor:
        z = self.shared("x", x).mean
        return torch.cat([z, self._private("x", x, z).mean], -1)

    def decode(self, view: View, z: Tensor, h: Tensor | None) -> Likelihood:
        return super().decode(view, self._told(z, VIEWS.index(view)), h)

    def _private(self, view: View, values: Tensor, z: Tensor) -> Posterior:
        if not self.h_has_learnt:  # an encoder that has learnt nothing would pass on anything
            return Posterior.point(values.new_zeros(len(values), self.sizes[f"h_{view}"]))
        return self.parts().private(values, self._told(z, VIEWS.index(view)))

    def _match(self, x: Tensor, y: Tensor) -> Tensor:
        both, every = torch.cat([x, y]), max(2 * len(x) // SKETCHED, 1)
        codes = self._codes(both)
        views = torch.arange(0, len(both), every, device=x.device) >= len(x)
        z, values = self._told_of(codes[::every].detach(), views).mean, both[::every]
        sketch = Bernoulli(self.parts().logits(z, z.new_zeros(len(z), self.sizes["h_x"])))
        return self.settings.matching * self._mismatch(codes) - sketch.log_prob(values).mean()

    def _redraw(self, x: Tensor, y: Tensor, progress: Tensor | float) -> Tensor:
        """Half of the pairs give their view 1, and half their view 2."""
        half, start = len(x) // 2, self.phase_ends[0]
        values = torch.cat([x[:half], y[half:]])
        self.parts().z_encoder.eval()
        with torch.no_grad():
            q_z = self._told_of(self._codes(values), torch.arange(len(x), device=x.device) >= half)
        progress = (progress - start) / (1 - start)
        terms, h = self.reconstruction("x", values, q_z, progress)
        weight = self.settings.independence / math.sqrt(max(self.sizes["z"], 1))
        return terms["loss"] + warmed_up(progress, H_WARM_UP) * weight * dependence(q_z.mean, h)

    def _mismatch(self, codes: Tensor) -> Tensor:
        """Of the codes of view 1 above those of view 2. Each encoder must match by itself."""
        x, y = (half.split(self.settings.codes, -1) for half in codes.chunk(2))
        total = codes.new_zeros(())
        for ours, theirs, share in zip(x, y, SHARPNESS, strict=True):
            # Matching alone lets a private factor spread each cluster, which a probe can read.
            apart = self.settings.alignment * (1 - (ours * theirs).sum(1)).mean()
            sharpness = share * self.settings.sharpness
            total = total + mismatch(ours, theirs, sharpness) + sharpness * apart
        return total

    def _codes(self, values: Tensor) -> Tensor:
        return self.parts().codes(self.parts().glimpses(values))

    def _all_codes(self, pairs: Pairs) -> tuple[Array, Array]:
        if not len(pairs):
            return np.empty(0), np.empty(0)
        return by_chunks(self, self._codes, pairs.x), by_chunks(self, self._codes, pairs.y)

    def _z(self, codes: Tensor) -> Tensor:
        weights = self.get_buffer("weights")[:, : self.sizes["z"]]
        with torch.autocast(codes.device.type, enabled=False):
            return (codes - self.get_buffer("mean")) @ weights

    def _told(self, z: Tensor, view: Tensor | int) -> Tensor:
        """What h and the decoder are told: z in a space of fixed size, and which view it is."""
        which = z.new_ones(len(z)) - 2 * view
        return torch.cat([z @ self.get_buffer("axes")[: self.sizes["z"]], which[:, None]], -1)

    def _told_of(self, codes: Tensor, view: Tensor | int) -> Posterior:
        return self._blurred(self._told(self._z(codes), view))

    def _blurred(self, z: Tensor) -> Posterior:
        return Posterior(z, z.new_full((), 2 * math.log(self.settings.z_noise)))


def _read_buffers(model: LabModel, *_: Any) -> None:
    """Once here, so that no step waits for the device to tell it."""
    model.sizes["z"] = int(model.get_buffer("correlations").count_nonzero())
    now, settled_at = (float(model.get_buffer(name)) for name in ("progress", "settled_at"))
    model.is_settled, model.h_has_learnt = settled_at > 0, 0 < settled_at < now
