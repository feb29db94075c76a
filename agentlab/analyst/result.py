"""A finished analysis, and its JSON document."""

from dataclasses import asdict, dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from agentlab.analyst.report.document import Draft
from agentlab.analyst.report.facts import breakdown_of
from agentlab.analyst.review import Checks
from agentlab.errors import ExitCode
from agentlab.runs.events import Status

REPORT = "rapport.md"
_MOST_MEMBERS_LISTED = 5_000


class Findings(BaseModel):
    """What the journal's last line keeps. It names no member, since some are people."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    checks: Checks
    written_by: str
    """`code`, or the model's name."""
    charts: tuple[str, ...]


@dataclass(frozen=True)
class Analysis:
    folder: Path
    draft: Draft
    markdown: str
    findings: Findings
    status: Status
    reason: str | None
    """Why the model did not write the report, when one was asked to."""
    simulated: bool
    calls: int
    cost_usd: float | None
    changed: tuple[str, ...]
    """The inputs that differed when the run was resumed."""

    @property
    def exit_code(self) -> ExitCode:
        if self.status == "stopped":
            return ExitCode.STOPPED
        failed = self.status == "partial" or self.findings.checks.wrong
        return ExitCode.CHECK_FAILED if failed else ExitCode.DONE

    def as_json(self) -> dict[str, Any]:
        facts, reading = self.draft.facts, self.draft.sales.reading
        return {
            "status": self.status,
            "reason": self.reason,
            "simulated": self.simulated,
            "folder": str(self.folder),
            "reading": {
                "rows": reading.rows,
                "measure": reading.measure,
                "quantity": reading.quantity,
                "date_column": reading.date_column,
                "currency": reading.currency,
                "notes": [getattr(note, self.draft.words.lang) for note in reading.notes],
            },
            "total": _number(facts.total.amount),
            "by_month": {month: _number(cell.amount) for month, cell in facts.months.items()},
            "undated": _number(facts.undated.amount) if facts.undated else 0,
            "by": {each.name: self._members(each.name) for each in self.draft.sales.dimensions},
            "checks": asdict(self.findings.checks),
            "written_by": self.findings.written_by,
            "charts": list(self.findings.charts),
            "calls": self.calls,
            "cost_usd": self.cost_usd,
            "changed": list(self.changed),
        }

    def _members(self, column: str) -> dict[str, float]:
        breakdown = breakdown_of(self.draft.sales, column, _MOST_MEMBERS_LISTED)
        amounts = {label: cell.amount for label, cell in breakdown.top.items()}
        for phrase, cell in breakdown.remainders.items():
            label = self.draft.words.plain(phrase)
            amounts[label] = amounts.get(label, 0) + cell.amount
        return {label: _number(amount) for label, amount in amounts.items()}


def _number(amount: Decimal) -> float:
    return float(amount) if amount % 1 else int(amount)
