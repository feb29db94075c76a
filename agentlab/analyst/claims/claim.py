"""One statement of a report, with its verdict."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from agentlab.analyst.claims.ledger import Question
from agentlab.figures.markdown import Passage

Verdict = Literal["verified", "wrong", "unchecked"]


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    question: Question | None = None
    expected: Decimal | str | None = None
    correction: str | None = None


UNCHECKED = Finding("unchecked")


@dataclass(frozen=True, slots=True)
class Claim:
    line: int
    """From 1."""
    text: str
    """The figure, or the words that state a rank or a direction."""
    start: int
    end: int
    """Where the text stands in the Markdown."""
    sentence: str
    """The sentence or table row around it."""
    verdict: Verdict
    expected: Decimal | str | None
    """The true value (12.5 for 12.5 %), the member that holds the rank, or `up` or `down`."""
    correction: str | None
    """What to write from `start` to `end`, where changing a wrong figure is enough."""
    question: Question | None
    """The kind of figure, measure, members and period that it was tied to."""

    @classmethod
    def at(cls, passage: Passage, start: int, end: int, finding: Finding) -> "Claim":
        return cls(
            passage.line,
            passage.text[start:end],
            *passage.span(start, end),
            " | ".join(passage.row) or passage.text,
            finding.verdict,
            finding.expected,
            finding.correction,
            finding.question,
        )
