"""One statement of a report, with its verdict."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from agentlab.verify.questions import Question

Verdict = Literal["verified", "wrong", "unchecked"]


@dataclass(frozen=True)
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
    verdict: Verdict = "unchecked"
    expected: Decimal | str | None = None
    """The true value (12.5 for 12.5 %), the member that holds the rank, or `up` or `down`."""
    correction: str | None = None
    """What to write from `start` to `end`, where changing a wrong figure is enough."""
    question: Question | None = None
    """The kind of figure, measure, members and period that it was tied to."""
    reason: str | None = None
    """Why it is unchecked or, if it is wrong, what its author probably computed."""
