"""Reading a run's assessment. For a run of format 1 it is put together from the scores."""

import math

from vcca_core.analysis.assessment.result import Assessment, Fractions, Score, Task
from vcca_core.analysis.probes import METRICS
from vcca_core.arrays import VIEWS
from vcca_core.runs.folder import ASSESSMENT, RESULTS, SCORES, Run

SCORE_NAMES: dict[Task, str] = {"view 2": "view_2", "retrieval": "retrieval", "label": "label_from"}


def assessment_of(run: Run) -> Assessment:
    if run.finished and not (run.path / ASSESSMENT).exists() and "scored_rows" in run.scores():
        with run.reading(SCORES):
            return _from_format_1(run)
    with run.reading(ASSESSMENT):
        return Assessment.model_validate(run.json(ASSESSMENT))


class _OneSplit(Assessment, frozen=True):
    """Scores on one test split, without intervals or chance levels."""

    @property
    def related(self) -> bool:
        return self.p_value <= 0.01 and self._explained > 0

    @property
    def predicts(self) -> bool:
        return self.related

    @property
    def answer(self) -> list[str]:
        found = f"a relation: view 1 explains {self._explained:.0%} of view 2"
        return [
            f"This run's {self.scored_rows:,} test rows showed "
            f"{found if self.related else 'no relation'} (p = {self.p_value:.3f}).",
            "That test does not allow for repeated measures or drift. Fit the tables again for "
            "one that does.",
        ]

    @property
    def _explained(self) -> float:
        return max(s.score for s in self.score_list if s.task == "view 2" and s.features != "h_x")


def _from_format_1(run: Run) -> Assessment:
    scores, results, unknown = run.scores(), run.arrays(RESULTS), math.nan
    count, label = int(scores["scored_rows"]), next(iter(run.dataset.factors), None)
    metrics = {
        "view 2": "R2",
        "retrieval": f"top {10 if count >= 100 else 1} of {min(count, 1000)}",
        "label": METRICS[label.kind] if label else "",
    }
    found = [
        Score(
            task=task,
            features=name.removeprefix(f"{prefix}_"),
            metric=metrics[task],
            score=score,
            low=unknown,
            high=unknown,
            chance=unknown,
        )
        for task, prefix in SCORE_NAMES.items()
        for name, score in scores.items()
        if name.startswith(prefix)
    ]
    x, y = (
        Fractions(
            names=list(names) if f"shared_{view}" in results else [],
            shared=list(results.get(f"shared_{view}", ())),
            private=list(results.get(f"private_{view}", ())),
        )
        for view, names in zip(VIEWS, (kind.measures() for kind in run.dataset.views), strict=True)
    )
    rows = sum(run.config.data["sizes"])  # type: ignore[arg-type]
    return _OneSplit(
        method=run.config.recipe.model.label,
        p_value=scores["p_value"],
        rows=rows,
        scored_rows=count,
        labelled_rows=count,
        groups=rows,
        drift=False,
        folds=0,
        score_list=found,
        comparison_list=[],
        fractions=(x, y),
        notes=[],
    )
