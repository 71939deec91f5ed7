"""What a finished run on data of unknown relation found, in words and as a table."""

import math
from dataclasses import dataclass

import numpy as np

from vcca_core.analysis.probes import METRICS
from vcca_core.analysis.tasks import RETRIEVAL_ROWS, retrieval_top
from vcca_core.arrays import VIEWS, Array
from vcca_core.runs.folder import RESULTS, SCORES, Run

BASELINES = {"raw": "raw inputs", "pca": "PCA", "cca": "CCA"}
SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Findings:
    verdict: list[str]
    shares: bool
    headings: list[str]
    table: dict[str, list[float | None]]  # for each kind of features, a score under each heading
    held_out: int


@dataclass(frozen=True)
class Explained:
    """Shares of each column's variance on the test split."""

    columns: Array
    shared: Array
    private: Array


def findings(run: Run) -> Findings:
    scores, method = run.scores(), run.config.recipe.model.label
    with run.reading(SCORES):
        count = int(scores["scored_rows"])
        candidates = min(count, RETRIEVAL_ROWS)
        headings = {
            f"{factor.name}_from": f"{factor.name.capitalize()}: {METRICS[factor.kind]}"
            for factor in run.dataset.factors
            if f"{factor.name}_from_z" in scores
        }
        task = next(iter(headings), "view_2")
        headings["view_2"] = "View 2: R2"
        headings["retrieval"] = f"Partner in top {retrieval_top(candidates)} of {candidates:,}"
        names = {"z": f"z of {method}", "h_x": f"h_x of {method}"}
        names |= {key: name[0].upper() + name[1:] for key, name in BASELINES.items()}
        names |= {"z_both": "z from both views", "raw_both": "Raw inputs of both views"}
        table = {name: [scores.get(f"{h}_{key}") for h in headings] for key, name in names.items()}
        table = {name: row for name, row in table.items() if row[0] is not None}

        explained = max(scores[f"view_2_{key}"] for key in ("z", *BASELINES))
        shares = scores["p_value"] <= SIGNIFICANCE and explained > 0
        verdict = [
            f"The views share something: view 1 explains {explained:.0%} of the variance of view 2 "
            f"on {count:,} held-out rows (p = {scores['p_value']:.3f} against shuffled pairs)."
            if shares
            else f"The views share nothing that {count:,} held-out rows can show: view 1 tells no "
            "more about its own partner than chance would. Check that the rows are paired rightly.",
            _comparison(scores, method, task, count),
        ]
    return Findings(
        verdict[: 2 if shares or task != "view_2" else 1],
        shares,
        list(headings.values()),
        table,
        count,
    )


def explained_columns(run: Run) -> dict[int, Explained]:
    """By the number of each view that the method can redraw."""
    results = run.arrays(RESULTS)
    return {
        index + 1: Explained(np.array(names), results[f"shared_{view}"], results[f"private_{view}"])
        for index, (view, names) in enumerate(zip(VIEWS, run.config.columns, strict=True))
        if f"shared_{view}" in results
    }


def _comparison(scores: dict[str, float], method: str, task: str, count: int) -> str:
    ours = scores[f"{task}_z"]
    rivals = {key: name for key, name in BASELINES.items() if name.lower() != method.lower()}
    best, rival = max((scores[f"{task}_{key}"], name) for key, name in rivals.items())
    goal = "the labels" if task != "view_2" else "view 2"
    figures = f"at predicting {goal}: {ours:.3f} against {best:.3f}"
    if ours <= best + 0.002:
        return f"{method} is no better than {rival} {figures}."
    if ours - best < 0.5 / math.sqrt(count):  # the largest standard error of a proportion
        return f"{method} is not clearly better than {rival} {figures}, which is within the noise."
    return f"{method} beats the best baseline, {rival}, {figures}."
