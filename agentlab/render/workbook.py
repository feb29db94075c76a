"""A report's tables as a workbook, in which figures are numbers and labels are only text."""

import re
from collections.abc import Sequence
from io import BytesIO

from xlsxwriter import Workbook

from agentlab.analyst.report.parts import Format, Quantity, Table

_NUMBER_FORMATS: dict[Format, str] = {
    "money": "#,##0.00",
    "price": "#,##0.00",
    "cents": "#,##0.00",
    "gap": "+#,##0.00;-#,##0.00;0.00",
    "number": "#,##0",
    "percent": "0.0%",
    "growth": "+0.0%;-0.0%;0.0%",
    "points": "+0.0%;-0.0%;0.0%",
}
_LONGEST_SHEET_NAME = 31
_WIDEST_COLUMN = 70


def workbook_of(tables: Sequence[Table]) -> bytes:
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        header = workbook.add_format({"bold": True, "bg_color": "#e8eef6", "bottom": 1})
        label = {bold: workbook.add_format({"bold": bold}) for bold in (False, True)}
        number = {
            (name, bold): workbook.add_format({"num_format": pattern, "bold": bold})
            for name, pattern in _NUMBER_FORMATS.items()
            for bold in (False, True)
        }
        for table, name in zip(tables, _sheet_names(tables), strict=True):
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            # `write_string`, because `write` would take a label that starts with = for a formula.
            for column, text in enumerate(table.headers):
                sheet.write_string(0, column, text, header)
                sheet.set_column(column, column, _width(table, column))
            for line, row in enumerate(table.all_rows, start=1):
                is_total = line > len(table.rows)
                for column, cell in enumerate(row):
                    if isinstance(cell, Quantity):
                        sheet.write_number(line, column, cell.value, number[cell.format, is_total])
                    elif cell is not None:
                        sheet.write_string(line, column, cell, label[is_total])
    return file.getvalue()


def _sheet_names(tables: Sequence[Table]) -> list[str]:
    """Excel wants them short, distinct whatever their case, and without some characters."""
    names: dict[str, str] = {}
    for number, table in enumerate(tables, start=1):
        name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", table.name or table.title)
        name = name[:_LONGEST_SHEET_NAME].strip("' ")
        if not name or name.lower() in ("history", *names):
            name = f"{name[: _LONGEST_SHEET_NAME - 5]} ({number})"
        names[name.lower()] = name
    return list(names.values())


def _width(table: Table, column: int) -> int:
    texts = [cell for row in table.all_rows if isinstance(cell := row[column], str)]
    return min(max(14, *map(len, [table.headers[column], *texts])) + 2, _WIDEST_COLUMN)
