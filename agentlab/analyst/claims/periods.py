"""Periods as labels: `2025`, `2025-H1`, `2025-Q3`, `2025-07`, `2025-07-14`, or `A..B`.

A period written without its year has `????` in its place.
"""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

ALL = "all"
NO_YEAR = "????"
RANGE = ".."
GRAINS = ("day", "month", "quarter", "half", "year")
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}


def grain(period: str) -> str:
    """One of `GRAINS`, or `span`."""
    if period == ALL or RANGE in period:
        return "span"
    by_length = {4: "year", 7: "month", 10: "day"}
    return {"Q": "quarter", "H": "half"}.get(period[5:6]) or by_length[len(period)]


def unit(period: str) -> str:
    """The grain in which a period is written: months for `March to May`."""
    return grain(ends(period)[0])


def ends(period: str) -> list[str]:
    return period.split(RANGE)


def common_year(named: Sequence[str]) -> str | None:
    years = {end[:4] for period in named for end in ends(period)}
    return year if len(years) == 1 and (year := years.pop()).isdigit() else None


def is_undated(period: str) -> bool:
    return NO_YEAR in period


def is_within_year(period: str) -> bool:
    return all(len(end) > len(NO_YEAR) for end in ends(period))


def in_year(period: str, year: str) -> str:
    return RANGE.join(year + end[4:] for end in ends(period))


def year_before(period: str, years: int = 1) -> str:
    if period == ALL or is_undated(period):
        return period
    return RANGE.join(f"{int(end[:4]) - years}{end[4:]}" for end in ends(period))


def preceding(period: str) -> str:
    """The day, month, quarter or half just before; otherwise the same period a year before."""
    size = grain(period)
    if size in ("span", "year") or is_undated(period):
        return year_before(period)
    if size == "day":
        return str(_day(period) - timedelta(days=1))
    return containing(_month(_index(covered(period)[0]) - 1), size)


def containing(label: str, size: str) -> str:
    """The period of that grain which holds a month or a day."""
    if size in ("quarter", "half"):
        return f"{label[:4]}-{size[0].upper()}{(int(label[5:7]) - 1) // _MONTHS_IN[size] + 1}"
    return label[: {"year": 4, "month": 7, "day": 10}[size]]


@lru_cache(maxsize=4096)
def covered(period: str) -> tuple[str, ...]:
    """The months of a dated period, or its days if it is written in days."""
    first, last = ends(period)[0], ends(period)[-1]
    if "day" in (grain(first), grain(last)):
        start, stop = _days(first)[0], _days(last)[1]
        return tuple(str(start + timedelta(days=n)) for n in range((stop - start).days + 1))
    return tuple(map(_month, range(_months(first)[0], _months(last)[-1] + 1)))


def narrowed(outer: Sequence[str], inner: Sequence[str]) -> tuple[str, ...]:
    """`inner`, completed by what was said before: March in 2025, or the same month in 2024."""
    year = common_year(outer)
    if year and any(map(is_undated, inner)):
        return tuple(in_year(period, year) if is_undated(period) else period for period in inner)
    whole_years = all(grain(end) == "year" for period in inner for end in ends(period))
    if outer and whole_years and all(map(is_within_year, outer)) and tuple(inner) != (year,):
        named = [end for period in inner for end in ends(period)]
        if year or all(map(is_undated, outer)):
            return tuple(in_year(period, other) for other in named for period in outer)
    return tuple(inner)


def holds(wide: Sequence[str], narrow: Sequence[str]) -> bool:
    if ALL in wide or ALL in narrow or any(map(is_undated, [*wide, *narrow])):
        return ALL in wide
    months = {label[:7] for period in wide for label in covered(period)}
    inside = all(label[:7] in months for period in narrow for label in covered(period))
    return inside and not any(grain(period) == "day" for period in wide)


def _months(period: str) -> range:
    size = grain(period)
    length = _MONTHS_IN[size]
    position = 1 if size == "year" else int(period[5:].lstrip("QH"))
    first = int(period[:4]) * 12 + (position - 1) * length
    return range(first, first + length)


def _days(period: str) -> tuple[date, date]:
    if grain(period) == "day":
        return _day(period), _day(period)
    return _day(f"{covered(period)[0]}-01"), _day(f"{covered(period)[-1]}-31")


def _day(label: str) -> date:
    """Kept within its month: a year before 29 February is the 28th."""
    year, month, day = map(int, label.split("-"))
    return date(year, month, min(day, monthrange(year, month)[1]))


def _index(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:7]) - 1


def _month(index: int) -> str:
    return f"{index // 12}-{index % 12 + 1:02}"
