"""The report on two tables, section by section. The page and the HTML file both show these."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from vcca_core.analysis.assessment.result import Assessment, Score
from vcca_core.arrays import Array
from vcca_core.reports import figures
from vcca_core.reports.colours import by_factor, colourable
from vcca_core.reports.factors import Factors
from vcca_core.reports.findings import FEATURES, TASKS, view_names
from vcca_core.runs.assessments import assessment_of
from vcca_core.runs.folder import Run, RunError

_FACTORS_DRAWN, _PANELS, _COLUMNS_DRAWN = 16, 6, 10


@dataclass(frozen=True)
class Section:
    name: str  # of its files
    title: str
    caption: str
    figure: Callable[[], str]  # makes the SVG
    table: Mapping[str, Array]


class Report:
    def __init__(self, run: Run) -> None:
        if run.dataset.known_to_be_related or not run.dataset.shown_splits:
            raise RunError(f"{run.name} has no report: only a fit of two tables makes one.")
        if not run.finished:
            raise RunError(f"{run.name} has not finished, so it has no report yet.")
        self.run, self.factors = run, Factors(run)
        self.assessment: Assessment = assessment_of(run)
        self.columns = [view.measures() for view in run.dataset.views]
        self.colourable = colourable(run.dataset, self.factors.rows)
        self.views = view_names(run)

    @property
    def usual_axes(self) -> list[str]:
        """The two shared factors that explain most or, for want of those, private ones."""
        explained = self.factors.explained
        return sorted(explained, key=lambda n: (not n.startswith("z"), -sum(explained[n])))[:2]

    def sections(self, axes: Sequence[str] = (), colour: str | None = None) -> Iterator[Section]:
        """`axes` are the two factors to draw the rows and the circle on."""
        axes = axes or self.usual_axes
        if self.factors.values:
            yield self._variance()
            yield self._top_columns()
        if len(axes) == 2:
            yield self._rows(axes, colour or next(iter(self.colourable)))
        if self.factors.values:
            yield from self._label()
        if len(axes) == 2:
            yield self._circle(axes)
        yield self._baselines()
        if any(view.names for view in self.assessment.fractions):
            yield self._fractions()

    def _variance(self) -> Section:
        factors, names = self.factors, self.factors.strongest(_FACTORS_DRAWN)
        panels = {
            view: {n: factors.explained[n][index] for n in names if n in factors.loadings[index]}
            for index, view in enumerate(self.views)
        }
        caption = (
            "The share of each view's variance that goes with each factor. Columns count alike."
        )
        if len(names) < len(factors.values):
            caption += f" The {len(names)} strongest of {len(factors.values)} factors are drawn."
        if not factors.is_held_out:
            caption += " The model has learnt from these rows, so few rows flatter it."
        elif not self.assessment.related and factors.shared:
            caption += " No relation was found, so the shared factors may be chance."
        shares = np.array(list(factors.explained.values()))
        table = {
            "factor": np.array(list(factors.values)),
            "view_1": shares[:, 0],
            "view_2": shares[:, 1],
        }
        figure = partial(figures.shares, panels, "variance explained")
        return Section("variance", "Variance explained by factor and view", caption, figure, table)

    def _top_columns(self) -> Section:
        factors = self.factors
        shown = list(dict.fromkeys([*self.usual_axes, *factors.strongest(_PANELS)]))[:_PANELS]
        shown.sort(key=list(factors.values).index)
        caption = (
            "The columns that follow each of the strongest factors most closely. A loading is a "
            "correlation, from -1 to 1. The table has every column and factor."
        )
        table = self._loadings(factors.values, np.nan)
        figure = partial(figures.top_columns, shown, factors.loadings, self.columns)
        return Section("loadings", "The top columns of each factor", caption, figure, table)

    def _rows(self, axes: Sequence[str], colour: str) -> Section:
        rows, values = self.factors.rows, self.factors.values
        caption = f"Each dot is one of {len(rows):,} rows, coloured by {colour}."
        if not self.assessment.related:
            caption += " No relation was found, so a pattern across the two views may be chance."
        spots = [(name, values[name]) for name in axes]
        colours = by_factor(*self.colourable[colour]())
        described = self.run.dataset.describe(rows)
        table = {f"{n}_" if n in values else n: cells for n, cells in described.items()} | values
        figure = partial(figures.rows_on_factors, spots, colours, colour)
        return Section("rows", "The rows on two factors", caption, figure, table)

    def _label(self) -> Iterator[Section]:
        for label in (factor for factor in self.run.dataset.factors if factor.is_scored):
            if label.known(self.factors.rows.factors[label.name]).sum() < 3:
                continue
            given = self.factors.given(label)
            caption = (
                f"The share of each factor's variance that goes with {label.title} (adjusted R²). "
                "This describes the rows; whether the label can be predicted is scored below."
            )
            table = {"factor": np.array(list(given)), "share": np.array(list(given.values()))}
            drawn = sorted(given, key=lambda name: -given[name])[:_COLUMNS_DRAWN]
            panel = {label.title: {name: given[name] for name in drawn}}
            figure = partial(figures.shares, panel, "of the factor's variance")
            yield Section("label", "Which factors go with the label", caption, figure, table)

    def _circle(self, axes: Sequence[str]) -> Section:
        loadings = self.factors.loadings
        caption = (
            "Each dot is a column. The nearer it is to the outer circle, the better these two "
            "factors explain it. Outer columns on one side rise together, and fall when those on "
            "the opposite side rise."
        )
        table = self._loadings(axes, 0.0)
        figure = partial(figures.correlation_circle, axes, loadings, self.columns)
        return Section("circle", "The correlation circle", caption, figure, table)

    def _baselines(self) -> Section:
        found, tasks = self.assessment, dict[str, dict[str, Score]]()
        for score in found.score_list:
            title = f"{TASKS[score.task]}: {score.metric.replace('R2', 'R²')}"
            tasks.setdefault(title, {})[FEATURES[score.features]] = score
        caption = f"Scores on {found.scored_rows:,} held-out rows; higher is better."
        if found.folds:
            caption += " A line is the 95% interval, and the dotted one is chance. " + (
                f"At predicting view 2, the model is {found.standing('view 2')}."
                if found.related
                else "No relation was found, so take no score of view 2 as a sign of one."
            )
        table = {
            name: np.array([getattr(score, name) for score in found.score_list], kind)
            for names, kind in (
                (("task", "features", "metric"), object),
                (("score", "low", "high", "chance"), float),
            )
            for name in names
        }
        return Section(
            "scores", "Beside the baselines", caption, partial(figures.scores, tasks), table
        )

    def _fractions(self) -> Section:
        views = {}
        for title, columns, found in zip(
            self.views, self.columns, self.assessment.fractions, strict=True
        ):
            shared, private = (
                np.argsort(-np.array(f), stable=True) for f in (found.shared, found.private)
            )
            order = [c for c in shared[:_COLUMNS_DRAWN].tolist() if found.shared[c] > 0]
            order += [c for c in private.tolist() if c not in order][:_COLUMNS_DRAWN]
            if order:
                views[title] = [(columns[c], found.shared[c], found.private[c]) for c in order]
        caption = (
            "Shared is what the other view predicts of a column on held-out rows, and private is "
            "what the rest of its own view adds. What is left is noise. The most shared and the "
            "most private columns are drawn."
            if self.assessment.folds
            else "Shared is what z redraws of a column, and private is what its view's h adds."
        )
        table = {n: a.to_numpy() for n, a in self.assessment.columns.reset_index().items()}
        figure = partial(figures.column_fractions, views)
        return Section("columns", "What each column shares", caption, figure, table)

    def _loadings(self, factors: Iterable[str], absent: float) -> dict[str, Array]:
        """A row for each column. `absent` stands where a factor is private to the other view."""
        counts = [len(columns) for columns in self.columns]
        views = list(zip(self.factors.loadings, counts, strict=True))
        return {
            "view": np.repeat([1, 2], counts),
            "column": np.array([*self.columns[0], *self.columns[1]], object),
        } | {
            name: np.concatenate([view.get(name, np.full(count, absent)) for view, count in views])
            for name in factors
        }
