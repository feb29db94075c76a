"""The periods that a text names, as the labels of `periods`."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Literal, get_args

from babel.dates import get_month_names

from agentlab.analyst.claims.parsing.numerals import numeral, value_of
from agentlab.analyst.claims.periods import ALL, NO_YEAR, RANGE
from agentlab.analyst.claims.vocabulary import any_of, either, entry_of
from agentlab.analyst.claims.vocabulary.words import flatten
from agentlab.config import Language

# Further from the data than this, four digits are a quantity.
_NEAR_YEARS = 6


def find_periods(text: str, flat: str, months: Sequence[str]) -> dict[int, tuple[int, str]]:
    """The end and label of the longest period that starts at each offset."""
    found: dict[int, tuple[int, str]] = {}
    for pattern in _patterns():
        for match in pattern.finditer(flat):
            label = _label(match, text, months)
            if label and match.end() > found.get(match.start(), (0, ""))[0]:
                found[match.start()] = match.end(), label
    return found


def _label(match: re.Match[str], text: str, months: Sequence[str]) -> str | None:
    parts = {name: value.replace("-", " ") for name, value in match.groupdict().items() if value}
    year = parts.get("year", NO_YEAR)
    year = f"20{year}" if len(year) == 2 else year
    if "all" in parts:
        return ALL
    if "end" in parts:
        return f"{year}{RANGE}{year[:2]}{parts['end']}" if parts["end"] > year[2:] else None
    if "count" in parts:
        return _duration(parts, months)
    if "season" in parts:
        season = entry_of("seasons")[parts["season"]].split(RANGE)
        return RANGE.join(f"{year}-{month}" for month in season)
    if "unit" in parts:
        letter, most = ("Q", 4) if entry_of("periods")[parts["unit"]] == "quarter" else ("H", 2)
        edge = most if _is_last(parts) else 1
        position = int(parts.get("n") or entry_of("ordinals").get(parts["nth"], edge))
        return f"{year}-{letter}{position}" if position <= most else None
    if "month" not in parts:
        near = not months or abs(int(year) - int(months[-1][:4])) <= _NEAR_YEARS
        return year if near or any(month.startswith(year) for month in months) else None
    written = text[slice(*match.span("month"))]
    if len(parts) == 1 and written.islower() and written in ("may", "mar", "sept", "march"):
        return None
    month = _month_numbers().get(parts["month"]) or int(parts["month"])
    days = [_day(year, month, int(parts[end])) for end in ("from", "day") if end in parts]
    return None if None in days else RANGE.join(filter(None, days)) or f"{year}-{month:02}"


def _duration(parts: dict[str, str], months: Sequence[str]) -> str | None:
    """`The 24 months` or `two years` is all the data, if it is that long."""
    count = value_of(parts["count"]) or int(parts["count"])
    if entry_of("periods")[parts["length"]] == "year":
        return ALL if count == len({month[:4] for month in months}) > 1 else None
    if "nth" in parts and count <= 12:
        first = 13 - count if _is_last(parts) else 1
        year = parts.get("year", NO_YEAR)
        return f"{year}-{first:02}{RANGE}{year}-{first + count - 1:02}"
    return ALL if count == len(months) else None


def _is_last(parts: dict[str, str]) -> bool:
    return entry_of("periods").get(parts.get("nth", "")) == "last"


def _day(year: str, month: int, day: int) -> str | None:
    try:
        date(2001 if year == NO_YEAR else int(year), month, day)
    except ValueError:
        return None
    return f"{year}-{month:02}-{day:02}"


@cache
def _patterns() -> list[re.Pattern[str]]:
    digits = r"(?P<year>(?:19|20)\d\d)"
    year = rf"(?:[ ,'-]{{1,2}}(?:fy ?)?{digits})?"
    short_year = r"(?: ?'|-| ?fy ?| (?=\d\d(?! ?[%€$k]| \d{3}))|)(?P<year>\d\d)"
    month = rf"(?P<month>{either(_month_numbers())})(?:\.(?= ?\d))?"
    numbered = r"(?P<month>0[1-9]|1[0-2])"
    day = r"(?P<day>[0-3]?\d)(?:er|st|nd|rd|th)?"
    unit = rf"(?P<unit>{any_of('periods', 'quarter', 'half')})"
    nth = rf"(?P<nth>{any_of('ordinals')}|{any_of('periods', 'first', 'last')})"
    edge = rf"(?P<nth>{any_of('periods', 'first', 'last')})s?"
    count = rf"(?P<count>\d\d?|{numeral()})"
    length = rf"(?P<length>{any_of('periods', 'year', 'month')})s?"
    forms = [
        rf"(?:fy ?)?{digits}",
        r"fy ?(?P<year>\d\d)",
        rf"{digits}[-/]{numbered}(?:[-/](?P<day>[0-3]\d))?",
        rf"(?:(?P<day>[0-3]\d)/)?{numbered}/{digits}",
        rf"{numbered}/(?P<day>1[3-9]|[23]\d)/{digits}",
        rf"{digits}[-/](?P<end>1[3-9]|[2-9]\d)",
        rf"(?:{day} )?{month}{year}",
        rf"(?:{any_of('periods', 'last')}) {month}{year}",
        rf"{month} (?:{any_of('periods', 'last')})",
        rf"(?P<from>[0-3]?\d)(?:er)?(?: (?:{any_of('cues', 'through')}) |-){day} {month}{year}",
        rf"{month} {day}(?! ?[%€$k]| \d{{3}}\b){year}",
        rf"{month}(?: ?'|-)(?P<year>\d\d)",
        rf"{unit} ?(?P<n>[1-4])(?!\d){year}",
        rf"{unit}(?P<n>[1-4]){short_year}",
        rf"(?P<n>[1-4])(?P<unit>[qth]){year}",
        rf"(?P<n>[1-4])(?P<unit>[qth]){short_year}",
        rf"{digits}[ -]?{unit}(?P<n>[1-4])",
        rf"{nth}[ -]{unit}{year}",
        rf"(?P<season>{any_of('seasons')}){year}",
        rf"(?P<all>{any_of('periods', 'all')})",
        rf"{count}[ -]{length}",
        rf"{count} {edge} {length}{year}",
        rf"{edge} {count} {length}{year}",
    ]
    return [re.compile(rf"\b{form}(?!\w|[.,]\d)") for form in forms]


@cache
def _month_numbers() -> dict[str, int]:
    widths: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
    return {
        flatten(name).rstrip(".")[:letters]: number
        for lang in get_args(Language)
        for width in widths
        for number, name in get_month_names(width, locale=lang).items()
        for letters in (None, 4 if name.startswith("jui") else 3)
    }
