"""Columns as a CSV file that a spreadsheet opens without running anything in it."""

import codecs
import io
from collections.abc import Mapping

import numpy as np

from vcca_core.arrays import Array


def to_csv(columns: Mapping[str, Array]) -> bytes:
    """A matrix named z becomes the columns z_1, z_2 and so on."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    def as_text(cells: object) -> pa.Array:
        text = pa.array(cells, pa.string())
        formula = pc.match_substring_regex(text, r"^(\s*[-+=@]|[\t\r])")
        number = pc.match_substring_regex(text, r"^[-+]?\d+(\.\d+)?$")
        return pc.if_else(
            pc.and_not(formula, number), pc.binary_join_element_wise("'", text, ""), text
        )

    names, arrays = [], []
    for name, values in columns.items():
        if values.ndim == 1:
            names.append(name)
            arrays.append(
                as_text(values) if values.dtype.kind in "OU" else pa.array(values, from_pandas=True)
            )
        else:
            names += [f"{name}_{index + 1}" for index in range(values.shape[1])]
            arrays += list(np.ascontiguousarray(values.T))
    buffer = io.BytesIO()
    buffer.write(codecs.BOM_UTF8)  # without which Excel garbles accents
    pyarrow.csv.write_csv(pa.table(arrays, as_text(names).to_pylist()), buffer)
    return buffer.getvalue()
