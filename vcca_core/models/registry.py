"""The methods by the names that `vcca fit --method` and `vcca_core.estimator` take."""

from dataclasses import dataclass, field
from typing import Any

from vcca_core.models.settings import classic, deep
from vcca_core.models.settings.base import MethodSettings
from vcca_core.models.settings.vcca import VCCASettings
from vcca_core.settings import checked

DEFAULT_METHOD = "vcca-private"


@dataclass(frozen=True)
class Method:
    kind: type[MethodSettings]
    given: dict[str, Any] = field(default_factory=dict)  # the rest is suited to the data

    def settings(self, **values: Any) -> MethodSettings:
        return checked(self.kind, self.given | values)


# Sections 4.2 and 4.3. The paper does not give the dropout or the images' standard deviation.
_XRMB = {
    "n_components": 70,
    "n_private": 10,
    "hidden": (1500,) * 3,
    "stds": (1.0, 0.1),
    "cross_prediction": 0,
}
_FLICKR = {
    "n_components": 1024,
    "n_private": 16,
    "mu": 0.5,
    "cross_prediction": 0,
    "hidden": (1024,) * 4,
    "likelihoods": ("gaussian", "bernoulli"),
    "stds": (1.0, None),
    "view_weights": (1.0, 1e4),
}

METHODS = {
    DEFAULT_METHOD: Method(VCCASettings),
    "vcca": Method(VCCASettings, {"n_private": 0}),
    "bi-vcca-private": Method(VCCASettings, {"mu": 0.5}),
    "bi-vcca": Method(VCCASettings, {"n_private": 0, "mu": 0.8}),
    "xrmb": Method(VCCASettings, _XRMB),
    "flickr": Method(VCCASettings, _FLICKR),
    "cca": Method(classic.CCASettings),
    "pcca": Method(classic.CCASettings, {"method": "pcca"}),
    "kcca": Method(classic.KernelCCASettings),
    "dcca": Method(deep.DCCASettings),
    "dcca-pretrained": Method(deep.DCCASettings, {"pretraining": 0.2}),
    "dccae": Method(deep.DCCAESettings),
    "contrastive": Method(deep.ContrastiveSettings),
    "mvae": Method(deep.MVAESettings),
    "mvae-var": Method(deep.MVAESettings, {"cross_entropy": True}),
    "corrnet": Method(deep.CorrNetSettings),
    "raw": Method(classic.RawSettings),
    "pca": Method(classic.PCASettings),
    **{
        name: Method(classic.PartsSettings, {"method": name})
        for name in ("k-means", "nmf", "semi-nmf", "convex-nmf", "deep-semi-nmf")
    },
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise ValueError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
