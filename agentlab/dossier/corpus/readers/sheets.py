"""XLSX. Each sheet is a section, each row a line, and each cell reads as Excel shows it."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from agentlab.dossier.corpus.blocks import Document, superscript
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.readers.archives import office_archive
from agentlab.dossier.corpus.tables import MAX_COLUMNS, Row, is_figure

_SHEET_LEVEL = 2
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LITERAL = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|\\(.)|([$€£¥% ])')
_DIGITS = re.compile(r"[#0?][#0?,.]*(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)(?![^\[]*\])")

Cells = dict[int, dict[int, str]]


def read(path: Path) -> Document:
    draft = Draft()
    with office_archive(path) as archive, warnings.catch_warnings(action="ignore"):
        # Streamed, since one stray cell far down would otherwise cost gigabytes.
        book = openpyxl.load_workbook(path, read_only=True, data_only=True, rich_text=True)
        try:
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible" and (cells := _cells(sheet, archive)):
                    draft.paragraph(sheet.title, 1, _SHEET_LEVEL)
                    for table in _tables(cells):
                        draft.table(table)
        finally:
            book.close()
    return Document(draft.blocks, "line", path.name)


def _cells(sheet: Any, archive: zipfile.ZipFile) -> Cells:
    cells: Cells = {}
    sheet.reset_dimensions()
    for row in sheet.iter_rows():
        for cell in row:
            if cell.value is not None and not cell.font.strike and cell.column <= MAX_COLUMNS:
                cells.setdefault(cell.row, {})[cell.column] = _shown(cell.value, cell.number_format)
    last_row = max(cells, default=0)
    # openpyxl does not give the merged cells of a streamed sheet.
    for reference in _MERGED.findall(archive.read(sheet._worksheet_path)):
        left, top, right, bottom = (bound or 1 for bound in range_boundaries(reference.decode()))
        if text := cells.get(top, {}).get(left):
            covered = dict.fromkeys(range(left, min(right, MAX_COLUMNS) + 1), text)
            for number in range(top, min(bottom, last_row) + 1):
                if number in cells:
                    cells[number] |= covered
    return cells


def _tables(cells: Cells) -> Iterator[list[Row]]:
    """Another table starts where a blank row parts figures from a row of headers."""
    columns = sorted({column for row in cells.values() for column in row})
    rows = [Row(at, [row.get(column, "") for column in columns]) for at, row in cells.items()]
    start, has_figures = 0, False
    for index, row in enumerate(rows):
        if has_figures and row.place > rows[index - 1].place + 1 and _opens_table(rows, index):
            yield rows[start:index]
            start, has_figures = index, False
        has_figures = has_figures or any(map(is_figure, row.cells))
    yield rows[start:]


def _opens_table(rows: list[Row], index: int) -> bool:
    filled = (row for row in rows[index : index + 4] if len(set(row.cells) - {""}) > 1)
    first = next(filled, None)
    return first is not None and not any(re.match(r"\W*\d", c) for c in first.cells if is_figure(c))


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, list):
        return "".join(map(_run, value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return _number(Decimal(f"{value:.15g}"), number_format.partition(";")[0])


def _run(run: Any) -> str:
    if isinstance(run, str):
        return run
    if run.font.strike:
        return ""
    return superscript(run.text) if run.font.vertAlign == "superscript" else str(run.text)


def _number(number: Decimal, number_format: str) -> str:
    """With the currency, percent sign or unit of its format, and never rounded."""
    digits = _DIGITS.search(number_format)
    # Commas after the digits divide what is shown, so that its unit does not fit the value.
    if digits is None or digits[0].endswith(","):
        return f"{number:f}"
    before, after = (
        "".join("".join(literal) for literal in _LITERAL.findall(part))
        for part in (number_format[: digits.start()], number_format[digits.end() :])
    )
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        number = (number * 100).normalize()
    return f"{'-' if number < 0 else ''}{before.lstrip()}{abs(number):f}{after}".strip()
