"""What is known of the rows and never trained on, as numbers to score against."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from vcca_core.arrays import Array
from vcca_core.datasets.factors import Factor, label_from_text


@dataclass(frozen=True)
class Labels:
    metric: Literal["accuracy", "R2", "mAP"]
    values: (
        Array  # a column of class numbers or measurements, or several of 0 and 1; NaN if missing
    )

    @classmethod
    def of(cls, columns: Mapping[str, Array] | pd.DataFrame) -> Labels:
        """From one column of classes or measurements, or several of zeros and ones."""
        cells = pd.DataFrame(columns)
        cells = cells.astype(dict.fromkeys(cells.select_dtypes("bool"), int))
        text = {str(n): c.astype("string").fillna("").to_numpy(object) for n, c in cells.items()}
        return cls.of_factor(*label_from_text(text))

    @classmethod
    def of_factor(cls, factor: Factor, values: Array) -> Labels:
        if factor.kind == "class":
            return cls("accuracy", np.where(values < 0, np.nan, values)[:, None])
        return cls("mAP" if factor.kind == "tags" else "R2", values.reshape(len(values), -1))

    @property
    def known(self) -> Array:
        known: Array = ~np.isnan(self.values).any(1)
        return known

    @property
    def classes(self) -> Array | None:
        """Each row's class, or -1."""
        return np.nan_to_num(self.values[:, 0], nan=-1) if self.metric == "accuracy" else None
