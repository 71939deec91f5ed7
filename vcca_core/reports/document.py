"""The report on two tables as one HTML file, which needs no network and runs no script."""

import base64
from html import escape

from vcca_core.arrays import Array
from vcca_core.reports.export import to_csv
from vcca_core.reports.findings import methods_paragraph, opening_line, what_was_read
from vcca_core.reports.sections import Report, Section

_TABLE_ROWS, _TABLE_COLUMNS = 40, 12
_STYLE = """
body { font: 17px/1.5 system-ui, sans-serif; color: #1c1e24; background: white;
       max-width: 48rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
svg { max-width: 100%; height: auto }
a { color: #0b6a60; margin-right: 1em }
section { break-inside: avoid }
.answer { background: #e8f1fc; padding: 0.8rem 1rem; border-radius: 0.4rem }
details { overflow-x: auto; overflow-wrap: normal }
table { border-collapse: collapse; font-size: 0.85rem; font-variant-numeric: tabular-nums }
th, td { padding: 0.15rem 0.6rem; text-align: left; border-bottom: 1px solid #ddd }
"""


def html_report(report: Report, sections: list[Section] | None = None) -> bytes:
    title = escape(f"What {report.run.dataset.title} share")
    notes = "".join(f"<li>{escape(note)}</li>" for note in what_was_read(report.run))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>{_STYLE}</style></head><body><h1>{title}</h1>
<p class="answer">{escape(" ".join(report.assessment.answer))}</p>
<p>{escape(opening_line(report.run))}</p>
{"".join(map(_section, sections or report.sections()))}
<h2>What was read and left out</h2><ul>{notes}</ul>
<h2>Methods</h2><p>{escape(methods_paragraph(report.run))}</p>
</body></html>
""".encode()


def _section(section: Section) -> str:
    svg, csv = section.figure(), to_csv(section.table)
    return (
        f"<section><h2>{escape(section.title)}</h2><p>{escape(section.caption)}</p>{svg}<p>"
        + _link("Figure (SVG)", f"{section.name}.svg", "image/svg+xml", svg.encode())
        + _link("Table (CSV)", f"{section.name}.csv", "text/csv", csv)
        + f"</p>{_table(dict(list(section.table.items())[:_TABLE_COLUMNS]))}</section>\n"
    )


def _link(label: str, file: str, kind: str, content: bytes) -> str:
    address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    return f'<a download="{file}" href="{address}">{label}</a>'


def _table(columns: dict[str, Array]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if value != value else f"{value:z.3f}"
        return escape(str(value))

    rows = zip(*(values[:_TABLE_ROWS].tolist() for values in columns.values()), strict=True)
    head = "".join(f"<th>{escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(f'<td>{cell(v)}</td>' for v in row)}</tr>" for row in rows)
    summary = "<summary>The start of the table</summary>"
    return f"<details>{summary}<table><tr>{head}</tr>{body}</table></details>"
