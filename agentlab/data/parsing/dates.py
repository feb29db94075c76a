"""One cell as a day, a month, a quarter or a year."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from agentlab.figures.text import fold

YEARS = range(1950, 2101)
FIRST_SHORT_YEAR = 69
"""Two digits are a year from 1969 to 2068, as in POSIX."""
CLOCK = "([0-9]{1,2})[:h]([0-9]{2})(?::[0-9]{2})?(?:[.,][0-9]+)?"
"""The time of day. Python and DuckDB read this pattern alike."""
_TIME = re.compile(
    rf"(?:(?:(?<=[0-9])t|\b(?:at |a |um )?){CLOCK}"
    r"|(?<=[0-9]{2} )[0-9]{1,2}\.[0-9]{2}\.[0-9]{2}\b(?:[.,][0-9]+)?)"
    r"(?: ?[ap]\.? ?m\.?)?(?: ?(?:z|utc|gmt|uhr|hs|[a-z]{1,3}[sd]?t)\b)?"
    r"(?: ?[+-][0-9]{1,2}(?::?[0-9]{2})?)?(?: utc| [a-z]+/[a-z_]+)?"
)
_FILLER = re.compile(
    r"(?<=[0-9])(?:st|nd|rd|th|er)\b|\b(?:le|of|de|del)\b|(?<![a-z])m(?=[0-9])"
    r"|(?<=[0-9])\.0(?=-|$)|^fy|\([a-z ]+\)$|(?<=[0-9])t$|\b(?:a|at)\W*$"
)
_LOCALES = ("en", "fr", "es", "pt", "de", "it")
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = date(1970, 1, 1)
_LONGEST_DATE = 80


class When(NamedTuple):
    start: date
    grain: Literal["day", "month", "quarter", "year"]


def month_number(text: str) -> int | None:
    """Of `février`, `Feb.`, `02 - Feb`, `M02` or `2`."""
    word = re.sub(r"^(0?[1-9]|1[0-2])\W+(?=[a-z])", "", fold(text)).removesuffix(".0").rstrip(".")
    if number := re.fullmatch(r"m?(0?[1-9]|1[0-2])", word):
        return int(number[1])
    return _month_names().get(word)


def year_number(text: str) -> int | None:
    """Of `2025`, `2025.0`, `FY25` or `25`, in a column known to hold years."""
    found = re.fullmatch(r"(?:fy ?)?([0-9]{2}|[0-9]{4})(?:[.,]0+)?", fold(text))
    return _year(found[1]) if found and _year(found[1]) in YEARS else None


def year_in(text: str) -> str | None:
    """The year that a text mentions, if there is just one."""
    years = {year for year in re.findall(r"(?<!\d)\d{4}(?!\d)", text) if int(year) in YEARS}
    return years.pop() if len(years) == 1 else None


@lru_cache(maxsize=2**15)
def parse_date(text: str, order: str) -> When | None:
    """`order` is used only where the cell itself leaves a choice."""
    if len(text) > _LONGEST_DATE or not re.search("[0-9]{2}", text):
        return None
    with suppress(ValueError, OverflowError):
        if iso := re.match(r"([0-9]{4})-([0-9]{2})-([0-9]{2})($|[ T][0-9]{1,2}:)", text):
            return _when(int(iso[1]), int(iso[2]), int(iso[3]))
        bare = _FILLER.sub(" ", _TIME.sub(" ", fold(text))).strip()
        if re.fullmatch(r"[0-9]{5}([.,][0-9]+)?", bare):
            return _day(_EXCEL_EPOCH + timedelta(int(bare[:5])))
        if re.fullmatch(r"1[0-9]{9}([0-9]{3})?", bare):
            return _day(_UNIX_EPOCH + timedelta(seconds=int(bare[:10])))
        if re.fullmatch(r"[a-z0-9 /.,'_-]+", bare):
            return _from_parts(_parts(bare), order)
    return None


def possible_date(text: str) -> When | None:
    return parse_date(text, "dmy") or parse_date(text, "mdy")


def parse_period(text: str) -> When | None:
    """`2025`, `Q1 2025` or `2025-W03`, which are dates only under a header that says so."""
    folded = fold(text)
    if year := year_in(folded):
        rest = folded.replace(year, "").strip(" -/_")
        if rest in ("", ".0", "fy"):
            return When(date(int(year), 1, 1), "year")
        if quarter := re.fullmatch("[qt]([1-4])", rest):
            return When(date(int(year), 3 * int(quarter[1]) - 2, 1), "quarter")
        if week := re.fullmatch("(?:w|kw) ?([0-9]{1,2})", rest):
            with suppress(ValueError):
                return _day(date.fromisocalendar(int(year), int(week[1]), 1))
    return None


def _parts(bare: str) -> list[str]:
    if compact := re.fullmatch(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(\d\d)?(?:\d{6})?", bare):
        return [part for part in compact.groups() if part]
    if compact := re.fullmatch(r"(\d\d?)(\d\d)((?:19|20)\d\d)", bare):
        return list(compact.groups())
    return re.findall(r"[0-9]+|[a-z]+", bare)


def _from_parts(parts: list[str], order: str) -> When | None:
    numbers = [part for part in parts if part.isdigit()]
    names = [part for part in parts if not part.isdigit()]
    year_first = bool(numbers) and (len(numbers[0]) == 4 or order == "ymd")
    # "mar." is a Tuesday when a month follows.
    month = _month_names().get(names[-1]) if names else None
    if not all(name in _weekday_names() for name in (names[:-1] if month else names)):
        return None
    if month:
        match numbers:
            case [year] if len(year) == 4 or (len(year) == 2 and parts[-1] == year):
                return _when(_year(year), month)
            case [first, last]:
                year, day = (first, last) if year_first and len(last) < 4 else (last, first)
                return _when(_year(year), month, int(day))
        return None
    match numbers:
        case [first, last] if 4 in (len(first), len(last)):
            number, year = sorted(numbers, key=len)
            return _when(int(year), int(number))
        case [year, first, last] if year_first and len(last) < 4:
            return _when(_year(year), int(first), int(last))
        case [first, second, year]:
            day, number = (second, first) if order == "mdy" else (first, second)
            return _when(_year(year), int(number), int(day))
    return None


def _year(text: str) -> int:
    if len(text) != 2:
        return int(text)
    return int(text) + (2000 if int(text) < FIRST_SHORT_YEAR else 1900)


def _when(year: int, month: int, day: int | None = None) -> When | None:
    if year not in YEARS:
        return None
    return When(date(year, month, 1), "month") if day is None else _day(date(year, month, day))


def _day(day: date) -> When | None:
    return When(day, "day") if day.year in YEARS else None


@cache
def _month_names() -> dict[str, int]:
    """Every start of a month's name, from three letters, that fits one month only."""
    from babel.dates import get_month_names

    starts: dict[str, set[int]] = {"mrz": {3}}
    for locale in _LOCALES:
        for number, name in get_month_names("wide", locale=locale).items():
            for length in range(3, len(name) + 1):
                starts.setdefault(fold(name)[:length], set()).add(number)
    return {start: numbers.pop() for start, numbers in starts.items() if len(numbers) == 1}


@cache
def _weekday_names() -> frozenset[str]:
    from babel.dates import get_day_names

    return frozenset(
        word
        for locale in _LOCALES
        for width in ("wide", "abbreviated")
        for name in get_day_names(width, locale=locale).values()
        for word in re.findall("[a-z]+", fold(name))
    )
