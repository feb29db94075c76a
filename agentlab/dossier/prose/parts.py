"""What a writer was shown, and what code makes of one of its sentences."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from agentlab.dossier.evidence.record import Evidence
from agentlab.figures.escaping import escape
from agentlab.figures.quantities import Quantity
from agentlab.language import Language

CITATION = re.compile("\ue000([^\ue000\ue001]*)\ue001")
"""Excerpt ids, between characters that no foreign text keeps. They are numbered at assembly."""
CLAUSE_END = re.compile(r"[,;:]\s")
_RESERVED = re.compile("[\ue000\ue001]")
_OWN_MARK = re.compile(r"\[(\d{1,4}(?:, ?\d{1,4})*)\]")

FaultKind = Literal[
    "unsourced",
    "wrong_subject",
    "wrong_criterion",
    "wrong_column",
    "bad_arithmetic",
    "uncited",
    "no_finding",
    "wrong_citation",
    "backwards",
    "superseded",
]
FIGURE_FAULTS = ("unsourced", "wrong_subject", "wrong_criterion", "wrong_column", "bad_arithmetic")


@dataclass(frozen=True)
class Briefing:
    findings: Sequence[Evidence]
    """`f1` is the first."""
    request: str
    subjects: Sequence[str]
    criteria: Sequence[str]
    lang: Language

    def finding(self, number: int) -> Evidence | None:
        return self.findings[number - 1] if 0 < number <= len(self.findings) else None


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    advice: str
    """For the writer's one repair."""
    at: int | None = None
    """Where its mark goes in the sentence; by default, at the end."""
    name: str = ""
    """The subject, criterion or column to which the figure does belong."""


@dataclass
class Figure:
    """A reference, a calculation or a typed figure, by its place in the draft's sentence."""

    start: int
    end: int
    sources: list[Evidence]
    printed: str | None = None
    """What code writes in its place; None if it stays as typed."""
    typed: Quantity | None = None
    working: str = ""
    labels: list[str] = field(default_factory=list)


@dataclass
class Sentence:
    draft: str
    body: str
    """Markdown, up to the final punctuation: a judge's mark goes after it."""
    ending: str
    cited: list[Evidence]
    faults: list[Fault]


def citation(findings: Iterable[Evidence]) -> str:
    ids = dict.fromkeys(excerpt.id for finding in findings for excerpt in finding.excerpts)
    return f" \ue000{' '.join(ids)}\ue001" if ids else ""


def without_reserved(text: str) -> str:
    return _RESERVED.sub("", text)


def foreign(text: str) -> str:
    """A document's or a model's words, as Markdown in which no `[1]` can pass for a citation."""
    return escape(_OWN_MARK.sub(r"⟦\1⟧", without_reserved(text)))
