"""The one list of methods, for the command, the pages, the estimators and stored runs."""

from dataclasses import dataclass, field
from typing import Any

from vcca_core.models.boltzmann.settings import BoltzmannSettings
from vcca_core.models.cca.settings import CCASettings
from vcca_core.models.contrastive.settings import ContrastiveSettings
from vcca_core.models.corrnet.settings import CorrNetSettings
from vcca_core.models.dcca.settings import DCCAESettings, DCCASettings
from vcca_core.models.deep_mf.settings import DeepMFSettings
from vcca_core.models.encoder_decoder.settings import EncoderDecoderSettings
from vcca_core.models.factors.settings import FactorsSettings
from vcca_core.models.hashing.settings import HashingSettings
from vcca_core.models.kernel_cca.settings import KernelCCASettings
from vcca_core.models.lab.settings import LabSettings
from vcca_core.models.mvae.settings import MVAESettings
from vcca_core.models.order_embeddings.settings import OrderSettings
from vcca_core.models.parts.settings import DeepSemiNMFSettings, PartsSettings
from vcca_core.models.pca.settings import PCASettings, RawSettings
from vcca_core.models.settings import MethodSettings
from vcca_core.models.stacked_autoencoder.settings import StackedSettings
from vcca_core.models.tensor_fusion.settings import FusionSettings
from vcca_core.models.vcca.settings import VCCASettings
from vcca_core.models.vcca_cross.settings import CrossSettings
from vcca_core.settings import checked

DEFAULT_METHOD = "factors"


@dataclass(frozen=True)
class Method:
    kind: type[MethodSettings]
    given: dict[str, Any] = field(default_factory=dict)  # the rest is suited to the data

    @property
    def family(self) -> str:
        """The `method` of its settings, which several names may share."""
        return str(self.given.get("method", self.kind.model_fields["method"].default))

    def settings(self, **values: Any) -> MethodSettings:
        return checked(self.kind, self.given | values)


METHODS: dict[str, Method] = {}


def register(name: str, kind: type[MethodSettings], /, **given: Any) -> None:
    """Offer a method under a name, with any settings that the name stands for."""
    method = Method(kind, given)
    family = method.family
    if kind.model_fields["method"].is_required():
        raise ValueError(f"{kind.__name__} needs a field `method`, with its name as the default.")
    if name in METHODS or any(m.family == family and m.kind is not kind for m in METHODS.values()):
        raise ValueError(f"There is already a method {name if name in METHODS else family!r}.")
    METHODS[name] = method


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise ValueError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def settings_class(family: object) -> type[MethodSettings]:
    """The class of settings whose `method` is `family`."""
    for method in METHODS.values():
        if method.family == family:
            return method.kind
    raise ValueError(f"There is no method {family!r}. One of your own must be registered first.")


# Sections 4.2 and 4.3. The paper does not give the dropout or the images' standard deviation.
_PAPER: dict[str, Any] = {"cross_prediction": 0, "initialisation": "narrow"}
_XRMB = _PAPER | {"n_components": 70, "n_private": 10, "hidden": (1500,) * 3, "stds": (1.0, 0.1)}
_TAGS = {"likelihoods": ("gaussian", "bernoulli"), "stds": (1.0, None), "view_weights": (1.0, 1e4)}
_FLICKR = _PAPER | _TAGS | {"n_components": 1024, "n_private": 16, "mu": 0.5, "hidden": (1024,) * 4}

register(DEFAULT_METHOD, FactorsSettings)
register("vcca-private", VCCASettings)
register("vcca", VCCASettings, n_private=0)
register("bi-vcca-private", VCCASettings, mu=0.5)
register("bi-vcca", VCCASettings, n_private=0, mu=0.8)
register("xrmb", VCCASettings, **_XRMB)
register("flickr", VCCASettings, **_FLICKR)
register("vcca-cross", CrossSettings)
register("lab", LabSettings)
register("cca", CCASettings)
register("pcca", CCASettings, method="pcca")
register("kcca", KernelCCASettings)
register("dcca", DCCASettings)
register("dcca-pretrained", DCCASettings, pretraining=0.2)
register("dccae", DCCAESettings)
register("contrastive", ContrastiveSettings)
register("mvae", MVAESettings)
register("mvae-var", MVAESettings, cross_entropy=True)
register("corrnet", CorrNetSettings)
register("dbm", BoltzmannSettings)
register("stacked-autoencoder", StackedSettings)
register("encoder-decoder", EncoderDecoderSettings)
register("tensor-fusion", FusionSettings)
register("order-embeddings", OrderSettings)
register("hashing", HashingSettings)
register("deep-mf", DeepMFSettings)
register("raw", RawSettings)
register("pca", PCASettings)
for _name in ("k-means", "nmf", "semi-nmf", "convex-nmf"):
    register(_name, PartsSettings, method=_name)
register("deep-semi-nmf", DeepSemiNMFSettings)
