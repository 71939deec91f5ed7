"""`assess`: whether two views are related, and what each column shares and keeps to itself."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from vcca_core.analysis.assessment.labels import Labels
from vcca_core.analysis.assessment.pipeline import assess_views
from vcca_core.analysis.assessment.repeats import look_like_subjects
from vcca_core.analysis.assessment.result import Assessment
from vcca_core.analysis.assessment.scores import Fitted
from vcca_core.arrays import Array, Matrix
from vcca_core.datasets.wild import WildCells
from vcca_core.estimators.categories import with_indicators
from vcca_core.estimators.factors import VCCAFactors
from vcca_core.models.factors.settings import FactorsSettings
from vcca_core.training.progress import progress_bar

_TEXT: Any = ["object", "string", "category"]
_SUBJECT = re.compile(
    r"(subj(ect)?|patient|participant|person|donor|animal|individual|speaker)[\W_]*(id|no|number)?",
    re.IGNORECASE,
)


def assess(
    X: Any, Y: Any, groups: Any = None, labels: Any = None, *, random_state: int = 0
) -> Assessment:
    """Tests whether two views are related, and scores `VCCAFactors` on held-out rows.

    Args:
        X, Y: Arrays, sparse matrices or data frames, with NaN for a missing cell. Two data frames
            pair by their indexes. Keep a series over time in its order.
        groups: For each row, the subject or the like whose rows are not independent. Without it,
            a column that plainly groups the rows is used.
        labels: Classes, a measurement, or several columns of 0 and 1. They are scored, and never
            trained on. Like `groups`, this may be the name of a column.

    >>> random = np.random.default_rng(0)
    >>> z = random.normal(size=(100, 1))
    >>> result = assess(z + random.normal(size=(100, 4)), z + random.normal(size=(100, 3)))
    >>> result.related
    True
    """
    views = [view.to_frame() if isinstance(view, pd.Series) else view for view in (X, Y)]
    notes: list[str] = []
    if all(isinstance(view, pd.DataFrame) for view in views):
        views[1] = _in_order_of(views[0].index, views[1], "Y")
        if extra := np.count_nonzero(~Y.index.isin(X.index)):
            notes.append(f"Rows of Y that X lacks were not assessed: {extra:,}.")
    frames = [view for view in views if isinstance(view, pd.DataFrame)]
    groups, labels = _beside(frames, groups, "groups"), _beside(frames, labels, "labels")
    declared = [table for table in (groups, labels) if table is not None]
    views = [_without(view, declared) for view in views]
    if groups is None and (found := _plain_groups(views)) is not None:
        groups = found
        notes.append(
            f"The column {groups.columns[0]!r} groups the rows, so it was used as the group."
        )
        views = [_without(view, [groups]) for view in views]
    if len(frames) == 2 and (twins := _text_in_both(*views)):
        notes.append(f"Text that both views hold was left out: {', '.join(map(repr, twins))}.")
        views = [view.drop(columns=twins) for view in views]
    (x, x_names), (y, y_names) = (
        _numbers(view, what, notes) for view, what in zip(views, "XY", strict=True)
    )
    for what, table in {"Y": y, "groups": groups, "labels": labels}.items():
        if table is not None and table.shape[0] != x.shape[0]:
            raise ValueError(f"X has {x.shape[0]} rows and {what} has {table.shape[0]}.")

    def factors(x: Array, y: Array, groups: Array) -> Fitted:
        model = VCCAFactors(random_state=random_state).fit(x, y, groups=groups)
        return Fitted(
            z=model.transform,
            h_x=model.transform_private,
            z_from_y=lambda y: model.transform(Y=y),
            predict=model.predict,
        )

    with progress_bar() as report:
        result = assess_views(
            x,
            y,
            factors,
            method=FactorsSettings().label,
            groups=None if groups is None else groups.groupby(list(groups)).ngroup().to_numpy(),
            labels=None if labels is None else Labels.of(labels),
            names=(x_names, y_names),
            side_by_side=FactorsSettings.thread_safe,
            seed=random_state,
            report=report,
        )
    return result.model_copy(update={"notes": notes + result.notes})


def _in_order_of(index: pd.Index, table: pd.DataFrame, what: str) -> pd.DataFrame:
    if table.index.equals(index):
        return table
    advice = f"To pair rows by position, pass {what}.to_numpy()."
    for names in (index, table.index):
        if names.has_duplicates:
            name = names[names.duplicated()].tolist()[0]
            raise ValueError(f"The index of {what} differs, and {name!r} is repeated. {advice}")
    common = index.isin(table.index).sum()
    if common < min(len(index), len(table)) / 2:
        raise ValueError(f"The index of {what} matches only {common} rows. {advice}")
    return table.reindex(index)


def _beside(frames: list[pd.DataFrame], given: Any, what: str) -> pd.DataFrame | None:
    """Groups or labels, row for row with the views."""
    if given is None:
        return None
    if isinstance(given, str):
        found = [frame[[given]] for frame in frames if given in frame]
        if not found:
            raise ValueError(f"Neither view has a column {given!r} to take the {what} from.")
        return found[0]
    if not isinstance(given, pd.Series | pd.DataFrame):
        return pd.DataFrame(given).add_prefix(f"{what} ")
    return (
        _in_order_of(frames[0].index, pd.DataFrame(given), what) if frames else pd.DataFrame(given)
    )


def _without(view: Any, tables: list[pd.DataFrame]) -> Any:
    """A label or a group that was taken from a view is no feature of it."""
    if not isinstance(view, pd.DataFrame):
        return view
    taken = [name for table in tables for name in table if isinstance(name, str)]
    return view.drop(columns=taken, errors="ignore")


def _text_in_both(x: pd.DataFrame, y: pd.DataFrame) -> list[str]:
    """As features, such columns would be all that the views seem to share."""
    return [name for name in x.select_dtypes(_TEXT) if isinstance(name, str) and name in y]


def _plain_groups(views: list[Any]) -> pd.DataFrame | None:
    """The column or index that is named for subjects, or whose text repeats as theirs does."""
    best, highest = None, (False, 0)
    for view in (view for view in views if isinstance(view, pd.DataFrame)):
        text = view.select_dtypes(_TEXT).columns
        named = [bool(_SUBJECT.fullmatch(str(name))) for name in view]
        columns = [column for _, column in view.loc[:, view.columns.isin(text) | named].items()]
        if not isinstance(view.index, pd.RangeIndex):
            columns.append(
                pd.Series(view.index.get_level_values(0), name=view.index.names[0] or "index")
            )
        for column in columns:
            count, rows = column.nunique(), column.count()
            if not 1 < count <= 0.8 * rows:
                continue
            rank = bool(_SUBJECT.fullmatch(str(column.name))), count
            small = look_like_subjects(count, rows) and column.value_counts().max() <= rows / 6
            if (rank[0] or small) and rank > highest:
                best, highest = column.to_frame(), rank
    return best


def _numbers(view: Any, what: str, notes: list[str]) -> tuple[Matrix, list[str | int] | None]:
    names = ids = None
    if isinstance(view, pd.DataFrame):
        given, view, ids = view, with_indicators(view, what), view.index
        if categories := [repr(name) for name in given if name not in view]:
            notes.append(
                f"Each category of {what} became a column of zeros and ones: "
                f"{', '.join(categories)}."
            )
        numeric = view.infer_objects().select_dtypes(["number", "bool"], exclude="timedelta")
        if left_out := [repr(name) for name in view if name not in numeric]:
            notes.append(
                f"Columns of {what} that are not numbers were left out: {', '.join(left_out)}."
            )
        if numeric.columns.empty:
            raise ValueError(f"{what} has no column of numbers.")
        view, names = (
            numeric,
            [n if isinstance(n, int) else str(n) for n in numeric.columns.tolist()],
        )
    matrix = check_array(
        view,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_all_finite="allow-nan",
        ensure_2d=False,
        input_name=what,
    )
    matrix = matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix
    if sparse.issparse(matrix):
        return sparse.csr_array(matrix), names
    # The model takes wild cells, such as 9999 for "missing", as missing; so must its judge.
    wild = WildCells.of(matrix)
    notes += wild.notes(what, ids, names)
    return wild.as_missing(), names
