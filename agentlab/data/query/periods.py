"""Periods, units of time, and the labels that name them."""

from __future__ import annotations

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum
from typing import Literal

from agentlab.data.query.errors import QueryError

Comparison = Literal["previous", "year_before"]

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Fifty-two weeks, so that a week a year earlier also starts on a Monday.
_WEEKS_BACK = timedelta(weeks=52)
_LABEL = re.compile(
    r"(?P<year>\d{4})(?:-?[QT](?P<quarter>[1-4])|-?W(?P<week>\d\d?)"
    r"|-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?)?",
    re.IGNORECASE,
)


class TimeUnit(Enum):
    """From the finest to the coarsest. Not a `str`, since a column may have the same name."""

    HOUR = "hour"
    WEEKDAY = "weekday"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    @property
    def is_calendar(self) -> bool:
        """Whether each label is one period. Mondays and ten o'clock come round again."""
        return self not in (TimeUnit.HOUR, TimeUnit.WEEKDAY)

    def is_finer_than(self, other: TimeUnit) -> bool:
        units = list(TimeUnit)
        return units.index(self) < units.index(other)

    def label_of(self, day: date) -> str:
        """The label of the day, week, month, quarter or year that holds this day."""
        match self:
            case TimeUnit.YEAR:
                return f"{day.year:04}"
            case TimeUnit.QUARTER:
                return f"{day.year:04}-Q{(day.month + 2) // 3}"
            case TimeUnit.MONTH:
                return day.isoformat()[:7]
            case TimeUnit.WEEK:
                year, week, _ = day.isocalendar()
                return f"{year:04}-W{week:02}"
        return day.isoformat()

    def period_of(self, day: date) -> Period:
        return Period.parse(self.label_of(day))


@dataclass(frozen=True, order=True)
class Period:
    """Both ends are included. `date.min` or `date.max` leaves an end open."""

    first: date = date.min
    last: date = date.max

    @classmethod
    def parse(cls, label: str) -> Period:
        """`2025`, `2025-Q1`, `2025-03`, `2025-W03` or `2025-03-31`."""
        if match := _LABEL.fullmatch(label.strip()):
            with suppress(ValueError, OverflowError):
                return cls._of(**{name: int(n) for name, n in match.groupdict().items() if n})
        raise QueryError(
            f"{label!r} is not a period.",
            hint="Write it as 2025, 2025-Q1, 2025-03 or 2025-03-31.",
        )

    @classmethod
    def between(cls, start: str | None, end: str | None) -> Period | None:
        """From the start of one label to the end of another; None if neither is given."""
        if not start and not end:
            return None
        first = cls.parse(start).first if start else date.min
        last = cls.parse(end).last if end else date.max
        if first > last:
            raise QueryError(f"{start} comes after {end}.", hint="Put the earlier date first.")
        return cls(first, last)

    @classmethod
    def _of(
        cls,
        year: int,
        quarter: int | None = None,
        week: int | None = None,
        month: int | None = None,
        day: int | None = None,
    ) -> Period:
        if week is not None:
            monday = date.fromisocalendar(year, week, 1)
            return cls(monday, monday + timedelta(days=6))
        if quarter is not None:
            return cls(date(year, 3 * quarter - 2, 1), _month_end(date(year, 3 * quarter, 1)))
        if month is None:
            return cls(date(year, 1, 1), date(year, 12, 31))
        if day is None:
            return cls(date(year, month, 1), _month_end(date(year, month, 1)))
        return cls(date(year, month, day), date(year, month, day))

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def months(self) -> int | None:
        """How many months it spans, if it is made of whole ones."""
        if self.first.day != 1 or self.last != _month_end(self.last):
            return None
        return 12 * (self.last.year - self.first.year) + self.last.month - self.first.month + 1

    @property
    def unit(self) -> TimeUnit | None:
        """The unit of which it is exactly one, if any."""
        if self.first == date.min or self.last == date.max:
            return None
        units = (unit for unit in TimeUnit if unit.is_calendar)
        return next((unit for unit in units if unit.period_of(self.first) == self), None)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def overlap(self, other: Period) -> Period | None:
        first, last = max(self.first, other.first), min(self.last, other.last)
        return Period(first, last) if first <= last else None

    def to_month_edges(self, within_days: float) -> Period:
        """Stretched to the edges of its first and last months, where they are that near."""
        start, end = self.first.replace(day=1), _month_end(self.last)
        return Period(
            start if (self.first - start).days <= within_days else self.first,
            end if (end - self.last).days <= within_days else self.last,
        )

    def shifted(self, step: int | timedelta) -> Period:
        """Moved by a number of months, or by days. The end of a month stays the end of one."""
        if isinstance(step, timedelta):
            return Period(self.first + step, self.last + step)
        last = _add_months(self.last, step)
        ends_a_month = self.last == _month_end(self.last)
        return Period(_add_months(self.first, step), _month_end(last) if ends_a_month else last)

    def year_before(self) -> Period:
        return self.shifted(self.step_back("year_before"))

    def previous(self) -> Period:
        """The period of the same length that ends just before this one."""
        return self.shifted(self.step_back("previous"))

    def step_back(self, comparison: Comparison) -> int | timedelta:
        """The shift, in months or in days, to the `previous` period or to the `year_before`."""
        if comparison == "year_before":
            return -_WEEKS_BACK if self.unit is TimeUnit.WEEK else -12
        return -self.months if self.months else timedelta(days=-self.days)


def _month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _add_months(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
