"""From two files to a plan. An upload stays in the host's session until it is removed."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from pages.charts import show
from pages.shell.controls import choice, row
from pages.shell.words import as_text
from vcca_core.datasets.example_tables import EXAMPLES, example
from vcca_core.models.registry import METHODS
from vcca_core.readers.tables.files import FORMATS, TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import by_sample, pair_tables
from vcca_core.readers.tables.table import Table
from vcca_core.runs.plan import Plan, plan_fit
from vcca_core.settings import checked

_BY_ORDER = "(their order)"
_SLOTS = ("View 1, from which z is inferred", "View 2", "Labels, if they are apart")
_ENCODINGS = ("windows-1250", "windows-1251", "windows-1253", "mac-roman", "shift-jis", "gb18030")
_MARKS = {".": "A point, as in 1.5", ",": "A comma, as in 1,5"}
_SEARCHES: dict[str, dict[str, list[Any]]] = {
    "size of z": {"n_components": [8, 32, 64]},
    "dropout": {"dropout": [0, 0.2, 0.4]},
    "standard deviations": {"stds": [[None, None], [1, 1], [1, 0.1]]},
    "mu": {"mu": [1, 0.8, 0.5]},
}


@dataclass
class _Uploads:
    """Streamlit forgets an uploader's file when its page is left, so the files are kept here."""

    files: dict[int, TableFile] = field(default_factory=dict)  # by slot
    parts: dict[int, list[str]] = field(default_factory=dict)
    removals: list[int] = field(default_factory=lambda: [0] * len(_SLOTS))
    read_as: object = None
    tables: list[Table] = field(default_factory=list)

    def key(self, slot: int) -> str:
        """Only a new key empties an uploader."""
        return f"upload {slot} {self.removals[slot]}"

    def receive(self, slot: int) -> None:
        upload = st.session_state[self.key(slot)]
        self.parts.pop(slot, None)
        if upload is None:
            self.remove(slot)
        else:
            self.files[slot] = TableFile(upload.name, upload.getvalue())

    def remove(self, slot: int) -> None:
        self.files.pop(slot, None)
        self.removals[slot] += 1
        self.read_as, self.tables = None, []


def tables() -> list[Table]:
    """Both views and perhaps a table of labels; or nothing, until both are there."""
    uploads: _Uploads = st.session_state.setdefault("uploads", _Uploads())
    sources = ("The example", "Upload")
    usual = "Upload" if uploads.files or any(uploads.removals) else "The example"
    if choice("Source", sources, "source", usual, hide_label=True) == "The example":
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

    with st.grid(3, min_column_width=280):
        columns = [st.container() for _ in _SLOTS]
    for slot, column in enumerate(columns):
        with column:
            _uploader(uploads, slot)
    for slot in sorted(uploads.files):
        with columns[slot]:
            _choose_part(uploads, slot)
    if not {0, 1} <= {*uploads.files}:
        return []
    layout, files = _spelling(), [uploads.files[slot] for slot in sorted(uploads.files)]
    if uploads.read_as != (files, layout):
        with st.spinner("Reading"):
            uploads.tables = by_sample([file.read(layout) for file in files], layout)
        uploads.read_as = files, layout
    return uploads.tables


def plan(found: list[Table]) -> Plan:
    names = list(dict.fromkeys(column for table in found for column in table.columns))
    said: dict[str, Any] = {}
    if found is st.session_state.uploads.tables:
        said = {key: st.session_state.get(key) for key in ("encoding", "decimal")}
        said["missing"] = st.session_state.get("missing") or None
    with row():
        key = st.multiselect(
            "Pair rows by", [_BY_ORDER, *names], placeholder="Look for an ID", width=220
        )
        said |= {"by_order": _BY_ORDER in key, "key": [c for c in key if c != _BY_ORDER]}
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


def _uploader(uploads: _Uploads, slot: int) -> None:
    upload = st.file_uploader(
        _SLOTS[slot], list(FORMATS), key=uploads.key(slot), on_change=uploads.receive, args=(slot,)
    )
    if upload is None and slot in uploads.files:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/draft: {as_text(uploads.files[slot].name)}")
            st.button("Remove", key=f"remove {slot}", on_click=uploads.remove, args=(slot,))


def _choose_part(uploads: _Uploads, slot: int) -> None:
    """A workbook that is given again starts at the next sheet that is free."""
    file = uploads.files[slot]
    if slot not in uploads.parts:
        uploads.parts[slot] = replace(file, part=None).parts()
    if len(parts := uploads.parts[slot]) < 2:
        return
    same = {other: f for other, f in uploads.files.items() if f.content == file.content}
    taken = [f.part for other, f in same.items() if other < slot]
    free = [part for part in parts if part not in taken] or parts
    part = st.selectbox(
        "Which part of it",
        parts,
        parts.index(free[0]),
        key=f"part {slot} {file.name} {taken}",
        persist_state="session",
    )
    uploads.files[slot] = replace(file, part=part)


def _spelling() -> Layout:
    with st.expander("If words or numbers are misread"), row():
        encoding = st.selectbox(
            "Encoding",
            _ENCODINGS,
            None,
            key="encoding",
            placeholder="UTF-8 or Windows-1252",
            accept_new_options=True,
            persist_state="session",
            width=260,
        )
        decimal = st.selectbox(
            "Decimal mark",
            _MARKS,
            None,
            _MARKS.__getitem__,
            key="decimal",
            placeholder="As the numbers show",
            persist_state="session",
            width=260,
        )
        st.multiselect(
            "Codes for a missing value",
            ("none", "-9", "99", "999", "-999", "9999"),
            key="missing",
            placeholder="Look for them",
            accept_new_options=True,
            persist_state="session",
            width=260,
        )
    return checked(Layout, {"encoding": encoding, "decimal": decimal})


def _content(name: str) -> bytes:
    return example(name).content


@st.cache_resource(show_spinner="Reading the example")
def _example(name: str) -> Table:
    return example(name).read()
