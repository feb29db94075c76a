"""What a finding can point at: a whole sentence, or a table row."""

from dataclasses import dataclass
from typing import Literal

PlaceKind = Literal["page", "line"]


@dataclass(frozen=True)
class Place:
    kind: PlaceKind
    number: int


@dataclass(frozen=True)
class Cell:
    text: str
    """As printed, with its currency sign and parentheses. An empty cell is kept."""
    column: str
    """The headers above it, top first, as in "Year ended June 30, 2023". It may have none."""


@dataclass(frozen=True)
class Excerpt:
    """A sentence, or a row if it has cells. A superscript reads `^1`; struck text is left out."""

    id: str
    """Such as "s12.3". The same in every run on the same files."""
    file: str
    place: Place
    heading: str
    text: str
    """On one line. For a row, its cells joined by " | "."""
    cells: tuple[Cell, ...] = ()
    caption: str = ""
    """For a row, the title of its table and the label of its group, as in "Current assets"."""
    unit: str = ""
    """For a row, the line that gives its table's scale, as in "(in millions of dollars)"."""

    @property
    def columns(self) -> str:
        """The headers of a row, laid out like its text."""
        headers = [cell.column for cell in self.cells]
        return " | ".join(headers) if any(headers) else ""

    @property
    def context(self) -> str:
        """What a reader needs beside the text to understand it."""
        unit = "" if self.unit in self.columns else self.unit
        parts = (self.heading, self.caption, unit, self.columns)
        return " · ".join(part for part in dict.fromkeys(parts) if part)


@dataclass(frozen=True)
class Passage:
    """Neighbouring excerpts of one section: what a search returns."""

    file: str
    heading: str
    text: str
    """For a PDF, as its text layer gives it: only the excerpts keep cells and superscripts."""
    place: Place
    number: int
    """Its position in the file, from 0."""
    excerpts: tuple[Excerpt, ...] = ()


@dataclass(frozen=True)
class Located:
    place: Place
    text: str
