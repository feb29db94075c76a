"""Dates as prose writes them, and the periods of the data that they stand for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from babel.dates import get_month_names

from agentlab.data.query import Period, TimeUnit
from agentlab.figures.text import fold
from agentlab.language import Language

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_AND_YEAR = rf"(?:,?[ -](?:of |de )?{_YEAR})?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?"
_ORDINALS = (
    "first|1st|premier|1er",
    "second|2nd|deuxième|2e|2ème",
    "third|3rd|troisième|3e|3ème",
    "fourth|4th|quatrième|4e|4ème",
)
_ORDINAL = "(?P<ordinal>" + "|".join(_ORDINALS) + ")"


@dataclass(frozen=True)
class When:
    year: int | None = None
    months: tuple[int, int] = (1, 12)
    """The first and the last."""
    day: int | None = None

    @property
    def is_year(self) -> bool:
        return self.months == (1, 12)

    def period(self, year: int) -> Period | None:
        """In its own year if it has one. None for a day that this year lacks."""
        year = self.year or year
        first, last = self.months
        with suppress(ValueError):
            if self.day is not None:
                return TimeUnit.DAY.period_of(date(year, first, self.day))
            end = TimeUnit.MONTH.period_of(date(year, last, 1)).last
            return Period(date(year, first, 1), end)
        return None


def find_dates(text: str, lang: Language) -> Iterator[tuple[int, int, When | None]]:
    """The most precise spellings come first. None for `03/04/2025`, which has two meanings."""
    for pattern in _patterns(lang):
        for match in pattern.finditer(text):
            yield match.start(), match.end(), _read(match.groupdict(), lang)


@cache
def _month_numbers(lang: Language) -> dict[str, int]:
    numbers = {"sept": 9}
    for width in ("wide", "abbreviated"):
        for number, name in get_month_names(width, locale=lang).items():
            numbers |= dict.fromkeys((name.lower().rstrip("."), fold(name).rstrip(".")), number)
    return numbers


@cache
def _patterns(lang: Language) -> list[re.Pattern[str]]:
    names = "|".join(sorted(_month_numbers(lang), key=len, reverse=True))
    month = rf"(?!(?-i:may)\b)(?P<month>{names})\b\.?"
    quarter, half = ("[QT]", "[HS]") if lang == "fr" else ("Q", "H")
    spellings = (
        rf"{_YEAR}[-/](?P<month>[01]\d)(?:[-/](?P<day>[0-3]\d))?",
        rf"(?P<either>[0-3]?\d)[/-](?P<other>[0-3]?\d)[/-]{_YEAR}",
        rf"{_DAY}[ -](?:of )?{month}{_AND_YEAR}",
        rf"{month} {_DAY}(?![.,]\d){_AND_YEAR}",
        rf"{_YEAR}[ -]?{quarter}(?P<quarter>[1-4])",
        rf"(?:{quarter}|Qtr |Quarter )(?P<quarter>[1-4]){_AND_YEAR}",
        # `H2:` names a hypothesis.
        rf"{half}(?P<half>[12])(?!:){_AND_YEAR}",
        rf"{_ORDINAL} (?:(?P<unit>quarter|trimestre)|half|semestre){_AND_YEAR}",
        rf"{month}{_AND_YEAR}",
        rf"(?<![$€£₹])(?<!\d[.,])(?:FY ?)?{_YEAR}(?![.,]\d| ?[%€$£])",
    )
    return [re.compile(rf"(?<!\w){spelling}(?!\w)", re.IGNORECASE) for spelling in spellings]


def _read(parts: dict[str, str | None], lang: Language) -> When | None:
    numbers = {name: int(text) for name, text in parts.items() if text and text.isdigit()}
    when = When(year=numbers.get("year"), day=numbers.get("day"))
    if "either" in numbers:
        day, month = numbers["either"], numbers["other"]
        if lang == "en" and day != month and max(day, month) <= 12:
            return None
        if month > 12:
            day, month = month, day
        return replace(when, months=(month, month), day=day)
    if name := parts.get("month"):
        month = numbers.get("month") or _month_numbers(lang)[fold(name)]
        return replace(when, months=(month, month)) if month <= 12 else None
    rank = numbers.get("quarter") or numbers.get("half")
    if ordinal := parts.get("ordinal"):
        rank = 1 + next(n for n, names in enumerate(_ORDINALS) if ordinal.lower() in names)
    if rank is None:
        return when
    length = 3 if parts.get("quarter") or parts.get("unit") else 6
    return replace(when, months=(length * (rank - 1) + 1, length * rank))
