"""What code has read at the place where a finding points."""

import re
from dataclasses import dataclass

from agentlab.dossier.corpus import Excerpt
from agentlab.dossier.schemas import Standing
from agentlab.figures.quantities import Quantity
from agentlab.figures.terms import terms
from agentlab.figures.text import detect_language
from agentlab.language import Language


@dataclass(frozen=True)
class Evidence:
    subject: str
    criterion: str
    excerpts: tuple[Excerpt, ...]
    """The first one holds the value."""
    value: str = ""
    """The document's words, with their sign, scale and unit. Empty if the whole excerpt answers."""
    figure: Quantity | None = None
    """The value's quantity, if it has exactly one."""
    cell: int | None = None
    status: Standing = "current"
    doubtful: bool = False
    """The figure may be about something else: it is printed with its sentence."""

    @property
    def excerpt(self) -> Excerpt:
        return self.excerpts[0]

    @property
    def column(self) -> str:
        return "" if self.cell is None else self.excerpt.cells[self.cell].column


def language_in(excerpt: Excerpt, default: Language) -> Language:
    """It settles whether 2,500 is two and a half."""
    return detect_language(f"{excerpt.text} {excerpt.context}", default)


def spelled_out(excerpt: Excerpt) -> str:
    """The excerpt as it reads alone: each cell of a row after its column's name."""
    if not excerpt.cells:
        return excerpt.text
    label, *others = excerpt.cells
    named = (f"{cell.column}: {cell.text}".lstrip(": ") for cell in others if cell.text)
    row = "; ".join(filter(None, (label.text, *named)))
    unit = excerpt.unit or label.column
    return f"{row} ({unit.strip('()')})" if unit else row


def years_in(text: str) -> set[str]:
    """Those of "FY2025" and "2025-06" too."""
    return set(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text))


def table_labels(evidence: Evidence, said: str) -> list[str]:
    """The names of a cell's row and column, where the words beside it leave them open."""
    if not evidence.cell:
        return []
    label, *cells = evidence.excerpt.cells
    words, column = set(terms(said)), evidence.column
    labels = []
    if 2 * len(words & {*terms(label.text)}) <= len({*terms(label.text)}):
        labels.append(label.text)
    others = {cell.column for cell in cells if cell.text} - {column}
    if years := years_in(column):
        dated = years_in(said) & years_in(evidence.excerpt.columns)
        is_settled = dated == years and all(years_in(other) != years for other in others)
    else:
        own_words = {*terms(column)}.difference(*map(terms, others))
        is_settled = not others or bool(words & own_words)
    if not is_settled:
        labels.append(column)
    return [text for text in labels if text]
