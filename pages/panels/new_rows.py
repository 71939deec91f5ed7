"""Predicting view 2 for new rows, and filling missing cells."""

import streamlit as st

from pages.charts import show
from pages.shell import models
from pages.shell.controls import choice
from pages.shell.words import as_text
from vcca_core.arrays import OTHER, Array, View
from vcca_core.readers.tables.files import FORMATS, TableFile
from vcca_core.reports.export import to_csv
from vcca_core.reports.findings import prediction_warning
from vcca_core.runs.folder import Run

_PREDICT = "Predict view 2"
_FILLS: dict[str, View] = {"Fill view 1": "x", "Fill view 2": "y"}
_SHOWN_ROWS, _SHOWN_COLUMNS = 8, 7


def new_rows(run: Run) -> None:
    fills = _FILLS if run.config.recipe.model.takes_missing else {}
    task = choice("Task", [_PREDICT, *fills], "task", hide_label=True) if fills else _PREDICT
    st.markdown(
        "Give new rows of view 1. You get view 2 in its own units and, where the method has them, "
        "the low and high ends of an interval that should hold nine in ten of the true values."
        if task == _PREDICT
        else "Each missing cell is inferred from the rest of its row, and from the other view if "
        "you give that too. Known cells stay as they are."
    )
    if task == _PREDICT and (warning := prediction_warning(run)):
        st.warning(warning)
    with st.container(horizontal=True):
        files = {
            view: _upload(f"Rows of view {number}", view)
            for number, view in enumerate(OTHER, 1)
            if view == "x" or task != _PREDICT
        }
    view = fills.get(task, "x")
    if not (file := files[view]):
        return
    try:
        with st.spinner("Working through the table"):
            models.load_libraries()
            from vcca_core.runs.encoding import fill_table, predict_table

            if task == _PREDICT:
                columns = predict_table(run, file)
            else:
                columns = fill_table(run, file, view, files[OTHER[view]])
    except (ValueError, MemoryError) as error:
        st.error(as_text(str(error)))
        return
    name = "predicted.csv" if task == _PREDICT else "filled.csv"
    show.download_file("Download all (CSV)", lambda: to_csv(columns), name)
    _preview(columns)


def _upload(label: str, view: View) -> TableFile | None:
    upload = st.file_uploader(label, list(FORMATS), key=f"new_{view}", width=420)
    return TableFile(upload.name, upload.getvalue()) if upload else None


def _preview(columns: dict[str, Array]) -> None:
    """Each column is followed by the ends of its interval, which the file has after them all."""
    with_ends = (name + end for name in columns for end in ("", "_low", "_high"))
    names = list(dict.fromkeys(name for name in with_ends if name in columns))[:_SHOWN_COLUMNS]
    cells = zip(*(columns[name][:_SHOWN_ROWS].tolist() for name in names), strict=True)
    show.table(
        names, ([f"{c:.4g}" if isinstance(c, float) else str(c) for c in row] for row in cells)
    )
    st.caption(f"The start of {len(columns[names[0]]):,} rows and {len(columns):,} columns.")
