"""A finished analysis, and its JSON document."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from agentlab.analyst.report.edition import Edition
from agentlab.errors import ExitCode
from agentlab.runs.events import Status

REPORT = "rapport.md"


class Checks(BaseModel):
    """The figures of a report by verdict. One that code wrote is verified by construction."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    verified: int = 0
    wrong: int = 0
    unchecked: int = 0
    from_code: int = 0


class Outcome(BaseModel):
    """What the journal's last line keeps. It names no member, since some are people."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    checks: Checks
    written_by: str
    """`code`, or the model's name."""
    charts: tuple[str, ...]


@dataclass(frozen=True)
class Analysis:
    folder: Path
    edition: Edition
    markdown: str
    outcome: Outcome
    status: Status
    reason: str | None
    """Why the model did not write the report, when one was asked to."""
    simulated: bool
    calls: int
    cost_usd: float | None
    changed: tuple[str, ...]
    """The inputs that differed when the run was resumed."""
    was_complete: bool = False
    """Nothing was written: `markdown` is the report, and `edition` only has its figures."""

    @property
    def exit_code(self) -> ExitCode:
        if self.status == "stopped":
            return ExitCode.STOPPED
        failed = self.status == "partial" or self.outcome.checks.wrong
        return ExitCode.CHECK_FAILED if failed else ExitCode.DONE

    def as_json(self) -> dict[str, Any]:
        report = self.edition.report
        return {
            "status": self.status,
            "reason": self.reason,
            "simulated": self.simulated,
            "folder": str(self.folder),
            **report.totals,
            "findings": [
                {
                    "kind": finding.kind,
                    "text": str(finding.text),
                    "amount": round(float(finding.amount), 2),
                    "members": dict(finding.members),
                }
                for finding in report.findings
            ],
            "checks": self.outcome.checks.model_dump(),
            "written_by": self.outcome.written_by,
            "charts": list(self.outcome.charts),
            "calls": self.calls,
            "cost_usd": self.cost_usd,
            "changed": list(self.changed),
        }
