"""VCCAFactors beside ridge regression and MOFA, on real tables and on simulations.

    pip install mofapy2==0.7.5
    python -m benchmarks.factors tables FOLDER [NAME ...]
    python -m benchmarks.factors simulations
    python -m benchmarks.factors speed

`docs/results.md` says what FOLDER must hold.
"""

import contextlib
import io
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold

from tests.simulations import r2, recovered, simulate, with_holes
from vcca_core.arrays import Array

app = typer.Typer()
Predictor = Callable[[Array, Array, Array], Array]  # from training x and y, and new x

FILES = {
    "tcga": ("mrna.csv", "mirna.csv"),
    "liver": ("gene.csv.gz", "clinic.csv"),
    "bfi": ("items-1-3.csv", "items-4-5.csv"),
    "nutrimouse": ("gene.csv", "lipid.csv"),
    "mite": ("species.csv", "environment.csv"),
    "mfeat": ("mfeat-zer.csv", "mfeat-pix.csv"),
}


def read(folder: Path, name: str) -> tuple[Array, Array]:
    index = None if name in ("nutrimouse", "mfeat") else 0
    x, y = (pd.read_csv(folder / name / file, index_col=index) for file in FILES[name])
    if name == "liver":
        x = x.T
    if name == "mfeat":  # the last column is the digit
        x, y = x.iloc[:, :-1], y.iloc[:, :-1]
    return x.to_numpy(float), pd.get_dummies(y.loc[x.index]).to_numpy(float)


def standardised(fit_and_predict: Predictor) -> Predictor:
    def predict(x: Array, y: Array, new: Array) -> Array:
        (x_mean, x_std), (y_mean, y_std) = (
            (np.nanmean(view, 0), np.nanstd(view, 0).clip(1e-9)) for view in (x, y)
        )
        x_std[x_std == 1e-9] = np.inf  # a constant column tells nothing, whatever it holds later
        found = fit_and_predict((x - x_mean) / x_std, (y - y_mean) / y_std, (new - x_mean) / x_std)
        restored: Array = found * y_std + y_mean
        return restored

    return predict


@standardised
def ridge(x: Array, y: Array, new: Array) -> Array:
    """Its penalty is tuned by leaving one row out. Missing cells get their column's mean."""
    x, y, new = (np.nan_to_num(values) for values in (x, y, new))
    predicted: Array = RidgeCV(np.logspace(-2, 6, 33)).fit(x, y).predict(new).reshape(len(new), -1)
    return predicted


def fit_mofa(x: Array, y: Array) -> dict[str, list[dict[str, Array]]]:
    """With its default options, from 10 factors."""
    from mofapy2.run.entry_point import entry_point

    with contextlib.redirect_stdout(io.StringIO()):
        mofa = entry_point()
        mofa.set_data_options()
        mofa.set_data_matrix([[x.copy()], [y.copy()]], likelihoods=["gaussian", "gaussian"])
        mofa.set_model_options(factors=10)
        mofa.set_train_options(seed=1, quiet=True)
        mofa.build()
        mofa.run()
    return {name: mofa.model.nodes[name].getExpectations() for name in ("W", "Tau")}


@standardised
def mofa(x: Array, y: Array, new: Array) -> Array:
    """MOFA has no prediction for new rows, so this is its posterior mean of z given view 1."""
    found = fit_mofa(x, y)
    (w_x, w_y), precision = (w["E"] for w in found["W"]), found["Tau"][0]["E"].max(0)
    weighted, known = w_x * precision[:, None], ~np.isnan(new)
    inverse = np.einsum("np,pi,pj->nij", known, weighted, w_x, optimize=True) + np.eye(len(w_x.T))
    z = np.linalg.solve(inverse, (np.nan_to_num(new) @ weighted)[..., None])[..., 0]
    predicted: Array = z @ w_y.T
    return predicted
