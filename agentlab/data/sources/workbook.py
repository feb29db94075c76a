"""Excel and OpenDocument workbooks, read sheet by sheet."""

import re
import zipfile
from datetime import date, datetime, time
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from agentlab.data.questions import listed
from agentlab.data.sources.header import HEAD_ROWS, find_header, has_number
from agentlab.data.sources.layout import Surroundings, data_rows, filled_down
from agentlab.data.sources.limits import MAX_WORKBOOK_BYTES, check_unpacked, check_width
from agentlab.data.sources.notes import note
from agentlab.data.sources.sheets import Sheet, as_table, choose_sheets, grouped_by_columns
from agentlab.data.sources.table import RawTable
from agentlab.data.sources.unpacking import NotATable
from agentlab.data.sources.workspace import Workspace
from agentlab.errors import UserError
from agentlab.figures.text import fold

_MOST_EMPTY_CELLS = 5_000_000
"""The library holds the whole rectangle in memory, at 32 bytes a cell."""
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)([0-9]+)"[^>/]*><(?:\w+:)?[vif]')
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]+)([0-9]+)"')
_ALWAYS_SCANNED_BYTES = 2**18


def open_workbook(
    path: Path, name: str, wanted: str | None, workspace: Workspace
) -> list[RawTable]:
    try:
        is_open_document = _check_archive(path, name)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            # OpenDocument files do not give their merged cells.
            found = [
                _read_sheet(
                    book.get_sheet_by_name(title, load_merged_cells=not is_open_document), name
                )
                for title in _titles(book, name, wanted)
            ]
            count = len(book.sheet_names)
    except (CalamineError, zipfile.BadZipFile) as error:
        if "WordDocument".encode("utf-16-le") in path.read_bytes():
            raise NotATable(name, "a Word document") from error
        raise UserError(
            f"{name} cannot be read as a workbook: {error}.",
            hint="Save it again as xlsx, with no password.",
        ) from error
    sheets = [sheet for sheet in found if sheet]
    if not sheets:
        raise NotATable(name, "a workbook with no table of figures")
    if wanted is None:
        sales, beside = choose_sheets(sheets, name)
    else:
        sales, beside = grouped_by_columns(sheets), []
    tables = [as_table(group, name, workspace, optional=False) for group in sales]
    if count > 1:
        tables[0].notes.append(note("sheets", count=sum(map(len, sales)), among=count))
    return tables + [as_table(group, name, workspace, optional=True) for group in beside]


def _check_archive(path: Path, name: str) -> bool:
    """Refuses what would exhaust the memory. Says whether it is an OpenDocument file."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked(name, path.stat().st_size, unpacked, MAX_WORKBOOK_BYTES)
        is_open_document = "mimetype" in archive.namelist()
        if is_open_document and b"spreadsheet" not in archive.read("mimetype"):
            raise NotATable(name, "a text document or a presentation")
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                _check_extent(archive, member, name)
    return is_open_document


def _check_extent(archive: zipfile.ZipFile, member: str, name: str) -> None:
    size = archive.getinfo(member).file_size
    with archive.open(member) as file:
        declared = _DIMENSION.search(file.read(4096))
    if size > _ALWAYS_SCANNED_BYTES and declared and _area(*declared.groups()) < size:
        return
    last_column, last_row, cells = b"A", b"1", 0
    for cell in _FILLED_CELL.finditer(archive.read(member)):
        column, last_row = cell.groups()
        last_column = max(last_column, column, key=lambda letters: (len(letters), letters))
        cells += 1
    if _area(last_column, last_row) > _MOST_EMPTY_CELLS + 10 * cells:
        raise UserError(
            f"{name} has a sheet that reaches row {int(last_row):,} and column"
            f" {last_column.decode()}, and is nearly all empty: that is past the limit.",
            hint="Delete the stray cells far from the table (Ctrl+End goes there), and save it.",
        )


def _area(column: bytes, row: bytes) -> int:
    width = 0
    for letter in column:
        width = 26 * width + letter - ord("A") + 1
    return width * int(row)


def _titles(book: CalamineWorkbook, name: str, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    titles = {fold(sheet.name): sheet.name for sheet in sheets}
    asked = [fold(wanted)] if fold(wanted) in titles else list(map(fold, wanted.split(",")))
    if not set(asked) <= set(titles):
        raise UserError(
            f"{name} has no sheet {wanted!r}.",
            hint=f"Pass --sheet with one of {listed(titles.values())}.",
        )
    return [titles[title] for title in dict.fromkeys(asked)]


def _read_sheet(sheet: CalamineSheet, name: str) -> Sheet | None:
    """None for a sheet with no table, such as a cover page."""
    check_width(name, sheet.width)
    if sheet.start is None:
        return None
    top, left = sheet.start
    blank = [""] * sheet.width
    rows = [
        blank if row == blank else list(map(_text, row))
        for row in sheet.to_python(preserve_errors=True)
    ]
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        if first >= top and 0 <= column - left < sheet.width:
            merged = [row for row in rows[first - top : last - top + 1] if has_number(row)]
            # A merged amount counts once; a merged label holds for each row.
            for row in merged[1:]:
                if not has_number([label := merged[0][column - left]]):
                    row[column - left] = label

    where = f"{name}, sheet {sheet.name!r}"
    read = Sheet(sheet.name, height=sum(row is not blank for row in rows))
    if (header := find_header(rows[:HEAD_ROWS])) is None:
        read.fault = UserError(
            f"{where}, has no header row above its figures.",
            hint="Name its columns, or pass --sheet with another sheet.",
        )
        return read if sum(map(has_number, rows[:HEAD_ROWS])) > 5 else None
    read.headers, read.around = header.names, Surroundings(title=header.title)
    lines = enumerate(rows[header.index + 1 :], top + header.index + 2)
    try:
        body = list(data_rows(lines, header, where, read.around))
    except UserError as error:
        read.fault = error
        return read
    read.rows = filled_down(body, header, read.around)
    return read if (body and len(header.names) > 1) or any(map(has_number, body)) else None


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = f"{cell:.9f}".rstrip("0").rstrip(".")
        # A fourth decimal keeps 1.234 from being taken for a thousand.
        return text + "0" if text[-4:-3] == "." else text
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(getattr(cell, "value", cell))
