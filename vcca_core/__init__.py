"""Deep Variational CCA: what two views of the same thing share, and what each keeps to itself.

The public names load on first use, because torch takes seconds to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vcca_core.analysis.tasks import mean_average_precision as mean_average_precision
    from vcca_core.datasets.lab.dataset import make_views as make_views
    from vcca_core.datasets.noisy_mnist import noisy_mnist as noisy_mnist
    from vcca_core.datasets.splits import folds as folds
    from vcca_core.estimators.assessing import assess as assess
    from vcca_core.estimators.cca import CCA as CCA
    from vcca_core.estimators.cca import KernelCCA as KernelCCA
    from vcca_core.estimators.cca import ProbabilisticCCA as ProbabilisticCCA
    from vcca_core.estimators.deep import DCCA as DCCA
    from vcca_core.estimators.deep import DCCAE as DCCAE
    from vcca_core.estimators.deep import MVAE as MVAE
    from vcca_core.estimators.deep import Contrastive as Contrastive
    from vcca_core.estimators.deep import CorrNet as CorrNet
    from vcca_core.estimators.deep import DeepMF as DeepMF
    from vcca_core.estimators.factors import VCCAFactors as VCCAFactors
    from vcca_core.estimators.joint import EncoderDecoder as EncoderDecoder
    from vcca_core.estimators.joint import MultimodalDBM as MultimodalDBM
    from vcca_core.estimators.joint import StackedAutoencoder as StackedAutoencoder
    from vcca_core.estimators.lab import VCCALab as VCCALab
    from vcca_core.estimators.labelled import CrossModalHashing as CrossModalHashing
    from vcca_core.estimators.labelled import TensorFusion as TensorFusion
    from vcca_core.estimators.loading import estimator as estimator
    from vcca_core.estimators.loading import load as load
    from vcca_core.estimators.multi_view_lstm import MultiViewLSTM as MultiViewLSTM
    from vcca_core.estimators.one_view import NMF as NMF
    from vcca_core.estimators.one_view import PCA as PCA
    from vcca_core.estimators.one_view import ConvexNMF as ConvexNMF
    from vcca_core.estimators.one_view import DeepSemiNMF as DeepSemiNMF
    from vcca_core.estimators.one_view import KMeans as KMeans
    from vcca_core.estimators.one_view import Raw as Raw
    from vcca_core.estimators.one_view import SemiNMF as SemiNMF
    from vcca_core.estimators.order_embeddings import OrderEmbeddings as OrderEmbeddings
    from vcca_core.estimators.plots import plot_factors as plot_factors
    from vcca_core.estimators.plots import plot_loadings as plot_loadings
    from vcca_core.estimators.plots import plot_maps as plot_maps
    from vcca_core.estimators.plots import plot_pairs as plot_pairs
    from vcca_core.estimators.plots import plot_reconstructions as plot_reconstructions
    from vcca_core.estimators.plots import plot_traversals as plot_traversals
    from vcca_core.estimators.vcca import VCCA as VCCA
    from vcca_core.estimators.vcca_cross import VCCACross as VCCACross
    from vcca_core.readers.digit import read_digit as read_digit
    from vcca_core.readers.speech import read_speech as read_speech
    from vcca_core.readers.tables.data_frames import read_tables as read_tables
    from vcca_core.readers.tables.frames import context_windows as context_windows
    from vcca_core.readers.tables.frames import normalise_within as normalise_within

_NAMES = {
    "analysis.tasks": "mean_average_precision",
    "readers.digit": "read_digit",
    "readers.speech": "read_speech",
    "readers.tables.data_frames": "read_tables",
    "readers.tables.frames": "context_windows normalise_within",
    "datasets.lab.dataset": "make_views",
    "datasets.noisy_mnist": "noisy_mnist",
    "datasets.splits": "folds",
    "estimators.assessing": "assess",
    "estimators.cca": "CCA KernelCCA ProbabilisticCCA",
    "estimators.deep": "DCCA DCCAE MVAE Contrastive CorrNet DeepMF",
    "estimators.factors": "VCCAFactors",
    "estimators.joint": "EncoderDecoder MultimodalDBM StackedAutoencoder",
    "estimators.lab": "VCCALab",
    "estimators.labelled": "CrossModalHashing TensorFusion",
    "estimators.loading": "estimator load",
    "estimators.multi_view_lstm": "MultiViewLSTM",
    "estimators.one_view": "NMF PCA ConvexNMF DeepSemiNMF KMeans Raw SemiNMF",
    "estimators.order_embeddings": "OrderEmbeddings",
    "estimators.plots": "plot_factors plot_loadings plot_maps plot_pairs "
    "plot_reconstructions plot_traversals",
    "estimators.vcca": "VCCA",
    "estimators.vcca_cross": "VCCACross",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
