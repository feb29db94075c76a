"""Which months a file covers in full, and which of them can be compared."""

import re
from calendar import monthrange
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby, pairwise

from agentlab.analyst.reading.parsing.dates import month_number
from agentlab.analyst.sales import MONTH

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


@dataclass(frozen=True)
class Period:
    """Consecutive months of one year."""

    year: int
    first: int = 1
    last: int = 12

    @property
    def months(self) -> list[str]:
        return [month_label(self.year, number) for number in range(self.first, self.last + 1)]

    @property
    def year_before(self) -> "Period":
        return Period(self.year - 1, self.first, self.last)

    @property
    def where(self) -> dict[str, set[str]]:
        return {MONTH: set(self.months)}


@dataclass(frozen=True)
class NamedPeriod:
    """A year or a quarter, in a file that gives them as labels and has no months."""

    column: str
    label: str

    @property
    def year_before(self) -> "NamedPeriod":
        return NamedPeriod(self.column, _YEAR.sub(lambda year: str(int(year[0]) - 1), self.label))

    @property
    def where(self) -> dict[str, set[str]]:
        return {self.column: {self.label}}


AnyPeriod = Period | NamedPeriod


def comparable_labels(column: str, labels: Collection[str]) -> list[NamedPeriod]:
    """The periods whose counterpart of the year before is there too, the latest first."""
    dated = sorted(((_YEAR.findall(label), label) for label in labels), reverse=True)
    periods = [NamedPeriod(column, label) for years, label in dated if years]
    return [period for period in periods if period.year_before.label in labels]


def by_calendar(labels: Collection[str]) -> list[str]:
    """Years, quarters, weeks or months in their order. Other labels keep theirs."""

    def rank(label: str) -> list[int]:
        month = month_number(label)
        return [month] if month else sorted(map(int, re.findall(r"\d+", label)), reverse=True)

    return sorted(labels, key=rank)


def month_label(year: int, number: int) -> str:
    return f"{year:04}-{number:02}"


def years_of(months: Collection[str]) -> list[int]:
    return sorted({int(month[:4]) for month in months})


def months_between(first: str, last: str) -> list[str]:
    years = range(int(first[:4]), int(last[:4]) + 1)
    return [month for year in years for month in Period(year).months if first <= month <= last]


def partial_months(first_day: str, last_day: str, days: Sequence[str]) -> set[str]:
    """The first or last month, if more of it is missing than the usual pause between `days`.

    Weekly rows, or a shop closed at weekends, leave days uncovered in a month that is whole.
    """
    first, last = date.fromisoformat(first_day), date.fromisoformat(last_day)
    if not days and first.day == last.day == 1 and first != last:
        return set()
    dates = map(date.fromisoformat, days)
    gaps = sorted((later - earlier).days for earlier, later in pairwise(dates))
    pause = max(gaps[(len(gaps) - 1) * 9 // 10] - 1, 1) if gaps else 1
    uncovered = [(first, first.day - 1), (last, monthrange(last.year, last.month)[1] - last.day)]
    return {month_label(day.year, day.month) for day, missing in uncovered if missing > pause}


def comparable_period(
    year: int, months: Collection[str], partial: Collection[str]
) -> Period | None:
    """The longest stretch of `year` that the year before covers in the same way."""

    def pair(number: int) -> tuple[str, str]:
        return month_label(year - 1, number), month_label(year, number)

    def alike(number: int) -> bool:
        before, after = pair(number)
        return (before in months) == (after in months) and not {before, after} & {*partial}

    stretches = [
        [number for number in numbers if pair(number)[1] in months]
        for is_alike, numbers in groupby(range(1, 13), key=alike)
        if is_alike
    ]
    longest = max(stretches, key=len, default=[])
    return Period(year, longest[0], longest[-1]) if longest else None
