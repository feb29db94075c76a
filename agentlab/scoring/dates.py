"""The dates of a text, however French or English spells them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentlab.figures.text import fold
from agentlab.language import Language

_MONTHS = (
    "jan(?:uary|v|vier)?",
    "feb(?:ruary)?|f[ée]v(?:r|rier)?",
    "mar(?:ch|s)?",
    "apr(?:il)?|avr(?:il)?",
    "ma[yi]",
    "june?|juin",
    "july?|juil(?:let)?",
    "aug(?:ust)?|ao[ûu]t",
    "sep(?:t|tember|tembre)?",
    "oct(?:ober|obre)?",
    "nov(?:ember|embre)?",
    "d[ée]c(?:ember|embre)?",
)
_DAY = r"(\d\d?)(?:st|nd|rd|th|er)?"
_DATE = re.compile(
    rf"""\b(?: (?P<iso>\d{{4}}[-/]\d\d?(?:[-/]\d\d?)?)
             | (?P<numeric>\d\d?[-/.]\d\d?[-/.]\d{{4}})
             | (?:{_DAY}(?:\sof)?[\s-])? (?P<month>{"|".join(_MONTHS)})\.?
               (?:\s{_DAY})? ,?[\s-](?P<year>\d{{4}})
           )(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)


class Date(NamedTuple):
    span: tuple[int, int]
    year: int
    month: int
    day: int | None

    def is_within(self, other: "Date") -> bool:
        same_month = (self.year, self.month) == (other.year, other.month)
        return same_month and other.day in (None, self.day)


def dates(text: str, lang: Language) -> Iterator[Date]:
    """In figures, the day comes first in French and second in English, unless it is over 12."""
    for found in _DATE.finditer(text):
        numbers = [int(number) for number in re.findall(r"\d+", found[0])]
        if found["iso"]:
            year, month, *days = numbers
        elif found["numeric"]:
            first, second, year = numbers
            is_day_first = first > 12 or (lang == "fr" and second <= 12)
            month, days = (second, [first]) if is_day_first else (first, [second])
        else:
            *days, year = numbers
            name = fold(found["month"])
            month = next(n for n, names in enumerate(_MONTHS, 1) if re.fullmatch(names, name))
        if 1 <= month <= 12:
            yield Date(found.span(), year, month, days[0] if days else None)
