"""Cross-validation of a model beside the raw inputs, PCA and CCA."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from vcca_core.analysis.assessment import linear, metrics
from vcca_core.analysis.assessment.features import axes, centre_and_spread, components, filled
from vcca_core.analysis.assessment.labels import Labels
from vcca_core.analysis.assessment.metrics import Tally
from vcca_core.analysis.assessment.result import BASELINES, Comparison, Score, Task
from vcca_core.analysis.assessment.sample import Sample
from vcca_core.arrays import Array

MAX_AXES = 300  # of a view, for the baselines
_SMALLEST_LEAD = 0.002


@dataclass(frozen=True)
class Fitted:
    """What a model makes of new rows, which come dense, in their own units, with NaN for gaps."""

    z: Callable[[Array], Array]  # from view 1
    h_x: Callable[[Array], Array] | None = None
    z_from_y: Callable[[Array], Array] | None = None
    predict: Callable[[Array], Array] | None = None  # view 2 from view 1; else by ridge from z


Model = Callable[[Array, Array, Array], Fitted]  # given the training rows' x, y and groups


class CrossValidation:
    """Gathers held-out predictions fold by fold, and then scores them."""

    def __init__(
        self, sample: Sample, labels: Labels | None, standardise: bool, random: np.random.Generator
    ) -> None:
        self.sample, self.labels = sample, labels
        self.folds, self.units = sample.layout.folds(labels.classes if labels else None, random)
        scales = [_scale(view, standardise) for view in (sample.x, sample.y)]
        self.scale_y = scales[1]
        self.x, self.y = scales[0](sample.x), scales[1](sample.y)
        # Turning a view onto its main axes changes no linear model, and makes a wide view narrow.
        self.raw_x, self.raw_y = (components(filled(view), MAX_AXES) for view in (self.x, self.y))
        self.held = np.zeros(len(self.x), bool)
        self.view_2 = {name: np.zeros_like(self.y) for name in ("z", *BASELINES, "chance")}
        self.guesses: dict[str, Array] = {}

    def run_fold(self, fold: int, model: Model) -> None:
        sample, held = self.sample, self.folds == fold
        self.held |= held
        groups = self.units[~held]
        if len(groups) < 5:
            raise ValueError(
                f"Nearly all rows are in one group: only {len(groups)} are left to learn from."
            )
        if not np.ptp(groups):  # a model cannot tune itself by holding out its only group
            groups = np.arange(len(groups))
        fitted = model(sample.x[~held], sample.y[~held], groups)
        z = _checked(fitted.z(sample.x), "z")
        ridge = self._predict_view_2("raw", self.raw_x, held)
        features = {"z": z, "raw": self.raw_x} | baselines(
            self.raw_x, self.raw_y, ~held, max(z.shape[1], 1), ridge
        )
        # Without drift, chance is the training rows' mean. With it, any trend predicts as much.
        clock = sample.layout.times[:, None][:, : int(sample.layout.drifts)].astype(float)
        self._predict_view_2("chance", clock, held)
        if fitted.predict:
            predicted = np.array(fitted.predict(sample.x[held]), float).reshape(held.sum(), -1)
            unseen = np.isnan(sample.y[~held]).all(0)  # no model can know these columns
            predicted = np.where(unseen, 0, self.scale_y(predicted))
            self.view_2["z"][held] = _checked(predicted, "prediction of view 2")
        for name in ("pca", "cca") if fitted.predict else ("z", "pca", "cca"):
            self._predict_view_2(name, features[name], held)
        if self.labels is None:
            return
        if fitted.h_x:
            features["h_x"] = _checked(fitted.h_x(sample.x), "h_x")
        if fitted.z_from_y:
            features["z_both"] = np.hstack([z, _checked(fitted.z_from_y(sample.y), "z of view 2")])
        features["raw_both"] = components(np.hstack([self.raw_x, self.raw_y]), MAX_AXES)
        for name, values in (features | {"chance": clock}).items():
            self._predict_labels(name, values, held, self.labels)

    def _predict_view_2(self, name: str, features: Array, held: Array) -> float:
        known = features[~held]
        ridge = linear.best_ridge(linear.regress, known, self.raw_y[~held], self.folds[~held])
        [self.view_2[name][held]] = linear.regress(known, self.y[~held], features[held], (ridge,))
        return ridge

    def _predict_labels(self, name: str, features: Array, held: Array, labels: Labels) -> None:
        train = ~held & labels.known
        learner = linear.classify if labels.metric == "accuracy" else linear.regress
        known, targets = features[train], labels.values[train]
        ridge = linear.best_ridge(learner, known, targets, self.folds[train])
        guesses = self.guesses.setdefault(name, np.zeros_like(labels.values))
        [guesses[held]] = learner(known, targets, features[held], (ridge,))

    def results(self, same_as: str | None) -> tuple[list[Score], list[Comparison]]:
        scores, comparisons = [], []
        for task, metric, chance, tallies in self._tasks():
            tallies.pop(same_as or "", None)
            for name, tally in tallies.items():
                low, high = tally.interval(proportion=metric != "R2")
                scores.append(
                    Score(
                        task=task,
                        features=name,
                        metric=metric,
                        score=tally.value,
                        low=low,
                        high=high,
                        chance=chance,
                    )
                )
            for name in (name for name in BASELINES if name in tallies):
                lead, margin = tallies["z"].lead_over(tallies[name])
                # On few rows, the luck of the training rows alone moves a score by about 1 / rows.
                shown = abs(lead) > max(margin, _SMALLEST_LEAD, 1 / self.held.sum())
                comparisons.append(
                    Comparison(
                        task=task,
                        baseline=name,
                        lead=lead,
                        low=lead - margin,
                        high=lead + margin,
                        verdict="unclear" if not shown else "better" if lead > 0 else "worse",
                    )
                )
        return scores, comparisons

    def _tasks(self) -> Iterator[tuple[Task, str, float, dict[str, Tally]]]:
        """Each task with its metric, its chance level, and a tally for each kind of features."""
        y, folds, units = self.y[self.held], self.folds[self.held], self.units[self.held]
        predicted = {name: values[self.held] for name, values in self.view_2.items()}
        tallies = {name: metrics.r2(y, values, units) for name, values in predicted.items()}
        yield "view 2", "R2", tallies.pop("chance").value, tallies

        candidates = min(len(y) // len(np.unique(folds)), metrics.CANDIDATES)
        top = 10 if candidates >= 100 else 1
        predicted["chance"] = np.zeros_like(y)
        tallies = {n: metrics.retrieval(y, p, folds, units, top) for n, p in predicted.items()}
        yield "retrieval", f"top {top} of {candidates}", tallies.pop("chance").value, tallies

        if self.labels is None or not (rows := self.held & self.labels.known).any():
            return
        metric, truth = self.labels.metric, self.labels.values[rows]
        tally = {
            "accuracy": metrics.accuracy,
            "R2": metrics.r2,
            "mAP": metrics.mean_average_precision,
        }[metric]
        tallies = {n: tally(truth, g[rows], self.units[rows]) for n, g in self.guesses.items()}
        chance = tallies.pop("chance").value
        if metric == "accuracy":
            chance = np.unique(truth, return_counts=True)[1].max() / len(truth)
        elif metric == "mAP":
            chance = metrics.chance_average_precision(truth)
        yield "label", metric, chance, tallies


def _scale(view: Array, standardise: bool) -> Callable[[Array], Array]:
    centre, spread = centre_and_spread(view)
    if not standardise:
        spread = np.where(np.isfinite(spread), 1, np.inf)
    return lambda values: ((values - centre) / spread).astype(np.float32)


def _checked(values: Array, what: str) -> Array:
    values = np.asarray(values, np.float64)
    if not np.isfinite(values).all():
        raise ValueError(f"The model's {what} is not finite, so it cannot be scored.")
    return values[:, None] if values.ndim == 1 else values


def baselines(x: Array, y: Array, train: Array, size: int, ridge: float) -> dict[str, Array]:
    x, y = (view - view[train].mean(0) for view in (x, y))
    return {
        "pca": x @ axes(x[train], size)[0],
        "cca": x @ linear.canonical_directions(x[train], y[train], size, ridge),
    }
