"""The quantities of a text: a number, its unit and, for a rate, its period."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from agentlab.figures.number_words import find_spelled
from agentlab.figures.numbers import PERCENT, Number, find_numbers
from agentlab.figures.text import fold
from agentlab.language import Language

TIME = "time"
MONTHS = "months"


class Unit(NamedTuple):
    measure: str
    """A currency's code, `PERCENT`, `TIME`, `MONTHS`, "size", "mass" or "length"."""
    factor: Decimal = Decimal(1)
    """What it is worth in the smallest unit of its measure."""


_UNITS = {
    re.compile(spellings): Unit(measure, Decimal(factor))
    for spellings, measure, factor in (
        ("ms|milliseconde?s?", TIME, 1),
        ("s|sec|seconde?s?", TIME, 1000),
        ("mins?|minutes?", TIME, 60_000),
        ("h|hrs?|heures?|hours?|hourly|horaires?", TIME, 3_600_000),
        ("j|jours?|days?|daily|quotidien(?:ne)?s?", TIME, 86_400_000),
        ("semaines?|weeks?|weekly|hebdomadaires?", TIME, 604_800_000),
        ("mois|months?|monthly|mensuel(?:le)?s?", MONTHS, 1),
        ("trimestres?|quarters?|quarterly|trimestriel(?:le)?s?", MONTHS, 3),
        ("ans?|annees?|years?|yearly|annual(?:ly)?|annum|annuel(?:le)?s?", MONTHS, 12),
        ("k[ob]|kilo(?:octet|byte)s?", "size", 1),
        ("m[ob]|mega(?:octet|byte)s?", "size", 10**3),
        ("g[ob]|giga(?:octet|byte)s?", "size", 10**6),
        ("tb|tera(?:octet|byte)s?", "size", 10**9),
        ("g|gramm?e?s?", "mass", 1),
        ("kg|kilos?|kilogramm?e?s?", "mass", 10**3),
        ("t|tonnes?", "mass", 10**6),
        ("mm", "length", 1),
        ("cm", "length", 10),
        ("met(?:re|er)s?", "length", 10**3),
        ("km|kilomet(?:re|er)s?", "length", 10**6),
    )
}
_CENTS = Unit("cents", Decimal("0.01"))
_WORD = re.compile(r"[^\W\d_]+")
# A contract writes "thirty (30) minutes".
_UNIT_WORD = re.compile(r"(?:\s\(\d+)?\)?[\s-]?([^\W\d_]+)(?!['’])\b")
_RATE = re.compile(
    r"\s?(?:HT\s?|TTC\s?)?"
    r"(?:/\s?|(?:per|an?|each|every|par|chaque|l[ae])\s|(?:de )?l['’]|(?=\w+ly\b))"
    r"([^\W\d_]+)"
)
_RANGE = re.compile(r"\s?(?:[-–]|to|à|and|et)\s?")


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    """The span holds the unit and the period, if they are known ones."""
    value: Decimal
    digits: str
    """As written; empty if the number is spelled out."""
    unit: Unit | None = None
    per: Unit | None = None
    rounded_to: Decimal | None = None
    """What the last digit is worth before a scale: 100,000 in "1.2 million"."""

    @property
    def measure(self) -> str | None:
        return self.unit and self.unit.measure

    @property
    def is_money(self) -> bool:
        return self.measure is not None and self.measure.isupper()

    @property
    def is_year(self) -> bool:
        return self.unit is None and re.fullmatch(r"(?:19|20)\d\d", self.digits) is not None

    @property
    def size(self) -> Decimal:
        """The value in the smallest unit of its measure, and of its period."""
        size = self.value * (self.unit.factor if self.unit else 1)
        return size / self.per.factor if self.per else size

    def is_comparable(self, other: "Quantity") -> bool:
        periods = {quantity.per and quantity.per.measure for quantity in (self, other)}
        return self.measure == other.measure and len(periods) == 1

    def restates(self, source: "Quantity") -> bool:
        """Whether this says what the source does, perhaps in another unit, or with less of it."""
        if self.unit is None or source.unit is None:
            factor = Decimal(1)
            if self.unit is not None:
                return False
        elif self.measure == source.measure or (self.unit == _CENTS and source.is_money):
            factor = source.unit.factor / self.unit.factor
        else:
            return False
        if self.per and source.per:
            if self.per.measure != source.per.measure:
                return False
            factor = factor * self.per.factor / source.per.factor
        gap = abs(self.value - source.value * factor)
        return gap * 2 <= (self.rounded_to or abs(self.value) / 10**20)


@lru_cache(maxsize=4096)
def find_quantities(text: str, lang: Language) -> tuple[Quantity, ...]:
    """In digits or in words, in reading order."""
    numbers = find_numbers(text, lang)
    found = [_with_units(_from_number(number, text), text) for number in numbers]
    for start, end, value in find_spelled(text, lang):
        if any(other.start <= start < other.end for other in found):
            continue
        spelled = _with_units(Quantity(start, end, Decimal(value), ""), text)
        # Alone, "un" is an article and "one" a pronoun.
        if value != 1 or spelled.unit:
            found.append(spelled)
    found.sort(key=lambda quantity: quantity.start)
    for index, (low, high) in enumerate(zip(found, found[1:], strict=False)):  # noqa: RUF007
        if low.unit is None and not low.is_year and _RANGE.fullmatch(text, low.end, high.start):
            found[index] = replace(low, unit=high.unit, per=high.per)
    return tuple(found)


def unit_named(word: str) -> Unit | None:
    if word == "To":
        word = "tb"
    folded = fold(word)
    if re.fullmatch("cents?|centimes?", folded):
        return _CENTS
    return next((unit for spellings, unit in _UNITS.items() if spellings.fullmatch(folded)), None)


def periods_in(text: str) -> set[Unit]:
    """The lengths of time that a text names, as "monthly" does."""
    # Two letters are more often an article or an elision than a unit.
    units = (unit_named(word) for word in _WORD.findall(text) if len(word) > 2)
    return {unit for unit in units if unit and unit.measure in (TIME, MONTHS)}


def _from_number(number: Number, text: str) -> Quantity:
    measure = PERCENT if number.is_percent else number.currency
    digits = text[slice(*number.digits)]
    is_rounded = number.scale and abs(number.value) >= 10 * number.precision
    return Quantity(
        number.start,
        number.end,
        number.value,
        digits,
        Unit(measure) if measure else None,
        rounded_to=number.precision if is_rounded else None,
    )


def _with_units(quantity: Quantity, text: str) -> Quantity:
    if quantity.is_year:
        return quantity
    word = None if quantity.unit else _UNIT_WORD.match(text, quantity.end)
    if word and (unit := unit_named(word[1])):
        quantity = replace(quantity, end=word.end(), unit=unit)
    rate = _RATE.match(text, quantity.end)
    if rate and (per := unit_named(rate[1])) and len(rate[1]) + rate[0].count("/") > 1:
        quantity = replace(quantity, end=rate.end(), per=per)
    return quantity
