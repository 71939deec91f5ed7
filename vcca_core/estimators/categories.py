"""A data frame's columns of categories, made into zeros and ones as the reader of files does."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from vcca_core.arrays import Array
from vcca_core.readers.tables.categories import categories_in, indicator_names, indicators


def with_indicators(values: Any, what: str, learnt: Sequence[str] | None = None) -> Any:
    """With the categories among a model's `learnt` columns or, before a fit, those that are there.

    Anything but a data frame comes back as it is, and so does a column of other text.
    """
    if not isinstance(values, pd.DataFrame) or not values.columns.is_unique:
        return values
    categories = _found(values) if learnt is None else _learnt(values, learnt)
    if not categories:
        return values

    def fault(row: int, column: str, message: str) -> ValueError:
        return ValueError(f"{what}, row {values.index[row]}, column {column!r}: {message}")

    columns: dict[Any, Any] = {}
    for column, cells in values.items():
        if isinstance(column, str) and column in categories:
            block = indicators(_text(cells), column, categories[column], fault)
            columns |= zip(indicator_names(column, categories), block.T, strict=True)
        else:
            columns[column] = cells.array
    return pd.DataFrame(columns, values.index)


def _found(frame: pd.DataFrame) -> dict[str, Sequence[str]]:
    text = frame.select_dtypes(["object", "string", "category"])
    return {
        column: names
        for column, cells in text.items()
        if isinstance(column, str)
        and (names := categories_in(column, _text(cells)))
        and pd.to_numeric(cells.dropna(), errors="coerce").isna().any()
    }


def _learnt(frame: pd.DataFrame, learnt: Sequence[str]) -> dict[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    for name in learnt:
        cuts = (place for place, letter in enumerate(name) if letter == "=" and name not in frame)
        if cut := next((place for place in cuts if name[:place] in frame), None):
            found.setdefault(name[:cut], []).append(name[cut + 1 :])
    return {**found}


def _text(cells: pd.Series) -> Array:
    text: Array = cells.astype("string").str.strip().fillna("").to_numpy(object)
    return text
