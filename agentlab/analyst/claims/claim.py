"""One statement of a report, with its verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from agentlab.analyst.claims.parsing.mentions import Mention
from agentlab.analyst.claims.questions import Question
from agentlab.figures.markdown import Passage

Verdict = Literal["verified", "wrong", "unchecked"]


class Finding(NamedTuple):
    verdict: Verdict
    question: Question | None = None
    expected: Decimal | str | None = None
    correction: str | None = None


Judged = Iterator[tuple[Mention, Finding]]
UNCHECKED = Finding("unchecked")


def unanimous(findings: list[Finding]) -> Finding:
    """A rank or a direction is easily right by luck, so all its readings must agree."""
    if len({finding.verdict for finding in findings}) == 1:
        return findings[0]
    return Finding("unchecked", findings[0].question) if findings else UNCHECKED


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
    def at(cls, passage: Passage, mention: Mention, finding: Finding) -> "Claim":
        return cls(
            passage.line_at(mention.start),
            passage.text[mention.start : mention.end],
            *passage.span(mention.start, mention.end),
            " | ".join(passage.row) or passage.text,
            finding.verdict,
            finding.expected,
            finding.correction,
            finding.question,
        )
