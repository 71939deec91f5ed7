"""Numbers as a CSV file."""

import io
from collections.abc import Mapping

import numpy as np

from vcca_core.data.pairs import Array


def numbers_csv(columns: Mapping[str, Array]) -> bytes:
    """A matrix named z becomes the columns z_1, z_2 and so on."""
    header: list[str] = []
    for name, values in columns.items():
        header += (
            [name] if values.ndim == 1 else [f"{name}_{i + 1}" for i in range(values.shape[1])]
        )
    buffer = io.BytesIO()
    table = np.column_stack(list(columns.values()))
    np.savetxt(buffer, table, "%.7g", ",", header=",".join(header), comments="")
    return buffer.getvalue()
