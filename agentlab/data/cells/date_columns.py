"""A column read as dates, which tells what one cell cannot: `310125`, `03/25`, a bare year."""

import re
from calendar import monthrange
from collections.abc import Iterable
from functools import cached_property

from agentlab.data.dataset import Grain
from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.dates import CLOCK, When, parse_date, parse_period
from agentlab.data.parsing.roles import is_time
from agentlab.data.recipe import literal, quoted
from agentlab.data.sources.table import RawColumn, RawTable

_CLOCK = re.compile(CLOCK)
_MIDNIGHT = "0:00"


class DateColumn:
    def __init__(self, column: RawColumn, table: RawTable) -> None:
        self.column = column
        self.table = table

    @property
    def day_sql(self) -> str:
        """The cell without its time of day: a column has few of these, however long it is."""
        return f"regexp_replace({quoted(self.column.name)}, {literal(CLOCK)}, '{_MIDNIGHT}')"

    @cached_property
    def days(self) -> list[str]:
        """The sample's values of `day_sql`."""
        return list({_CLOCK.sub(_MIDNIGHT, cell, count=1): None for cell in self.column.counts})

    def all_days(self) -> list[str]:
        if self.table.complete or not self.table.workspace:
            return self.days
        return self.table.distinct(self.day_sql)

    def parse(self, text: str, order: str) -> When | None:
        text = text.strip()
        if self._is_six_digits and text.isdigit():
            text = re.sub("(..)(..)(..)", r"\1/\2/\3", text.zfill(6))
        elif self.column.name in v.MONTH:
            text = re.sub(r"^([0-9]{1,2})[/-]([0-9]{2})$", r"\1/20\2", text)
            text = re.sub(r"^([0-9]{2})-([^\W\d]+)$", r"\2-\1", text)
        when = parse_date(text, order)
        return when or (parse_period(text) if is_time(self.column.name) else None)

    def read(self, order: str, days: Iterable[str] | None = None) -> dict[str, When]:
        pairs = ((day, self.parse(day, order)) for day in (self.days if days is None else days))
        return {day: when for day, when in pairs if when}

    @cached_property
    def readable_share(self) -> float:
        return self.column.share(
            lambda cell: any(self.parse(cell, order) for order in ("dmy", "mdy", "ymd"))
        )

    @cached_property
    def time_column(self) -> RawColumn | None:
        """Where the time of day is: in these cells, or in the one column of times."""
        if self.column.share(_CLOCK.search) > 0.5:
            return self.column
        is_clock = re.compile(rf"(?i){CLOCK}( ?[ap]m)?").fullmatch
        named = (other for other in self.table.columns if v.OTHER_TIME.spell(other.name))
        times = [other for other in named if other.share(is_clock) > 0.9]
        return times[0] if len(times) == 1 else None

    def grain(self, order: str) -> Grain:
        dates = set(self.read(order).values())
        for coarse in ("year", "quarter", "month"):
            if dates and all(when.grain == coarse for when in dates):
                return coarse
        times = self.time_column.counts if self.time_column else ()
        if len({found[1] for cell in times if (found := _CLOCK.search(cell))}) > 1:
            return "hour"
        starts = {when.start for when in dates}
        firsts = all(day.day == 1 for day in starts)
        lasts = all(day.day == monthrange(day.year, day.month)[1] for day in starts)
        return "month" if len(starts) > 1 and (firsts or lasts) else "day"

    @cached_property
    def _is_six_digits(self) -> bool:
        """`310125`, as opposed to `202501`."""
        digits = [cell for cell in self.column.counts if len(cell) == 6 and cell.isdigit()]
        months = all(parse_date(cell, "dmy") for cell in digits)
        return self.column.name in v.DATE and 2 * len(digits) > self.column.distinct and not months
