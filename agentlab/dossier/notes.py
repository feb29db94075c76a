"""What the steps of a dossier have established so far."""

from dataclasses import dataclass, field

from agentlab.dossier.corpus import Place
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.schemas import Finding, Plan


@dataclass
class TaskNotes:
    findings: list[Finding] = field(default_factory=list)
    """Only those whose quote is in its file, with the file's own words."""
    unanswered: list[str] = field(default_factory=list)
    rejected: int = 0
    """Findings that failed their check at first; `dropped` still did after the repair."""
    dropped: int = 0
    failure: str | None = None
    short_of_money: bool = False


@dataclass(frozen=True)
class Prose:
    """Part of a section. `[n]` in the text cites `cited[n - 1]`."""

    text: str
    cited: list[Finding]
    unwritten: list[Finding]
    """Findings that no writer took up, which are listed as they stand."""


@dataclass
class Notes:
    plan: Plan
    planner_failure: str | None = None
    tasks: dict[int, TaskNotes] = field(default_factory=dict)
    places: dict[tuple[str, str], Place] = field(default_factory=dict)
    prose: dict[tuple[int, int], Prose] = field(default_factory=dict)
    """By section and part."""
    writer_failures: dict[int, str] = field(default_factory=dict)
    figures_rejected: int = 0
    figures_marked: int = 0

    def tasks_of(self, section: int) -> list[int]:
        if section == DECISION:
            return sorted(self.tasks)
        return self.plan.sections[section - 1].tasks

    def findings_of(self, section: int) -> list[Finding]:
        return [f for task in self.tasks_of(section) for f in self.tasks[task].findings]

    def unanswered(self) -> list[str]:
        return [question for task in sorted(self.tasks) for question in self.tasks[task].unanswered]

    def shortfalls(self) -> list[str]:
        """Why the dossier is partial; empty if it is complete."""
        tasks = sorted(self.tasks.items())
        return [
            *([f"the planner failed ({self.planner_failure})"] if self.planner_failure else []),
            *(f"task {n} failed ({task.failure})" for n, task in tasks if task.failure),
            *(
                f"no finding of task {n} passed its check"
                for n, task in tasks
                if task.dropped and not task.findings
            ),
            *(f"the budget cut task {n} short" for n, task in tasks if task.short_of_money),
            *(
                f"{'the decision' if n == DECISION else f'section {n}'} is incomplete ({why})"
                for n, why in sorted(self.writer_failures.items())
            ),
            *([f"{self.figures_marked} figure(s) have no source"] if self.figures_marked else []),
        ]
