"""Which column, or which year and month, dates a sale."""

from agentlab.data.cells.date_columns import DateColumn
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.dates import month_number, year_in, year_number
from agentlab.data.parsing.roles import is_time
from agentlab.data.parsing.words import mentions, without
from agentlab.data.recipe import Choice, quoted
from agentlab.data.sources.notes import note
from agentlab.data.sources.table import SHEET, RawColumn, RawTable


def choose_date(table: RawTable) -> Choice | None:
    named = [c for c in table.columns if c.name not in v.UNRELATED_DATE]
    dated = [c for c in named if c.holds_dates or (is_time(c.name) and _reads_as_dates(c, table))]
    fine = [c for c in dated if DateColumn(c, table).grain("dmy") not in ("quarter", "year")]
    best = min(fine, key=lambda column: _rank(column, table), default=None)
    in_parts = _from_parts(table, named)
    if in_parts and (best is None or best.name in v.SIDE_DATE):
        return in_parts
    periods = [
        c for c in dated if not without(c.name, v.YEAR, v.DATE, v.OTHER_TIME, v.FISCAL, v.SALE_DATE)
    ]
    has_months = any(column.name in v.MONTH for column in named)
    if best is None and periods and not has_months:
        best = max(periods, key=lambda column: column.distinct)
    if best is None:
        for column in [c for c in named if v.DATE.spell(c.name) and c.name not in v.DAY][:1]:
            if column.filled and column.name != "Period":
                table.warnings.append(note("unread_dates", column=column.name))
        return None
    others = ", ".join(repr(column.name) for column in fine if column is not best)
    why = f"The likeliest date of the sale, before {others}." if others else "The only date."
    return Choice(value=quoted(best.name), why=why)


def _reads_as_dates(column: RawColumn, table: RawTable) -> bool:
    return DateColumn(column, table).readable_share > 0.5


def _rank(column: RawColumn, table: RawTable) -> tuple[bool, ...]:
    """The smallest wins: each is a reason against the column."""
    name = column.name
    has_end = any(header in v.UNTIL for header in table.headers)
    return (
        name not in v.CLOSE_DATE and 2 * column.filled < len(table.sample),
        name in v.SIDE_DATE or (name in v.START and not has_end),
        name in v.MONTH and name not in v.DATE,
        name not in v.CLOSE_DATE,
        name in v.CREATED or not (name in v.SALE_DATE or v.DATE.spell(name)),
        not mentions(name, v.SALE_DATE, v.DATE),
    )


def _from_parts(table: RawTable, columns: list[RawColumn]) -> Choice | None:
    def holds_years(column: RawColumn) -> bool:
        if column.name == SHEET:
            return column.share(year_in) > 0.9
        plain = not without(column.name, v.YEAR, v.FISCAL, v.SALE_DATE, v.IDENTIFIER, v.DATE)
        return column.name in v.YEAR and plain and column.share(year_number) > 0.9

    years = [column for column in columns if holds_years(column)]
    months = [
        column
        for column in columns
        if (column.name in v.MONTH or not column.holds_numbers) and column.share(month_number) > 0.9
    ]
    if not years or not months:
        return None
    days = [
        column
        for column in columns
        if column.name in v.DAY and column.name not in v.OTHER_TIME
        if column.share(lambda cell: cell.removesuffix(".0").isdigit() and len(cell) < 5) > 0.9
    ]
    year = min(years, key=lambda column: column.name in v.FISCAL)
    if year.name in v.FISCAL:
        table.warnings.append(note("fiscal_year", column=year.name))
    day = quoted(days[0].name) if days else "1"
    return Choice(
        value=f"make_date({quoted(year.name)}, {quoted(months[0].name)}, {day})",
        why="The year and the month are in separate columns.",
    )
