"""The report on two tables, as the HTML file has it, with a choice of factors and colours."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from pages.charts import show
from pages.panels.findings import verdict
from pages.shell import cache, models
from pages.shell.controls import in_url, row
from pages.shell.words import as_text
from vcca_core.reports.export import to_csv
from vcca_core.reports.findings import methods_paragraph, opening_line, what_was_read
from vcca_core.runs.folder import Run

if TYPE_CHECKING:
    from vcca_core.reports.sections import Report, Section

_AXES = {"across": "Across", "up": "Up"}


def table_report(run: Run) -> None:
    verdict(run)
    st.markdown(as_text(opening_line(run)))
    with st.spinner("Reading the run"):
        report = _report(run)
    top, axes, colour = st.container(), report.usual_axes, next(iter(report.colourable))
    names = list(report.factors.values)
    if len(axes) == 2:  # read now for all sections, and drawn beside the rows
        axes = [_chosen(key, names, usual) for key, usual in zip(_AXES, axes, strict=True)]
        colour = _chosen("colour", list(report.colourable), colour)
    sections = list(report.sections(axes, colour))
    with top:
        show.download_file(
            "Download the report (HTML)", partial(_html, report, sections), "report.html"
        )

    with st.grid(2, min_column_width=440, gap="large"):
        for section in sections:
            with st.container(gap="xsmall"):
                st.subheader(section.title, anchor=False)
                st.caption(as_text(section.caption))
                if section.name == "rows":
                    _controls(report)
                choices = {"rows": (*axes, colour), "circle": tuple(axes)}.get(section.name, ())
                svg = _figure(run, section.name, choices, section)
                st.image(svg, alt=section.title)
                with row():
                    show.download_file("Figure (SVG)", svg.encode, f"{section.name}.svg")
                    table = partial(to_csv, section.table)
                    show.download_file("Table (CSV)", table, f"{section.name}.csv")
    st.subheader("What was read and left out", anchor=False)
    st.markdown("\n".join(f"- {as_text(note)}" for note in what_was_read(run)))
    st.subheader("Methods", anchor=False)
    st.markdown(as_text(methods_paragraph(run)))


def _chosen(key: str, options: list[str], usual: str) -> str:
    return asked if (asked := st.query_params.get(key)) in options else usual


def _controls(report: Report) -> None:
    names, colours = list(report.factors.values), list(report.colourable)
    with row():
        for (key, label), usual in zip(_AXES.items(), report.usual_axes, strict=True):
            st.selectbox(label, names, width=120, **in_url(key, names, usual))
        st.selectbox("Colour by", colours, width=240, **in_url("colour", colours))


def _html(report: Report, sections: list[Section]) -> bytes:
    from vcca_core.reports.document import html_report

    return html_report(report, sections)


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN, max_entries=4)
def _report(run: Run) -> Report:
    models.load_libraries()
    from vcca_core.reports.sections import Report

    return Report(run)


@st.cache_resource(show_spinner="Drawing", hash_funcs=cache.BY_RUN, max_entries=64)
def _figure(run: Run, name: str, choices: tuple[str, ...], _section: Section) -> str:
    return _section.figure()
