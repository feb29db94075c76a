"""Day first or month first: decided on every date of the column, then on the rest of the file."""

import re
from collections.abc import Collection

from agentlab.analyst.reading.options import DATE_ORDERS
from agentlab.analyst.reading.parsing.dates import When, month_number, parse_date
from agentlab.analyst.reading.planning.columns import Column
from agentlab.analyst.reading.planning.decimal_marks import is_french
from agentlab.analyst.reading.planning.timeline import Timeline, date_columns, month_column
from agentlab.errors import UserError
from agentlab.figures.formatting import format_day

_FLAGS = "Pass --date-order dmy or --date-order mdy."
Readings = dict[str, dict[str, When]]
"""For each order, the cells that it can read."""


def read_dates(
    cells: Collection[str], timeline: Timeline, columns: list[Column], asked: str | None
) -> tuple[str, dict[str, When]]:
    """The order, and each readable cell under it."""
    table = columns[0].table
    where = f"{table.name}: in column {timeline.name!r},"
    readings = _readings(cells)
    dmy, mdy = readings["dmy"], readings["mdy"]
    if asked:
        best = max(readings, key=lambda order: len(readings[order]))
        lost = sorted(readings[best].keys() - readings[asked].keys())
        if lost and readings[asked].keys() <= readings[best].keys():
            raise UserError(
                f"{where} {lost[0]!r} is no date in the order {asked}.",
                hint=f"Pass --date-order {best}, or remove the flag.",
            )
        return asked, readings[asked]
    if _starts_with_short_year(readings):
        order, reason = "ymd", "by_values"
    elif dmy == mdy:
        return "dmy", dmy
    elif (day_first := dmy.keys() - mdy.keys()) and (month_first := mdy.keys() - dmy.keys()):
        raise UserError(
            f"{where} {min(day_first)!r} has the day first and {min(month_first)!r} the month.",
            hint=f"Correct the dates. {_FLAGS[:-1]} to count the others as undated.",
        )
    elif len(dmy) != len(mdy):
        order, reason = "dmy" if len(dmy) > len(mdy) else "mdy", "by_values"
    elif found := _from_context(readings, timeline, columns):
        order, reason = found
    else:
        cell = min(cell for cell in dmy if dmy[cell] != mdy[cell])
        first, second = (format_day(str(r[cell].day), "en") for r in (dmy, mdy))
        raise UserError(f"{where} {cell!r} may be {first} or {second}.", hint=_FLAGS)
    table.notes.add(order, reason)
    return order, readings[order]


def _readings(cells: Collection[str]) -> Readings:
    readings: Readings = {order: {} for order in DATE_ORDERS}
    for cell in cells:
        plain = parse_date(cell, "ymd") if re.match("[0-9]{4}", cell) and "-" in cell else None
        for order, dates in readings.items():
            if when := plain or parse_date(cell, order):
                dates[cell] = when
    return readings


def _starts_with_short_year(readings: Readings) -> bool:
    """25-01-07 to 25-03-28 span three months, and not twenty-one years."""
    years = {order: {int(w.month[:4]) for w in dates.values()} for order, dates in readings.items()}
    spans = {order: max(seen) - min(seen) if seen else 0 for order, seen in years.items()}
    usual = max(("dmy", "mdy"), key=lambda order: len(readings[order]))
    complete = len(readings["ymd"]) >= len(readings[usual])
    return complete and spans["ymd"] <= 5 and spans[usual] > 2 * spans["ymd"] + 6


def _from_context(
    readings: Readings, timeline: Timeline, columns: list[Column]
) -> tuple[str, str] | None:
    table, orders = columns[0].table, ("dmy", "mdy")
    others = [column for column in date_columns(columns) if column not in timeline.columns]
    monthly = [c for c in others if not any(w.day for w in _readings(c.values)["dmy"].values())]
    if month := month_column(columns) or next(iter(monthly), None):
        pairs = table.fetch(f"SELECT DISTINCT {timeline.sql}, {month.text} FROM {table.sample}")
        fitting = [order for order in orders if _agrees(pairs, readings[order])]
        if len(fitting) == 1:
            return fitting[0], "by_month_column"
    for other in others:
        dmy, mdy = (len(_readings(other.values)[order]) for order in orders)
        if dmy != mdy:
            return "dmy" if dmy > mdy else "mdy", "by_other_dates"
    for order in orders:
        dates = readings[order].values()
        firsts = all(when.day is None or when.day.endswith("-01") for when in dates)
        if firsts and len({when.month[:4] for when in dates}) > 1:
            return order, "by_firsts"
    commas = any(c.holds_numbers and c.notation.proven_marks == "," for c in columns)
    dotted = all(re.match(r"\s*\d+\.\d+\.", cell) for cell in readings["dmy"])
    if is_french(table) or commas or dotted:
        return "dmy", "by_country"
    return None


def _agrees(pairs: list[tuple[str | None, str | None]], dates: dict[str, When]) -> bool:
    verdicts = []
    for cell, month in pairs:
        if cell in dates and month:
            dated = parse_date(month, "dmy")
            number = int(dated.month[5:]) if dated else month_number(month)
            verdicts.append(number in (None, int(dates[cell].month[5:])))
    return all(verdicts)
