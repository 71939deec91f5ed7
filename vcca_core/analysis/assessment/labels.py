"""What is known of the rows and never trained on, as numbers to score against."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from vcca_core.arrays import Array

MAX_CLASSES = 200


@dataclass(frozen=True)
class Labels:
    metric: Literal["accuracy", "R2", "mAP"]
    values: (
        Array  # a column of class numbers or measurements, or several of 0 and 1; NaN if missing
    )

    @classmethod
    def of(cls, columns: Mapping[str, Array] | pd.DataFrame) -> Labels:
        """From one column of classes or measurements, or several of zeros and ones."""
        cells = pd.DataFrame(columns).replace("", None)
        numbers = cells.apply(pd.to_numeric, errors="coerce").astype(float)
        numeric = np.isfinite(numbers).equals(cells.notna())
        if cells.shape[1] > 1:
            wrong = cells.columns[(cells.notna() & ~numbers.isin([0, 1])).any()]
            if len(wrong):
                raise ValueError(f"Several labels must each be 0 or 1, and {wrong[0]!r} is not.")
            return cls("mAP", numbers.to_numpy())
        classes, names = pd.factorize(cells.iloc[:, 0])
        many = len(names) > min(MAX_CLASSES, len(cells) / 5)
        # Classes that are numbered count up from 0 or 1; whole measurements, such as ages, do not.
        counted = numbers.isin(range(len(names) + 1)).equals(cells.notna())
        if numeric and len(names) > 12 and (many or not counted):
            return cls("R2", numbers.to_numpy())
        if not 2 <= len(names) <= MAX_CLASSES:
            raise ValueError(
                f"A label needs 2 to {MAX_CLASSES} classes, and {cells.columns[0]!r} has "
                f"{len(names)}."
            )
        return cls("accuracy", np.where(classes < 0, np.nan, classes)[:, None])

    @property
    def known(self) -> Array:
        known: Array = ~np.isnan(self.values).any(1)
        return known

    @property
    def classes(self) -> Array | None:
        """Each row's class, or -1."""
        return np.nan_to_num(self.values[:, 0], nan=-1) if self.metric == "accuracy" else None
