"""Where the date of a sale is: in one column, in several, in the headers, or nowhere."""

import re
from dataclasses import dataclass

from agentlab.analyst.reading.notes import listed
from agentlab.analyst.reading.parsing import vocabulary as v
from agentlab.analyst.reading.parsing.dates import (
    FIRST_SHORT_YEAR,
    month_number,
    possible_date,
    year_in,
)
from agentlab.analyst.reading.parsing.numbers import spelling_of
from agentlab.analyst.reading.parsing.roles import SHEET, Role
from agentlab.analyst.reading.parsing.words import words
from agentlab.analyst.reading.planning.columns import Column, named_column
from agentlab.analyst.reading.planning.wide import Wide
from agentlab.analyst.reading.sources.workspace import literal
from agentlab.errors import UserError

_MONEY = (Role.REVENUE, Role.AMOUNT, Role.PRICE, Role.QUANTITY, Role.COST, Role.OTHER)
_PUNCTUATION = re.compile(r"[^\w .]")
_SHORT_MONTHS = {
    re.compile(r"(0?[1-9]|1[0-2])/(1[3-9]|[2-6][0-9])"): "replace({}, '/', '/20')",
    re.compile(r"(1[3-9]|[2-6][0-9])-[^\W\d]{3,9}\.?"): "'20' || trim({})",
}
"""The SQL that gives 01/25 and 25-Jan their century."""
PERIOD = "periods.period_label"
"""The SQL of an unpivoted row's period."""


@dataclass(frozen=True)
class Timeline:
    name: str
    sql: str
    """Gives a text for `parse_date`."""
    columns: tuple[Column, ...]


def find_timeline(columns: list[Column], asked: str | None, wide: Wide | None) -> Timeline | None:
    if wide:
        return _from_headers(columns, wide)
    dates = date_columns(columns)
    if asked:
        column = named_column(columns, asked, "--date-column")
        if column.share(possible_date) >= 0.3:
            return _from_column(column)
        if (parts := _from_digits([column]) or _from_parts(columns)) and column in parts.columns:
            return parts
        raise UserError(
            f"{column.table.name}: column {column.name!r} holds no dates.",
            hint=f"Pass --date-column with one of {listed(c.name for c in dates)}."
            if dates
            else "Remove --date-column, or write its dates as 2025-01-31.",
        )
    if dates and _rank(dates[0]) < 3:
        return _from_column(dates[0])
    return _from_parts(columns) or (_from_column(dates[0]) if dates else _from_digits(columns))


def date_columns(columns: list[Column]) -> list[Column]:
    """Likeliest first. Digits alone, such as 20250131 or 45688, need a header that says "date"."""
    named = [c for c in columns if c.name in v.DATE or c.name in v.MONTH or c.name in v.OTHER_TIME]
    dates = [
        c
        for c in columns
        if c.name not in v.UNRELATED_DATE
        and (c in named or (c.role is not Role.IDENTIFIER and not c.holds_numbers))
        and not (c.holds_numbers and (c.role in _MONEY or c.name in v.WEEK))
        and c.holds_dates
    ]
    fullest = max((column.filled for column in dates), default=0)
    return sorted(dates, key=lambda column: (2 * column.filled < fullest, _rank(column)))


def month_column(columns: list[Column]) -> Column | None:
    def holds_months(column: Column) -> bool:
        if column.name in v.MONTH:
            return column.share(month_number) >= 0.6
        return column.share(lambda cell: not spelling_of(cell) and month_number(cell)) >= 0.9

    return next((c for c in columns if c.name not in v.UNRELATED_DATE and holds_months(c)), None)


def period_labels(wide: Wide) -> str:
    """The SQL of periods that are no dates: a year, a quarter, or a month as its header has it."""
    months = {p: _PUNCTUATION.sub("", c.name) for p, c in wide.periods.items() if month_number(p)}
    return _respelt(PERIOD, months) if months else PERIOD


def _respelt(sql: str, spellings: dict[str, str]) -> str:
    cases = (f"WHEN {literal(old)} THEN {literal(new)}" for old, new in spellings.items())
    return f"CASE {sql} {' '.join(cases)} ELSE {sql} END"


def _rank(column: Column) -> int:
    if column.name in v.SIDE_DATE:
        return 3
    if column.share(lambda cell: (when := possible_date(cell)) and when.day) < 0.5:
        return 2
    return 0 if column.name in v.SALE_DATE or words(column.name) == ("date",) else 1


def _from_column(column: Column) -> Timeline:
    """The time of day is cut off in SQL, or each second would be a group."""
    sql = cell = column.text
    timed = [value for value in column.values[:50] if ":" in value]
    if timed and all(possible_date(t[: t.index(":") - 2]) == possible_date(t) for t in timed):
        colon = column.table.position(cell, ":")
        sql = f"CASE WHEN {colon} > 8 THEN substr({cell}, 1, {colon} - 3) ELSE {cell} END"
    return Timeline(column.name, sql, (column,))


def _from_digits(columns: list[Column]) -> Timeline | None:
    """310125 is a date, and 01/25 a month, only under a header that says so."""
    for column in (c for c in columns if c.name not in v.UNRELATED_DATE):
        for spelling, sql in _SHORT_MONTHS.items():
            if column.name in v.MONTH and column.share(spelling.fullmatch) > 0.9:
                return Timeline(column.name, sql.format(column.text), (column,))
        if column.name in v.DATE and column.share(re.compile("[0-9]{5,6}").fullmatch) > 0.9:
            padded = f"'0' || {column.text}"  # A spreadsheet may have dropped the first zero.
            pairs = (f"substr({padded}, length({padded}) - {back}, 2)" for back in (5, 3, 1))
            return Timeline(column.name, " || '-' || ".join(pairs), (column,))
    return None


def _from_parts(columns: list[Column]) -> Timeline | None:
    if not (month := month_column(columns)):
        return None
    days = [c for c in columns if c.name in v.DAY and c.name not in v.WEEK]
    day = [c for c in days if c.share(lambda cell: re.fullmatch(r"[0-3]?[0-9]", cell)) > 0.9][:1]
    rest = " || '-' || ".join(column.text for column in (month, *day))
    return _with_year(columns, rest, (month, *day))


def _from_headers(columns: list[Column], wide: Wide) -> Timeline | None:
    if all(map(possible_date, wide.periods)):
        return Timeline(wide.name, PERIOD, ())
    months = [month_number(label) or 0 for label in wide.periods]
    # April to March spans two years, and the file names only one.
    if all(months) and months == sorted(months):
        return _with_year(columns, PERIOD, (), wide.name)
    return None


def _with_year(
    columns: list[Column], sql: str, parts: tuple[Column, ...], *names: str
) -> Timeline | None:
    """The year comes from a column or, when there is none, from the title."""
    table = columns[0].table
    if years := [(c, found) for c in columns if c not in parts and (found := _year_sql(c))]:
        column, year = years[0]
        parts = (column, *parts)
        if column.name in v.FISCAL:
            table.notes.add("fiscal_year", column=column.name)
    elif titled := year_in(table.title):
        year = literal(titled)
        table.notes.add("year_from_title", year=titled)
    else:
        return None
    name = " + ".join([*(column.name for column in parts), *names])
    return Timeline(name, f"{year} || '-' || {sql}", parts)


def _year_sql(column: Column) -> str | None:
    """In four digits. None if the column holds no years."""
    name, cell = column.name, column.text
    if name == SHEET and column.share(year_in) > 0.6:
        return _respelt(cell, {sheet: year_in(sheet) or "" for sheet in column.values})
    if name not in v.YEAR or name in v.UNRELATED_DATE:
        return None
    if column.share(re.compile(r"(FY ?)?(19|20)\d\d(\.0)?").fullmatch) > 0.6:
        return cell
    # "Years as a customer" has two digits too.
    bare = not v.YEAR.removed_from(v.FISCAL.removed_from(name))
    if bare and column.share(re.compile(r"(FY)?\d\d").fullmatch) > 0.95:
        short = f"trim(replace({cell}, 'FY', ''))"
        return f"CASE WHEN {short} < '{FIRST_SHORT_YEAR}' THEN '20' ELSE '19' END || {short}"
    return None
