"""Numbers as exports write them: what a cell looks like, and what its column has shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from agentlab.data.parsing.vocabulary import AMOUNT_TAGS
from agentlab.figures.currencies import currency_of
from agentlab.figures.decimals import GROUP_SPACES, decimal_marks_of, parse_decimal

DASHES = "-–—−"
PADDING = f"{GROUP_SPACES}{DASHES}+()%\ufffd"
"""The last is what an earlier conversion left of a no-break space or a sign."""
_CELL = re.compile(
    rf"(?P<before>[^0-9]*?)(?P<digits>(?:(?<![A-Za-z])[.,])?[0-9](?:[0-9.,{GROUP_SPACES}]*[0-9])?"
    r"(?:[eE][+-]?[0-9]{1,2})?)(?P<after>[^0-9]*)"
)
_TAG = re.compile(rf"(?i)(?<![a-z])({'|'.join(map(re.escape, AMOUNT_TAGS))})\s*$")
_SAME_SHAPE = str.maketrans("12345678", "99999999")
_LONGEST_NUMBER = 60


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

    @property
    def padding(self) -> str:
        return self.text.replace(self.digits, "", 1)

    def estimate(self, mark: str) -> float:
        """Good enough to guess with. Figures come from the exact decimals of `cells`."""
        if not self.digits:
            return 0.0
        mark = mark if mark in self.marks else self.marks
        digits, _, exponent = self.digits.lower().partition("e")
        size = float(parse_decimal(digits, mark) or 0) * 10.0 ** int(exponent or 0)
        return -size if any(sign in self.padding for sign in DASHES + "(") else size


@lru_cache(maxsize=2**14)
def spelling_of(text: str) -> Spelling | None:
    """None if the cell is no number. A lone dash is a zero, with no digits."""
    tag = ""
    if len(text) > _LONGEST_NUMBER:
        return None
    if cell := _CELL.fullmatch(text):
        after, tag, *_ = *_TAG.split(cell["after"]), ""
        digits, around = cell["digits"], (cell["before"], after)
        marks = decimal_marks_of(digits.lower().partition("e")[0])
    else:
        digits, around = "", (text, "")
        marks = ".," if sum(map(text.count, DASHES)) == 1 else ""
    units = [unit for side in around if (unit := side.strip(PADDING))]
    if not marks or not all(map(currency_of, units)):
        return None
    return Spelling(text, digits, marks, units[-1] if units else "", tag)


def shape_of(text: str) -> str:
    """Cells of one shape are read in the same way."""
    return text.translate(_SAME_SHAPE)


def estimate(text: str, mark: str) -> float | None:
    if mark == "." and text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text)
    spelling = spelling_of(text)
    return spelling.estimate(mark) if spelling else None


@dataclass(frozen=True)
class Notation:
    """All that a column's numbers were seen to use."""

    spellings: tuple[Spelling, ...]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Notation":
        return cls(tuple(filter(None, map(spelling_of, cells))))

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
