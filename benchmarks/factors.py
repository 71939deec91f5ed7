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
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold

import vcca_core as vc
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
    from mofapy2.run.entry_point import entry_point  # type: ignore[import-not-found, import-untyped, unused-ignore]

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


def coverage(model: vc.VCCAFactors, x: Array, y: Array) -> float:
    low, high = model.predict_interval(x, 0.9)
    return float(np.mean((low <= y) & (y <= high), where=~np.isnan(y)))


def show(rows: list[dict[str, Any]], by: list[str]) -> None:
    print(pd.DataFrame(rows).groupby(by, sort=False).mean().round(3).to_string(), flush=True)


@app.command()
def tables(folder: Path, names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Held-out R² of view 2 on the same five folds, dealt three times if there are few rows."""
    rows = []
    for name in names or FILES:
        x, y = read(folder, name)
        for seed in range(3 if len(x) < 100 else 1):
            predicted = {method: np.empty_like(y) for method in ("factors", "ridge", "mofapy2")}
            others = []
            for train, test in KFold(5, shuffle=True, random_state=seed).split(x):
                model = vc.VCCAFactors().fit(x[train], y[train])
                predicted["factors"][test] = model.predict(x[test])
                predicted["ridge"][test] = ridge(x[train], y[train], x[test])
                predicted["mofapy2"][test] = mofa(x[train], y[train], x[test])
                others.append(
                    {
                        "shared": model.n_components_,
                        "in 90% interval": coverage(model, x[test], y[test]),
                        "with 20% missing": coverage(model, with_holes(x[test], 0.2), y[test]),
                    }
                )
            scores = {method: r2(y, values) for method, values in predicted.items()}
            rows += [{"table": name} | scores | fold for fold in others]
    show(rows, ["table"])


@app.command()
def simulations(seeds: int = 2) -> None:
    """1,500 to 3,000 training rows, and 2,000 others to score."""
    rows = []
    for kind, shared, seed in product(("linear", "missing", "bent"), range(9), range(seeds)):
        count, holes = 3000 if seed % 2 else 1500, 0.2 if kind == "missing" else 0
        true = simulate(count + 2000, shared, bent=kind == "bent", seed=100 + 10 * seed + shared)
        x, y = with_holes(true.x, holes, 1), with_holes(true.y, holes, 2)
        model = vc.VCCAFactors().fit(x[:count], y[:count])
        z, new_x, new_y = model.transform(x[count:]), x[count:], true.y[count:]
        private = np.hstack([true.h_x, true.h_y])[count:]
        rows.append(
            {
                "kind": kind,
                "shared": shared,
                "number right": model.n_components_ == shared,
                "z": recovered(true.z[count:], z).mean() if shared else np.nan,
                "worst private": recovered(private, z).max(),
                "factors": r2(new_y, model.predict(new_x)),
                "ridge": r2(new_y, ridge(x[:count], y[:count], new_x)),
                "in 90% interval": coverage(model, new_x, new_y),
            }
        )
    show(rows, ["kind", "shared"])


@app.command()
def speed(most_rows: int = 100_000) -> None:
    """Seconds of processor time for one fit. mofapy2 is timed up to `most_rows`."""
    sizes = [(200, (20_000, 500)), *((n, (30, 20)) for n in (10_000, 20_000, 100_000, 1_000_000))]
    vc.VCCAFactors().fit(*simulate(100)[:2])
    for rows, columns in sizes:
        x, y = simulate(rows, 4, columns=columns)[:2]
        fits: dict[str, Callable[..., object]] = {"factors": vc.VCCAFactors().fit}
        if 20_000 <= rows <= most_rows:
            fits["mofapy2"] = fit_mofa
        for name, fit in fits.items():
            started = time.process_time()
            fit(x, y)
            print(f"{rows:,} rows of {columns}, {name}: {time.process_time() - started:.2f} s")


if __name__ == "__main__":
    app()
