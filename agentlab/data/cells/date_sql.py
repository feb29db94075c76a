"""The SQL that reads a column's dates.

Python parses each distinct day once, and SQL looks it up. A large table in a common format is
spared the pass that lists its days.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from itertools import product

from agentlab.data.cells.date_columns import DateColumn
from agentlab.data.parsing.dates import CLOCK, YEARS, month_number, year_in, year_number
from agentlab.data.parsing.numbers import shape_of
from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.table import RawTable

_DAY_FORMATS = {
    "dmy": ("%d/%m/%y", "%d/%m/%Y", "%d.%m.%y", "%d.%m.%Y", "%d-%m-%y", "%d-%m-%Y"),
    "mdy": ("%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y"),
    "ymd": (),
}
_PLAIN_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m", "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y")
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "T%H:%M:%S", "%H%M%S")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}($|[ T][0-9]{2}:[0-9]{2}($|:[0-9]{2}))")
_UNIX_TIME = re.compile("1[0-9]{9}([0-9]{3})?")


def date_sql(dates: DateColumn, order: str, *, with_time_column: bool) -> str:
    """A TIMESTAMP, as written: a time zone is ignored."""
    table, cell = dates.table, quoted(dates.column.name)
    times = dates.time_column if with_time_column or dates.time_column is dates.column else None
    clock = f" + {_clock_sql(quoted(times.name))}" if times else ""
    if dates.column.share(_UNIX_TIME.fullmatch) > 0.5:
        return f"make_timestamp(TRY_CAST(left({cell}, 10) AS BIGINT) * 1000000)"
    if not table.complete and (direct := _direct_sql(dates, order)):
        has_digits = f"regexp_matches({cell}, '[1-9]')"
        surprise = f"{direct} IS NULL AND {has_digits}"
        if not table.is_proven(surprise):
            tripwire = table.tripwire(surprise, f"translate({cell}, '12345678', '99999999')")
            value = f"coalesce({direct}, CASE WHEN {has_digits} THEN {tripwire} END)"
            return value if times is dates.column else value + clock
    days = {day: when.start for day, when in dates.read(order, dates.all_days()).items()}
    return _lookup_sql(table, dates.day_sql, days) + clock


def date_of_parts_sql(table: RawTable, year: str, month: str, day: str | None) -> str:
    texts = [f"coalesce({quoted(header)}, '')" for header in (year, month, day) if header]
    key = f"concat_ws(chr(31), {', '.join(texts)})"
    days = {}
    for joined in table.distinct(key):
        year_text, month_text, *day_text = joined.split("\x1f")
        with suppress(ValueError):
            days[joined] = date(
                year_number(year_text) or int(year_in(year_text) or 0),
                month_number(month_text) or 0,
                int(float(day_text[0])) if day_text else 1,
            )
    return _lookup_sql(table, key, days)


def strptime_formats(dates: DateColumn, order: str) -> list[str]:
    """Those that read every shape of cell in the sample as the parser does, or none."""
    shapes = {shape_of(cell): cell for cell in dates.column.counts}
    found: list[str] = []
    for cell in shapes.values():
        if (when := dates.parse(cell, order)) is None:
            continue
        usual = map("".join, product(_DAY_FORMATS[order] + _PLAIN_FORMATS, _TIME_FORMATS))
        fitting = (form for form in (*found, *usual) if _day_by(cell, form) == when.start)
        if (form := next(fitting, None)) is None:
            return []
        if form not in found:
            found.append(form)
    return sorted(found, key=lambda form: "%y" not in form)  # DuckDB's %Y takes "25" for a year.


def _day_by(cell: str, form: str) -> date | None:
    try:
        return datetime.strptime(cell, form).date()
    except ValueError:
        return None


def _direct_sql(dates: DateColumn, order: str) -> str | None:
    cell, first, last = quoted(dates.column.name), f"'{YEARS[0]}'", f"'{YEARS[-1]}'"
    if dates.column.share(_ISO.match) > 0.99:
        with_zone = max(map(len, dates.column.counts)) > len("2025-01-31 23:59:59")
        text = f"left({cell}, 19)" if with_zone else cell
        return f"CASE WHEN {cell} BETWEEN {first} AND {last} THEN TRY_CAST({text} AS TIMESTAMP) END"
    if formats := strptime_formats(dates, order):
        value = f"try_strptime({cell}, [{', '.join(map(literal, formats))}])"
        return f"CASE WHEN year({value}) BETWEEN {first} AND {last} THEN {value} END"
    return None


def _lookup_sql(table: RawTable, key: str, days: Mapping[str, date]) -> str:
    """An enum is DuckDB's hash table for one row at a time. A join would shuffle the rows."""
    if not days or not table.workspace:
        return "NULL::TIMESTAMP"
    name = table.workspace.new_name("days")
    engine = table.workspace.engine
    engine.execute(f"CREATE TYPE {name} AS ENUM ({', '.join(map(literal, days))})")
    listing = ",".join(day.isoformat() for day in days.values())
    engine.execute(f"SET VARIABLE {name} = string_split('{listing}', ',')::TIMESTAMP[]")
    return f"getvariable('{name}')[enum_code(TRY_CAST({key} AS {name}))::BIGINT + 1]"


def _clock_sql(cell: str) -> str:
    hour, minute = (
        f"TRY_CAST(regexp_extract({cell}, {literal(CLOCK)}, {group}) AS INT)" for group in (1, 2)
    )
    half_day = rf"lower(regexp_extract({cell}, '(?i)[0-9].?([ap])\.? ?m\b', 1))"
    hour = (
        f"CASE {half_day} WHEN 'a' THEN {hour} % 12 WHEN 'p' THEN {hour} % 12 + 12 ELSE {hour} END"
    )
    return f"to_minutes(coalesce(60 * ({hour} % 24) + {minute} % 60, 0))"
