"""The figures of a dossier, and when two of them say the same thing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from agentlab.figures.numbers import PERCENT, Number, find_numbers
from agentlab.figures.text import fold
from agentlab.language import Language

# Spellings -> what is measured, and how many of its smallest unit.
_MEASURES = {
    "ms|millisecond(e?s?)": ("time", 1),
    "s|sec|second(e?s?)": ("time", 1000),
    "min|mins|minutes?": ("time", 60_000),
    "h|hrs?|heures?|hours?": ("time", 3_600_000),
    "j|jours?|days?": ("time", 86_400_000),
    "semaines?|weeks?": ("time", 604_800_000),
    "mois|months?": ("months", 1),
    "ans?|annees?|years?": ("months", 12),
    "k[ob]|kilo(octet|byte)s?": ("size", 1),
    "m[ob]|mega(octet|byte)s?": ("size", 10**3),
    "g[ob]|giga(octet|byte)s?": ("size", 10**6),
    "tb|tera(octet|byte)s?": ("size", 10**9),
}
_SPELLED = (
    "zero, un|une|one, deux|two, trois|three, quatre|four, cinq|five, six, sept|seven, huit|eight,"
    " neuf|nine, dix|ten, onze|eleven, douze|twelve"
)
_IN_DIGITS = {
    word: str(value)
    for value, spellings in enumerate(_SPELLED.split(", "))
    for word in spellings.split("|")
}
_NO_FIGURE = re.compile(
    r"""\[[\d\s,;–-]+\]                                     # citation marks
      | (?<![\w.-])[\w./-]+\.(?:md|txt|html?|pdf|docx|csv)\b(?::\d+)?
      | ^\d{1,2}(?:(?:\.\d{1,2})*[.)]|(?:\.\d{1,2})+(?=\ [A-ZÉ][a-zé]{3}))\s
      | (?<!\S)\(\d\)(?=\ \w) | (?<=[:;,]\ )\d\)            # numbering
      | \b[A-Z][A-Za-z]*[-‑]\d+(?:\.\d+)*\b(?!,\d)           # AES-256
      | \b\d+(?:er|re|e|ème|nde?|st|rd|th|FA|D)\b
      | (?:\b(?:ISO|IEC|CEI|SOC|RFC|NIS|DSS|FIPS|TLS|Tier|Type|SecNumCloud)
          |\b(?i:article|art\.|section|chapitre|chapter|annexe|appendix|tableau|table|page|p\.
                |ligne|line|[ée]tape|step|phase|option|sc[ée]nario|niveau|level)
          |[§\#]|n°)\s?\d+(?:[.:-]\d+)*\b(?![,.]\d|\s?[%€$]|\s\d{3})
    """,
    re.VERBOSE,
)
_NO_NOUNS = ("versus", "depuis", "apres", "alors", "across", "unless", "whereas")
_NEXT_WORD = re.compile(r"[\s-]?([^\W\d_]+)")


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    """The span holds the unit, if it is a known one."""
    value: Decimal
    sign: int
    """0 if none is written: "-5 %" may be told as "a fall of 5 %", though not as "+5 %"."""
    measure: str | None = None
    """A currency, percent, time or size; "count" before a plural noun; None if nothing says."""
    factor: int = 1

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def is_year(self) -> bool:
        plain = self.end - self.start == 4 and self.measure in (None, "count")
        return plain and 1900 <= self.value <= 2100

    def equals(self, other: "Amount") -> bool:
        if self.sign * other.sign < 0:
            return False
        if self.measure is None or other.measure is None:
            return self.value == other.value
        same_size = self.value * self.factor == other.value * other.factor
        return self.measure == other.measure and same_size

    def alike(self, amounts: Sequence["Amount"]) -> list[tuple[int, int]]:
        """The spans of the amounts that could stand in one list with this one."""
        return [
            other.span
            for other in amounts
            if other.is_year == self.is_year
            and (other.measure == self.measure or None in (other.measure, self.measure))
        ]


def figures(text: str, lang: Language) -> list[Amount]:
    """What a text asserts: not its numbering, its references, or the digits of a name."""
    return amounts(_NO_FIGURE.sub(lambda name: "_" * len(name[0]), text), lang)


@lru_cache(maxsize=2048)
def amounts(text: str, lang: Language) -> list[Amount]:
    return [_amount(text, number) for number in find_numbers(text, lang)]


def in_words(text: str) -> list[Amount]:
    """Small numbers that are spelled out."""
    padded = re.sub(r"\w+", lambda w: _IN_DIGITS.get(w[0].lower(), w[0]).rjust(len(w[0])), text)
    spelled = (amount for amount in amounts(padded, "en") if text[amount.start].isalpha())
    # "un" is mostly an article, and only counts with a unit, as in "un an".
    return [a for a in spelled if a.value != 1 or a.measure in ("time", "months")]


@lru_cache(maxsize=2048)  # A quote, or a rubric's value, is read for each figure that it may back.
def readings(source: str) -> list[Amount]:
    """Every figure that a source can be said to hold, in either language or in words."""
    return [*amounts(source, "fr"), *amounts(source, "en"), *in_words(source)]


def _amount(text: str, number: Number) -> Amount:
    sign = (-1 if number.value < 0 else 1) if number.signed else 0
    amount = Amount(number.start, number.end, abs(number.value), sign)
    if number.currency or number.unit == PERCENT:
        return replace(amount, measure=number.unit)
    word = _NEXT_WORD.match(text, number.end)
    if word is None or text.startswith(("'", "’"), word.end()):
        return amount
    unit = "tb" if word[1] == "To" else fold(word[1])
    for spellings, (measure, factor) in _MEASURES.items():
        if re.fullmatch(spellings, unit):
            return replace(amount, end=word.end(), measure=measure, factor=factor)
    is_plural = len(unit) > 4 and unit.endswith("s") and unit not in _NO_NOUNS
    return replace(amount, measure="count") if is_plural else amount
