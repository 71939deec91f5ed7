"""The sheets of Excel's and LibreOffice's workbooks."""

import csv
import io
import re
import zipfile
from functools import cache
from typing import Any

from vcca_core.readers.tables.layout import Mark
from vcca_core.readers.tables.table import TableError, require_within_limits

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*><(?!/)')
_TABLE_AREA = 20
_SMALL_AREA = 2_000_000  # cells that are quick to load even if nearly all are empty


def filled_sheets(name: str, stream: io.BytesIO, however_small: bool) -> list[str]:
    """A sheet with a few cells of notes is no rival to one with a table."""
    _require_compact(name, stream)
    book = _workbook(stream)
    sheets = ((title, _sheet(book, title)) for title in book.sheet_names)
    areas = {title: sheet.height * sheet.width for title, sheet in sheets if sheet.height}
    tables = [title for title, area in areas.items() if area >= _TABLE_AREA or however_small]
    return tables or list(areas)


def sheet_as_text(name: str, stream: io.BytesIO, part: str, decimal: Mark) -> str:
    """A sheet has the titles, gaps and typed-in numbers of a CSV file, so it is read as one."""
    if not part:
        return ""
    sheet, text = _sheet(_workbook(stream), part), io.StringIO()
    require_within_limits(name, sheet.height, sheet.width)
    text.write("\n" * sheet.start[0])
    csv.writer(text, delimiter="\t").writerows(
        [
            repr(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else cell
            for cell in row
        ]
        for row in sheet.to_python()
    )
    return text.getvalue()


def _workbook(stream: io.BytesIO) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(stream.getvalue()))


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _require_compact(name: str, stream: io.BytesIO) -> None:
    """Calamine makes room for every cell up to the farthest, so one remark can cost gigabytes."""
    if not zipfile.is_zipfile(stream):
        return
    archive = zipfile.ZipFile(stream)
    for member in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            continue
        count, width, height, reach, farthest = 0, 0, 0, 0, ""
        for cell in _FILLED_CELL.finditer(archive.read(member)):
            column, row = _column_number(cell[1]), int(cell[2])
            count, width, height = count + 1, max(width, column), max(height, row)
            if row * column > reach:
                reach, farthest = row * column, f"{cell[1].decode()}{row}"
        if width * height > max(_SMALL_AREA, 20 * count):
            raise TableError(
                f"{name} has a cell far outside its table, at {farthest}. "
                "Delete it, or copy the table to a new workbook."
            )


@cache
def _column_number(letters: bytes) -> int:
    return _column_number(letters[:-1]) * 26 + letters[-1] - ord("A") + 1 if letters else 0
