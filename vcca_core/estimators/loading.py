"""Estimators by name: a new one for a method, or a fitted one from a run folder."""

from os import PathLike
from typing import Any

from vcca_core.estimators import cca, deep, one_view
from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.estimators.vcca import VCCA
from vcca_core.estimators.vcca_cross import VCCACross
from vcca_core.models.registry import find_method
from vcca_core.runs.catalog import DEFAULT_RUN, find_run

ESTIMATORS: dict[str, type[TwoViewEstimator]] = {
    kind.method: kind
    for kind in (
        *(VCCA, VCCACross, cca.CCA, cca.ProbabilisticCCA, cca.KernelCCA),
        *(deep.DCCA, deep.DCCAE, deep.Contrastive, deep.MVAE, deep.CorrNet),
        *(one_view.Raw, one_view.PCA, one_view.KMeans, one_view.NMF),
        *(one_view.SemiNMF, one_view.ConvexNMF, one_view.DeepSemiNMF),
    )
}


def estimator(method: str, **parameters: Any) -> TwoViewEstimator:
    """An unfitted estimator for a name that `vcca fit --method` takes, such as "xrmb"."""
    found = find_method(method)
    given = {"method": found.kind.model_fields["method"].default} | found.given
    return ESTIMATORS[given.pop("method")](**(given | parameters))


def load(run: str | PathLike[str] = DEFAULT_RUN) -> TwoViewEstimator:
    """A trained model, from the path of a run folder or the name of a shipped run or your own."""
    found = find_run(run)
    return ESTIMATORS[found.config.recipe.model.method].from_run(found)
