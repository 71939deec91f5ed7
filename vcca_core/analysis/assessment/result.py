"""What an assessment found, as plain data and in plain words."""

from typing import Literal

import pandas as pd
from pydantic import BaseModel, Field

SIGNIFICANCE = 0.025  # half of the usual, because the test is only approximate under drift
MOSTLY_ALONE = 0.95  # with as many groups for each row, the few repeats are hardly worth a word
BASELINES = {"raw": "the raw inputs", "pca": "PCA", "cca": "CCA"}

Task = Literal["view 2", "retrieval", "label"]


class Score(BaseModel, frozen=True):
    task: Task
    features: str  # z (the model), h_x, raw, pca, cca, z_both or raw_both
    metric: str
    score: float
    low: float  # of the 95% interval
    high: float
    chance: float


class Comparison(BaseModel, frozen=True):
    """The model against a baseline, on the same rows."""

    task: Task
    baseline: str
    lead: float
    low: float
    high: float
    verdict: Literal["better", "worse", "unclear"]


class Fractions(BaseModel, frozen=True):
    """Of the variance of each column of a view."""

    names: list[str | int]
    shared: list[float]
    private: list[float]


class Assessment(BaseModel, frozen=True):
    """`model_dump()` gives data fit for JSON, and `Assessment.model_validate()` takes it back."""

    method: str
    p_value: float
    rows: int  # that were assessed
    scored_rows: int  # that were held out, which is fewer if only some folds were run
    labelled_rows: int  # of those
    groups: int  # as many as the rows, if no two rows belong together
    repeats: dict[int, int] = Field(default={}, repr=False)  # each row's group, where found
    drift: bool
    folds: int
    score_list: list[Score]
    comparison_list: list[Comparison]
    fractions: tuple[Fractions, Fractions]
    notes: list[str]

    @property
    def related(self) -> bool:
        return self.p_value <= SIGNIFICANCE

    @property
    def predicts(self) -> bool:
        """Whether the model predicts view 2 clearly better than chance."""
        return self.related and _above_chance(self._scores("view 2")["z"])

    @property
    def scores(self) -> pd.DataFrame:
        """By task and features: the metric, the score, its interval and the chance level."""
        return pd.DataFrame(map(dict, self.score_list)).set_index(["task", "features"])

    @property
    def comparisons(self) -> pd.DataFrame:
        """By task and baseline: the model's lead, its interval and the verdict."""
        return pd.DataFrame(map(dict, self.comparison_list)).set_index(["task", "baseline"])

    @property
    def columns(self) -> pd.DataFrame:
        """By view (1 or 2) and column: the shared and the private fraction."""
        views = {
            number: pd.DataFrame({"shared": view.shared, "private": view.private}, view.names)
            for number, view in enumerate(self.fractions, 1)
        }
        return pd.concat(views, names=["view", "column"])

    @property
    def answer(self) -> list[str]:
        """Two or three sentences."""
        rows = f"{self.rows:,} rows"
        if self.groups < MOSTLY_ALONE * self.rows:
            rows += f" in {self.groups:,} groups"
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        evidence = f"{rows}, allowing for drift; {p}" if self.drift else f"{rows}; {p}"
        if self.related:
            sentences = [f"The two views are related ({evidence}).", self._prediction()]
        else:
            sentences = [
                f"No relation between the two views was found ({evidence}).",
                "A weak one may need more data to show; if you expected a strong one, check that "
                "the rows are paired rightly.",
            ]
        if self._scores("label"):
            sentences.append(self._label())
        elif self.predicts:
            sentences.append(f"That is {self.standing('view 2')}.")
        return sentences

    def _scores(self, task: Task) -> dict[str, Score]:
        return {score.features: score for score in self.score_list if score.task == task}

    def _prediction(self) -> str:
        score = self._scores("view 2")["z"]
        if not _above_chance(score):
            rival = "the order of the rows does" if self.drift else "chance"
            return (
                f"Yet on held-out rows {self.method} does not predict view 2 clearly better than "
                f"{rival} (R² {score.score:z.2f}; {_interval(score, 'z.2f')})."
            )
        order = f"; the order of the rows alone gives {score.chance:.0%}"
        return (
            f"From view 1, {self.method} predicts {score.score:.0%} of the variance of view 2 on "
            f"held-out rows ({_interval(score, '.0%')}{order if score.chance > 0.01 else ''})."
        )

    def _label(self) -> str:
        score = self._scores("label")["z"]
        style = ".0%" if score.metric == "accuracy" else "z.2f"
        figures = (
            f"{score.metric.replace('R2', 'R²')} {score.score:{style}} "
            f"({_interval(score, style)}; chance {score.chance:{style}})"
        )
        if not _above_chance(score):
            return f"The shared factors (z) do not clearly predict the label: {figures}."
        return (
            f"The shared factors (z) predict the label with {figures}, "
            f"which is {self.standing('label')}."
        )

    def standing(self, task: Task) -> str:
        """Beside the baseline that did best."""
        found = (one for one in self.comparison_list if one.task == task)
        closest = min(found, key=lambda one: one.lead)
        score = self._scores(task)[closest.baseline]
        style = ".0%" if score.metric == "accuracy" or task == "view 2" else ".2f"
        if closest.verdict != "unclear" and abs(closest.lead) < 0.02:  # or the two may look equal
            style = {".0%": ".1%", ".2f": ".3f"}[style]
        words = {
            "better": "better than",
            "worse": "worse than",
            "unclear": "not clearly different from",
        }
        rival = f"{BASELINES[closest.baseline]}, {score.score:{style}}"
        return f"{words[closest.verdict]} the best baseline ({rival})"

    def __str__(self) -> str:
        return "\n".join([" ".join(self.answer), *self.notes])

    __repr__ = __str__


def _above_chance(score: Score) -> bool:
    return score.low > max(score.chance, 0)


def _interval(score: Score, style: str) -> str:
    return f"95% interval {score.low:{style}} to {score.high:{style}}"
