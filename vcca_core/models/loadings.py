"""Loadings as a labelled table, the same for every method that has them."""

from collections.abc import Sequence

import pandas as pd

from vcca_core.arrays import Array

ColumnNames = Sequence[Sequence[str] | None]  # of each view; None numbers its columns from 0


def factor_names(latent: str, count: int) -> list[str]:
    return [f"{latent}_{number + 1}" for number in range(count)]


def loadings_frame(views: Sequence[Array], names: ColumnNames, factors: list[str]) -> pd.DataFrame:
    """A row a column, indexed by (view 1 or 2, column), and a column a factor."""
    frames = {
        view: pd.DataFrame(
            values.astype(float), None if columns is None else list(columns), factors
        )
        for view, (values, columns) in enumerate(zip(views, names, strict=True), 1)
    }
    return pd.concat(frames, names=["view", "column"]).rename_axis(columns="factor")
