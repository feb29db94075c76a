"""One cell as a day or a month."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from babel.dates import get_month_names

from agentlab.analyst.reading.parsing.words import fold

YEARS = range(1950, 2101)
FIRST_SHORT_YEAR = 69
"""Two digits are a year from 1969 to 2068, as in POSIX."""
_TIME = re.compile(
    r"(?:(?:(?<=[0-9])t|\b(?:at |a )?)[0-9]{1,2}[:h][0-9]{2}(?::[0-9]{2})?"
    r"|(?<=[0-9]{2} )[0-9]{1,2}\.[0-9]{2}\.[0-9]{2}\b)(?:[.,][0-9]+)?"
    r"(?: ?[ap]\.?m\.?)?(?: ?(?:z|utc|gmt|[a-z]{1,3}[sd]?t)\b)?(?: ?[+-][0-9]{2}(?::?[0-9]{2})?)?"
)
_FILLER = re.compile(
    r"(?<=[0-9])(?:st|nd|rd|th|er)\b|\b(?:le|of|de)\b|(?<![a-z])m(?=[0-9])"
    r"|(?<=[0-9])\.0(?=-|$)|^fy|\([a-z ]+\)$|(?<=[0-9])t$|\b(?:a|at)\W*$"
    r"|\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:lun|mar|mercre|jeu|vendre|same)di"
    r"|dimanche|mon|tue|wed|thu|fri|sat|sun|lun|mer|jeu|ven|sam|dim)\b"
)
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = date(1970, 1, 1)


class When(NamedTuple):
    month: str
    """`YYYY-MM`."""
    day: str | None = None
    """`YYYY-MM-DD`."""


def month_number(text: str) -> int | None:
    """Of `février`, `Feb.`, `02 - Feb`, `M02` or `2`."""
    word = re.sub(r"^(0?[1-9]|1[0-2])\W+(?=[a-z])", "", fold(text)).removesuffix(".0").rstrip(".")
    if number := re.fullmatch(r"m?(0?[1-9]|1[0-2])", word):
        return int(number[1])
    return _month_names().get(word)


def year_in(text: str) -> str | None:
    """The year that a text mentions, if there is just one."""
    years = {year for year in re.findall(r"(?<!\d)\d{4}(?!\d)", text) if int(year) in YEARS}
    return years.pop() if len(years) == 1 else None


def parse_date(text: str, order: str) -> When | None:
    """`order` is used only where the cell itself leaves a choice."""
    bare = _FILLER.sub(" ", _TIME.sub(" ", fold(text))).strip()
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"[0-9]{5}([.,][0-9]+)?", bare):
            return _when(*(_EXCEL_EPOCH + timedelta(int(bare[:5]))).timetuple()[:3])
        if re.fullmatch(r"1[0-9]{9}([0-9]{3})?", bare):
            return _when(*(_UNIX_EPOCH + timedelta(seconds=int(bare[:10]))).timetuple()[:3])
        if re.fullmatch(r"[a-z0-9 /.,'_-]+", bare):
            return _from_parts(_parts(bare), order)
    return None


def possible_date(text: str) -> When | None:
    return parse_date(text, "dmy") or parse_date(text, "mdy")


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
    if names:
        month = _month_names().get(names[-1])
        # The French "mar." is a Tuesday when a month follows.
        if month is None or names[:-1] not in ([], ["mar"]):
            return None
        match numbers:
            case [year] if len(year) == 4 or parts[-1] == year:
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
    iso = date(year, month, 1 if day is None else day).isoformat()
    return When(iso[:7], iso if day else None) if year in YEARS else None


@cache
def _month_names() -> dict[str, int]:
    """Every start of a month's name, from three letters, that fits one month only."""
    starts: dict[str, set[int]] = {}
    for locale in ("fr", "en"):
        for number, name in get_month_names("wide", locale=locale).items():
            for length in range(3, len(name) + 1):
                starts.setdefault(fold(name)[:length], set()).add(number)
    return {start: numbers.pop() for start, numbers in starts.items() if len(numbers) == 1}
