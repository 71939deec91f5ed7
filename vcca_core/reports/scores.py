"""A run's scores in words, and runs on the same rows ranked by them."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from vcca_core.analysis.probes import METRICS
from vcca_core.datasets.base import DataSet
from vcca_core.models.settings import Group
from vcca_core.paths import shipped_runs_folder
from vcca_core.runs.folder import Run

OWN_TASKS = "own-tasks.jsonl"  # among the shipped runs; `benchmarks.lecture` writes it
GROUPS: dict[Group, str] = {  # in the lecture's order
    "joint": "One representation stands for both views.",
    "coordinated": "Each view has its own representation, and a loss ties the two together.",
    "factorised": "A table is written as a product of smaller ones.",
    "other": "",
}
_ERRORS = {
    "test_error": "Linear SVM error on z",
    "tuning_error": "  on the tuning split",
    "one_versus_one_error": "  one versus one",
}


def score_lines(dataset: DataSet, scores: Mapping[str, float]) -> list[str]:
    found = {words: f"{scores[key]:.2%}" for key, words in _ERRORS.items() if key in scores}
    for factor in dataset.factors:
        for latent in ("z", "h_x"):
            if (score := scores.get(f"{factor.name}_from_{latent}")) is not None:
                words = f"{factor.title.capitalize()} from {latent}, {METRICS[factor.kind]}"
                found[words] = f"{score:.1%}" if factor.kind == "class" else f"{score:z.3f}"
    width = max(map(len, found), default=0) + 1
    return [f"{words + ':':{width}}  {figure}" for words, figure in found.items()]


@dataclass(frozen=True)
class Measure:
    key: str
    heading: str
    is_error: bool = False  # shown as the share of mistakes, where the score is an accuracy

    @property
    def meaning(self) -> str:
        """What ends the sentence "This number is ..."."""
        if self.is_error:
            return "the share of test cases that a linear SVM on z gets wrong"
        return f"its test score ({self.heading}), where higher is better"

    def text(self, scores: Mapping[str, float]) -> str:
        if (score := scores.get(self.key)) is None:  # as when z has no dimensions
            return "none"
        return f"{1 - score:.2%}" if self.is_error else f"{score:z.3f}"


def measures(dataset: DataSet, runs: Iterable[Run]) -> list[Measure]:
    """The scores of z that any of the runs has, with the one to rank by first."""
    scores = {name for run in runs for name in run.scores()}
    found = [
        Measure(f"{f.name}_from_z", f"Error on {f.title}", is_error=True)
        if f.kind == "class"
        else Measure(f"{f.name}_from_z", f"{f.title.capitalize()} from z: {METRICS[f.kind]}")
        for f in dataset.factors
    ]
    return [m for m in (*found, Measure("view_2_z", "View 2 from z: R2")) if m.key in scores]


def on_the_same_rows(first: Run, second: Run) -> bool:
    def key(run: Run) -> object:
        # Files of the same name may hold other values, which the raw inputs' scores betray.
        raw = {name: score for name, score in run.scores().items() if name.endswith("_raw")}
        return run.config.dataset, run.config.data, raw

    return key(first) == key(second)


def ranked(runs: Iterable[Run], key: str) -> dict[Group, dict[str, list[Run]]]:
    """The runs of each method of each group. The best run comes first, and so does its method."""
    groups: dict[Group, dict[str, list[Run]]] = {group: {} for group in GROUPS}
    for run in sorted(runs, key=lambda run: -run.scores().get(key, -math.inf)):
        model = run.config.recipe.model
        groups[model.group].setdefault(model.label.partition(",")[0], []).append(run)
    return {group: methods for group, methods in groups.items() if methods}


def differences(run: Run, runs: Iterable[Run]) -> list[str]:
    """The settings that tell a run from those with the same label and variant, as "dropout 0"."""
    model = run.config.recipe.model
    twins = [
        other.model_dump()
        for other in (each.config.recipe.model for each in runs)
        if (other.label, other.variant) == (model.label, model.variant)
    ]
    return [
        f"{name.replace('_', ' ')} {format(value, 'g' if isinstance(value, float) else '')}"
        for name, value in model.model_dump().items()
        if any(twin.get(name) != value for twin in twins)
    ]


def training_in_words(runs: Iterable[Run]) -> str:
    """What ends the sentence "They train ...": their epochs, and the sizes that tell them apart."""
    recipes = [run.config.recipe for run in runs]
    epochs = sorted({recipe.schedule.epochs for recipe in recipes if recipe.schedule})
    span = " to ".join(f"{count:,}" for count in dict.fromkeys(epochs[:1] + epochs[-1:]))
    variants = "; ".join(sorted({recipe.model.variant for recipe in recipes} - {""}))
    return f"for {span} epoch{'' if span == '1' else 's'}" + (f" ({variants})" if variants else "")


@dataclass(frozen=True)
class OwnTask:
    """A method's test score on the task that it was made for, and a simpler method's."""

    method: str
    data: str
    task: str
    score: float
    baseline: str
    baseline_score: float


def own_tasks() -> list[OwnTask]:
    path = shipped_runs_folder() / OWN_TASKS
    lines = path.read_text("utf-8").splitlines() if path.is_file() else []
    return [OwnTask(**json.loads(line)) for line in lines]
