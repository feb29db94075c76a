"""Whether 03/04/2025 is in April or in March. The whole table decides, or the user does."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from agentlab.data.cells.date_columns import DateColumn
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.dates import When, month_number, possible_date
from agentlab.data.parsing.words import are_foreign
from agentlab.data.questions import Answer, Doubt
from agentlab.errors import UserError

_ORDERS = ("dmy", "mdy")
_DAYS_OF_A_RUN = 4
_TYPOS = 0.01
"""The share of days that may fit only the other order. They are left undated."""


@dataclass(frozen=True)
class _Readings:
    dates: DateColumn
    by_order: dict[str, dict[str, When]]

    def starts(self, order: str) -> set[date]:
        return {when.start for when in self.by_order[order].values()}

    def only(self, order: str) -> list[str]:
        """The cells that the opposite order cannot read."""
        opposite = self.by_order["mdy" if order == "dmy" else "dmy"]
        return [day for day in self.by_order[order] if day not in opposite]

    def the_one(self, fits: Callable[[str], bool]) -> str | None:
        fitting = list(filter(fits, _ORDERS))
        return fitting[0] if len(fitting) == 1 else None


def settle_order(dates: DateColumn, given: str | None) -> str | None:
    """None when every cell reads alike in any order."""
    readings = _read(dates, dates.days)
    if readings.by_order["dmy"] == readings.by_order["mdy"] == readings.by_order["ymd"]:
        return given
    if given:
        _check_given(readings, given)
        return given
    if order := _by_values(readings):
        return order
    if not dates.table.complete:
        readings = _read(dates, dates.all_days())
    if order := _by_values(readings):
        return order
    if readings.by_order["dmy"] == readings.by_order["mdy"]:
        return None
    for evidence in (_by_month_column, _by_other_dates, _by_rhythm, _by_country):
        if order := evidence(readings):
            return order
    day_first, month_first = (readings.by_order[order] for order in _ORDERS)
    cell = next(day for day in day_first if day_first[day] != month_first[day])
    one, other = (f"{r[cell].start.day} {r[cell].start:%B}" for r in (day_first, month_first))
    written = cell.split()[0].rstrip(",")
    raise Doubt(
        f"{dates.table.name}: {written!r} in column {dates.column.name!r} may be {one} or {other}.",
        [Answer(one, date_order="dmy"), Answer(other, date_order="mdy")],
    )


def _read(dates: DateColumn, days: list[str]) -> _Readings:
    return _Readings(dates, {order: dates.read(order, days) for order in (*_ORDERS, "ymd")})


def _check_given(readings: _Readings, given: str) -> None:
    readable = {day for read in readings.by_order.values() for day in read}
    unread = sorted(readable - set(readings.by_order[given]))
    if len(unread) > _TYPOS * len(readable):
        raise UserError(
            f"{readings.dates.table.name}: {unread[0]!r} in column"
            f" {readings.dates.column.name!r} is no date in the order {given}.",
            hint="Change --date-order, or the recipe's `date_order`.",
        )


def _by_values(readings: _Readings) -> str | None:
    """A day above 12 tells, and so does a two-digit year that would otherwise jump about."""
    counts = {order: len(read) for order, read in readings.by_order.items()}
    years = {order: len({day.year for day in readings.starts(order)}) for order in counts}
    rival = max(_ORDERS, key=counts.__getitem__)
    if counts["ymd"] > counts[rival] or (
        counts["ymd"] == counts[rival] and 2 * years["ymd"] < years[rival]
    ):
        return "ymd"
    day_first, month_first = map(readings.only, _ORDERS)
    if min(len(day_first), len(month_first)) > _TYPOS * counts[rival]:
        raise UserError(
            f"{readings.dates.table.name}: column {readings.dates.column.name!r} has"
            f" {day_first[0]!r}, day first, and {month_first[0]!r}, month first.",
            hint="Write all its dates in the same order.",
        )
    return rival if day_first or month_first else None


def _by_month_column(readings: _Readings) -> str | None:
    dates = readings.dates
    for other in dates.table.columns:
        if other.name not in v.MONTH or other is dates.column:
            continue
        pairs = set(zip(dates.column.cells, other.cells, strict=True))
        stated = [(cell, _month_in(month)) for cell, month in pairs if cell and month]

        def agrees(order: str, stated: list[tuple[str, int | None]] = stated) -> bool:
            read = ((dates.parse(cell, order), month) for cell, month in stated)
            return all(when.start.month == month for when, month in read if when)

        if order := readings.the_one(agrees):
            return order
    return None


def _month_in(cell: str) -> int | None:
    when = possible_date(cell)
    return when.start.month if when else month_number(cell)


def _by_other_dates(readings: _Readings) -> str | None:
    table = readings.dates.table
    others = (DateColumn(column, table) for column in table.columns if column.holds_dates)
    read = [_read(other, other.days) for other in others]
    return readings.the_one(lambda order: any(other.only(order) for other in read))


def _by_rhythm(readings: _Readings) -> str | None:
    """The firsts of months over a year or more, or a run of days within one month."""

    def on_firsts(order: str) -> bool:
        starts = readings.starts(order)
        long = len({day.year for day in starts}) > 1 or len(starts) == 12
        return long and all(day.day == 1 for day in starts)

    def in_a_run(order: str) -> bool:
        starts = readings.starts(order)
        dense = (max(starts) - min(starts)).days < 2 * len(starts)
        # In January, the other order gives the firsts of months, which are as likely.
        return len(starts) >= _DAYS_OF_A_RUN and dense and max(starts).month > 1

    return readings.the_one(on_firsts) or readings.the_one(in_a_run)


def _by_country(readings: _Readings) -> str | None:
    """Only English-speaking countries put the month first, and not those of the pound or rupee."""
    table = readings.dates.table
    notations = [column.notation for column in table.columns if column.holds_numbers]
    european = (
        are_foreign(table.headers)
        or any(n.proven_marks == "," or n.units & {"£", "₹"} for n in notations)
        or all(day.count(".") >= 2 for day in readings.by_order["dmy"])
    )
    return "dmy" if european else None
