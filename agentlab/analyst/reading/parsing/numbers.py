"""Numbers as exports write them. What a cell looks like, and what its column has shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from agentlab.analyst.reading.parsing.vocabulary import (
    AMOUNT_TAGS,
    CURRENCY_CODES,
    CURRENCY_SIGNS,
    SCALES,
)
from agentlab.analyst.reading.parsing.words import words

DASHES = "-–—−"
_SPACES = " \t\u00a0\u202f\u2009"
GROUPERS = _SPACES + "'’"
_CELL = re.compile(
    rf"(?P<before>[^0-9]*?)(?P<digits>(?:(?<![A-Za-z])[.,])?[0-9](?:[0-9.,{GROUPERS}]*[0-9])?"
    r"(?:[eE][+-]?[0-9]{1,2})?)(?P<after>[^0-9]*)"
)
_TAG = re.compile(rf"(?i)(?<![a-z])({'|'.join(map(re.escape, AMOUNT_TAGS))})\s*$")
PADDING = f"{_SPACES}{DASHES}+()%'"


def digits_pattern(mark: str) -> str:
    group = f"[{',' if mark == '.' else '.'}{GROUPERS}]"
    # Groups of two before the last are Indian: 12,34,567.
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{2,3}})*{group}[0-9]{{3}}"
    return f"(({whole})([{mark}][0-9]+)?|[{mark}][0-9]+)"


_DIGITS = {mark: re.compile(digits_pattern(mark) + "([eE].+)?") for mark in ".,"}


@dataclass(frozen=True)
class Spelling:
    """How one cell writes its number."""

    text: str
    digits: str
    marks: str
    """The decimal marks that fit: both for "12", which is safe, and "1.234", which is not."""
    unit: str
    """A currency, as written."""
    tag: str
    """The "HT" of "12 € HT"."""

    @property
    def ambiguous(self) -> bool:
        return len(self.marks) == 2 and ("." in self.digits or "," in self.digits)


def currency_of(text: str) -> str | None:
    code = text.strip().upper()
    return code if code in CURRENCY_CODES else CURRENCY_SIGNS.get(code.lower())


def named_currency(header: str) -> str | None:
    """Of "Amount (EUR)" or "ventes_euro"."""
    return next(filter(None, (currency_of(word) for word in words(header) if len(word) > 2)), None)


def scale_of(text: str) -> str | None:
    """The key of the note for "Sales (k€)" or "amount_cents"."""
    return next((scale for scale, terms in SCALES.items() if text in terms), None)


def spelling_of(text: str) -> Spelling | None:
    """None if the cell is no number. A lone dash is a zero, with no digits."""
    tag = ""
    if cell := _CELL.fullmatch(text):
        after, tag, *_ = *_TAG.split(cell["after"]), ""
        digits, around = cell["digits"], (cell["before"], after)
        marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    else:
        digits, around = "", (text, "")
        marks = ".," if sum(map(text.count, DASHES)) == 1 else ""
    units = [unit for side in around if (unit := side.strip(PADDING))]
    if not marks or not all(map(currency_of, units)):
        return None
    return Spelling(text, digits, marks, units[-1] if units else "", tag)


@dataclass(frozen=True)
class Notation:
    """All that a column's numbers were seen to use."""

    spellings: tuple[Spelling, ...]
    presumed_mark: str = "."
    """How an ambiguous cell is read, unless the others tell."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Notation":
        shape = str.maketrans("12345678", "99999999")
        unlike = {cell.translate(shape): cell for cell in cells}
        return cls(tuple(filter(None, map(spelling_of, unlike.values()))))

    @property
    def proven_marks(self) -> str:
        return "".join(sorted({s.marks for s in self.spellings if len(s.marks) == 1}))

    @property
    def doubt(self) -> str | None:
        """A cell that has two values, if the rest of the column does not choose between them."""
        if len(self.proven_marks) == 1:
            return None
        return next((s.text.strip() for s in self.spellings if s.ambiguous), None)

    @property
    def units(self) -> set[str]:
        return {s.unit for s in self.spellings if s.unit}

    @property
    def tags(self) -> set[str]:
        return {s.tag for s in self.spellings if s.tag}

    @property
    def percent(self) -> bool:
        return any("%" in s.text for s in self.spellings)

    @property
    def whole(self) -> bool:
        return not self.proven_marks and not self.doubt
