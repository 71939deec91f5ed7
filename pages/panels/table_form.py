"""From two files to a plan. An upload stays in the host's session until it is fitted."""

from functools import partial
from typing import Any

import streamlit as st

from pages.charts import show
from pages.shell.controls import choice, row
from vcca_core.datasets.example_tables import EXAMPLES, example
from vcca_core.models.registry import METHODS
from vcca_core.readers.tables.files import FORMATS, TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import pair_tables
from vcca_core.readers.tables.table import Table
from vcca_core.runs.plan import Plan, plan_fit
from vcca_core.settings import checked

_AUTOMATIC, _BY_ORDER = "(look for an ID)", "(their order)"
_SEARCHES: dict[str, dict[str, list[Any]]] = {
    "size of z": {"n_components": [8, 32, 64]},
    "dropout": {"dropout": [0, 0.2, 0.4]},
    "standard deviations": {"stds": [[None, None], [1, 1], [1, 0.1]]},
    "mu": {"mu": [1, 0.8, 0.5]},
}


def tables() -> list[Table]:
    """Both views and perhaps a table of labels; or nothing, until both are there."""
    if choice("Source", ("The example", "Upload"), "source", hide_label=True) == "The example":
        with row():
            name = st.selectbox(
                "View 1", ("mor", "zer"), format_func=EXAMPLES.__getitem__, width=260
            )
            st.selectbox("View 2", [EXAMPLES["pix"]], disabled=True, width=260)
            for view in (name, "pix"):
                show.download_file(
                    f"{view}.csv, as a template", partial(_content, view), f"mfeat-{view}.csv"
                )
        st.caption(
            "2,000 handwritten numerals. By R. Duin, UCI Machine Learning Repository; CC BY 4.0."
        )
        return [_example(name), _example("pix")]

    found = []
    with st.grid(3, min_column_width=280):
        for label in ("View 1, from which z is inferred", "View 2", "Labels, if they are apart"):
            with st.container():
                found.append(_uploaded(label))
    return [table for table in found if table is not None] if None not in found[:2] else []


def plan(found: list[Table]) -> Plan:
    names = list(dict.fromkeys(column for table in found for column in table.columns))
    in_both = [column for column in found[0].columns if column in found[1].columns]
    said: dict[str, Any] = {}
    with row():
        pair_by = st.selectbox("Pair rows by", [_AUTOMATIC, _BY_ORDER, *in_both], width=200)
        said |= {"by_order": pair_by == _BY_ORDER, "id": pair_by if pair_by in in_both else None}
        usual = ["digit"] if found[0].name.startswith("mfeat-") and "digit" in names else []
        said["labels"] = st.multiselect("Label", names, usual, placeholder="Optional", width=220)
        said["group"] = st.selectbox(
            "Group, such as the speaker", names, None, placeholder="Optional", width=220
        )
        said["ignore"] = st.multiselect("Leave out", names, placeholder="Nothing", width=220)
        method = st.selectbox("Method", METHODS, width=200)

    settings: dict[str, Any] = {}
    grid: dict[str, list[Any]] = {}
    with st.expander("Likelihoods, a search, and speech frames"):
        if "likelihoods" in METHODS[method].kind.model_fields:
            with row():
                kinds = [
                    st.selectbox(
                        f"Likelihood of view {n}", ("auto", "bernoulli", "gaussian"), width=200
                    )
                    for n in (1, 2)
                ]
                settings = {"likelihoods": kinds} if kinds != ["auto", "auto"] else {}
                for name in st.multiselect(
                    "Search on the tuning split",
                    _SEARCHES,
                    placeholder="No search",
                    max_selections=3,
                    width=420,
                ):
                    grid |= _SEARCHES[name]
        with row():
            said["utterance"] = st.selectbox(
                "Utterance", names, None, placeholder="Not speech", width=200
            )
            said["window"] = st.number_input("Frames in a window", 1, 101, step=2, width=200)
            said["normalise"] = [
                st.selectbox(f"Normalise view {n} by", ("none", "utterance", "speaker"), width=200)
                for n in (1, 2)
            ]
    return plan_fit(pair_tables(found, checked(Layout, said)), method, settings, grid)


def _uploaded(label: str) -> Table | None:
    upload = st.file_uploader(label, list(FORMATS))
    if upload is None:
        st.session_state.pop(f"table {label}", None)
        return None
    parts = TableFile(upload.name, upload.getvalue()).parts()
    part = st.selectbox("Which part of it", parts, key=f"part {label}") if len(parts) > 1 else None
    known, table = st.session_state.get(f"table {label}", (None, None))
    if known != (upload.file_id, part):
        with st.spinner("Reading"):
            table = TableFile(upload.name, upload.getvalue(), part).read()
        st.session_state[f"table {label}"] = (upload.file_id, part), table
    assert isinstance(table, Table)
    return table


def _content(name: str) -> bytes:
    return example(name).content


@st.cache_resource(show_spinner="Reading the example")
def _example(name: str) -> Table:
    return example(name).read()
