"""A query's table in the terminal."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from agentlab.data.query import Row
from agentlab.data.query.table import QueryTable
from agentlab.data.query.wording import describe, key_name, measure_name, phrase, value_text
from agentlab.figures.escaping import one_line
from agentlab.figures.formatting import format_money, format_number
from agentlab.render.console import notice, out, plain, print_json

_MOST_ROWS = 1_000
_WIDEST_LABEL = 60


def show_table(table: QueryTable, *, as_json: bool) -> None:
    if as_json:
        print_json(table.as_json())
    else:
        _print_rows(table)
    for warning in table.warnings:
        notice(warning)


def _print_rows(table: QueryTable) -> None:
    """Laid out here: a Rich table would cut a figure short in a narrow terminal."""
    query, rows = table.result.query, table.result.rows
    header = [key_name(key, "en") for key in query.by]
    for measure in query.measures:
        header.append(measure_name(measure, "en"))
        header.extend(["before", "change"] if query.against else [])
    lines = [header, *(list(_cells(table, row)) for row in rows[:_MOST_ROWS])]
    lines = [[one_line(cell) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    out.print(plain(describe(query, "en"), "dim"), end="\n\n")
    for line in lines:
        cells = [
            set_cell_size(cell, max(cell_len(cell), min(width, _WIDEST_LABEL)))
            if index < len(query.by)
            else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        out.print(plain("   ".join(cells), "bold" if line is lines[0] else ""), soft_wrap=True)
    if len(rows) > _MOST_ROWS:
        notice(f"The first {_MOST_ROWS:,} of {len(rows):,} rows. --json gives them all.")


def _cells(table: QueryTable, row: Row) -> Iterator[str]:
    for label in row.labels:
        yield phrase("blank", "en") if label is None else label
    for measure, unit in table.units.items():
        sides = [row.values, row.before] if table.result.query.against else [row.values]
        for value in (side.get(measure) for side in sides):
            if unit == "money" and value is not None:
                yield format_money(value, table.currency, "en", 2)
            else:
                yield value_text(value, unit, table.currency, "en")
        if len(sides) == 1:
            continue
        change = row.change(measure)
        if unit == "percent" and change is not None:
            yield phrase("points", "en", number=format_number(change, "en", 1, signed=True))
        else:
            growth = None if unit == "date" else row.growth(measure)
            yield value_text(growth, "percent", None, "en", signed=True)
