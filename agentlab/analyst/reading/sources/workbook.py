"""Excel and OpenDocument workbooks. Sheets with the same columns are one table."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from agentlab.analyst.reading.notes import Notes, listed
from agentlab.analyst.reading.parsing import vocabulary
from agentlab.analyst.reading.parsing.roles import SHEET, is_total
from agentlab.analyst.reading.parsing.words import fold
from agentlab.analyst.reading.sources.header import (
    HEAD_ROWS,
    Header,
    find_header,
    has_number,
    unique_names,
)
from agentlab.analyst.reading.sources.layout import data_rows, filled_down
from agentlab.analyst.reading.sources.limits import MAX_WORKBOOK_BYTES, check_unpacked, check_width
from agentlab.analyst.reading.sources.local import LocalTable
from agentlab.analyst.reading.sources.workspace import Workspace
from agentlab.errors import UserError

_NOT_SALES = (vocabulary.RESTATED, vocabulary.PLANNED, vocabulary.OTHER_FIGURE)


@dataclass(frozen=True)
class _Sheet:
    name: str
    header: Header
    rows: list[list[str]]

    def under(self, names: list[str]) -> Iterator[list[str]]:
        """Its rows, with the columns in another sheet's order."""
        own = [fold(name) for name in self.header.names]
        order = [own.index(fold(name)) for name in names]
        return ([row[position] for position in order] for row in self.rows)


def open_workbook(path: Path, name: str, wanted: str | None, workspace: Workspace) -> LocalTable:
    notes = Notes()
    try:
        members = _zipped_sizes(path)
        check_unpacked(name, path.stat().st_size, sum(members.values()), MAX_WORKBOOK_BYTES)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            merges = "mimetype" not in members  # OpenDocument files do not give theirs.
            found = [
                _read_sheet(book.get_sheet_by_name(title, load_merged_cells=merges), name, notes)
                for title in _titles(book, name, wanted)
            ]
            count = len(book.sheet_names)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{name} cannot be read as a workbook: {error}.",
            hint="Unzip it if it is an archive, or save it again as xlsx, with no password.",
        ) from error
    sheets = [sheet for sheet in found if sheet]
    _check_one_table(sheets, name)
    if count > 1:
        notes.add("sheets", count=len(sheets), among=count)

    names = sheets[0].header.names
    unnamed = all(sheet.name in vocabulary.DEFAULT_SHEET for sheet in sheets)
    labelled = len(sheets) > 1 and not unnamed
    table = LocalTable(
        name=name,
        workspace=workspace,
        headers=unique_names([*names, SHEET]) if labelled else names,
        rows=0,
        title=" ".join(text for sheet in sheets for text in (sheet.name, *sheet.header.title)),
        notes=notes,
    )
    table.fill(row + [sheet.name] * labelled for sheet in sheets for row in sheet.under(names))
    return table


def _zipped_sizes(path: Path) -> dict[str, int]:
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        return {member.filename: member.file_size for member in archive.infolist()}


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


def _read_sheet(sheet: CalamineSheet, name: str, notes: Notes) -> _Sheet | None:
    """None for a sheet with no table of figures, such as a cover page."""
    check_width(name, sheet.width)
    if sheet.start is None:
        return None
    top, left = sheet.start
    rows = [list(map(_text, row)) for row in sheet.to_python(preserve_errors=True)]
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        if first >= top and 0 <= column - left < sheet.width:
            merged = [row for row in rows[first - top : last - top + 1] if has_number(row)]
            # A merged amount counts once; a merged label holds for each row.
            for row in merged[1:]:
                if not has_number([label := merged[0][column - left]]):
                    row[column - left] = label
    if (header := find_header(rows[:HEAD_ROWS])) is None:
        if sum(map(has_number, rows[:HEAD_ROWS])) > 5:
            raise UserError(
                f"{name}, sheet {sheet.name!r}, has no header row above its figures.",
                hint="Name its columns, or pass --sheet with another sheet.",
            )
        return None
    lines = enumerate(rows[header.index + 1 :], top + header.index + 2)
    body = list(data_rows(lines, header, f"{name}, sheet {sheet.name!r}", notes))
    if not any(map(has_number, body)):
        return None
    return _Sheet(sheet.name, header, filled_down(body, header, notes))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = f"{cell:.9f}".rstrip("0").rstrip(".")
        # A fourth decimal keeps 1.234 from being taken for a thousand.
        return text + "0" if text[-4:-3] == "." else text
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    return str(getattr(cell, "value", cell))


def _check_one_table(sheets: list[_Sheet], name: str) -> None:
    if not sheets:
        raise UserError(f"{name} holds no table of figures.", hint="Check the export, or --sheet.")
    if len(sheets) == 1:
        return
    if len({frozenset(map(fold, sheet.header.names)) for sheet in sheets}) > 1:
        problem = "have different columns"
    elif any(is_total(s.name) or any(s.name in terms for terms in _NOT_SALES) for s in sheets):
        problem = "include a summary, a copy, a forecast or costs"
    elif any(a.rows == b.rows for a, b in combinations(sheets, 2)):
        problem = "repeat the same rows"
    else:
        return
    raise UserError(
        f"{name}: its sheets {problem}, so they cannot be added up.",
        hint=f"Pass --sheet with one of {listed(s.name for s in sheets)}, or several with commas.",
    )
