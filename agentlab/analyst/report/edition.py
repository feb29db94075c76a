"""The report as it is published: code's own, with what a model contributed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agentlab.analyst.report.parts import Point, Report

if TYPE_CHECKING:
    from agentlab.analyst.agent import Contribution, Prose


@dataclass(frozen=True)
class Edition:
    """A model adds to the key figures and the findings, and can take none of them away."""

    report: Report
    question: str | None = None
    contribution: Contribution | None = None

    @property
    def notices(self) -> list[str]:
        """What must be known before reading."""
        phrases = []
        if self.contribution and self.contribution.simulated:
            phrases.append("report.simulated")
        if self.contribution and self.contribution.failure:
            phrases.append("report.by_code_instead")
        return [self.report.words.plain(phrase) for phrase in phrases]

    @property
    def authorship(self) -> str:
        by_model = self.contribution and not self.contribution.failure
        return self.report.words.plain("report.by_model" if by_model else "report.by_code")

    @property
    def answer(self) -> Prose | None:
        return self.contribution.answer if self.contribution else None

    @property
    def answer_remarks(self) -> Sequence[str]:
        return self.contribution.answer_remarks if self.contribution else ()

    @property
    def summary(self) -> Prose | None:
        return self.contribution.summary if self.contribution else None

    @property
    def comments(self) -> Sequence[Prose]:
        return self.contribution.trends if self.contribution else ()

    @property
    def model_charts(self) -> Mapping[str, bytes]:
        return self.contribution.charts if self.contribution else {}

    @property
    def model_advice(self) -> Sequence[Prose]:
        advice = self.contribution.recommendations if self.contribution else ()
        return advice[: len(self.report.recommendations)]

    @property
    def own_advice(self) -> Sequence[Point]:
        """Code's most important ones make up the number."""
        own = self.report.recommendations
        return own[: len(own) - len(self.model_advice)]
