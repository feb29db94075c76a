"""What the steps of a dossier have established so far."""

from dataclasses import dataclass, field

from agentlab.dossier.evidence.record import Evidence
from agentlab.dossier.prose.parts import FIGURE_FAULTS, Fault, Sentence
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.schemas import Plan


@dataclass
class TaskNotes:
    findings: list[Evidence] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    rejected: int = 0
    """Findings that were sent back; `dropped` were still refused after the repair."""
    dropped: int = 0
    failure: str | None = None
    short_of_money: bool = False


@dataclass(frozen=True)
class Prose:
    """Part of a section."""

    sentences: list[Sentence]
    unwritten: list[Evidence]
    """Findings that no writer took up, which are listed as they stand."""


@dataclass
class Notes:
    plan: Plan
    planner_failure: str | None = None
    dropped_subjects: list[str] = field(default_factory=list)
    tasks: dict[int, TaskNotes] = field(default_factory=dict)
    prose: dict[tuple[int, int], Prose] = field(default_factory=dict)
    """By section and part."""
    writer_failures: dict[int, str] = field(default_factory=dict)
    sent_back: list[Fault] = field(default_factory=list)
    """The faults of the first drafts."""
    disowned: list[Sentence | Evidence] = field(default_factory=list)
    """The sentences and the table's cells that the judge found unsupported."""
    is_half_judged: bool = False

    def tasks_of(self, section: int) -> list[int]:
        if section == DECISION:
            return sorted(self.tasks)
        return self.plan.sections[section - 1].tasks

    def findings_of(self, section: int) -> list[Evidence]:
        found = (f for task in self.tasks_of(section) for f in self.tasks[task].findings)
        return list(dict.fromkeys(found))

    def unanswered(self) -> list[str]:
        return [question for task in sorted(self.tasks) for question in self.tasks[task].unanswered]

    def sentences(self) -> list[Sentence]:
        return [one for _, prose in sorted(self.prose.items()) for one in prose.sentences]

    def checks(self) -> dict[str, int]:
        """What each check stopped: sent back for a repair, then dropped or marked."""
        # A superseded figure ends with a label, not a mark.
        marked = [f for one in self.sentences() for f in one.faults if f.kind != "superseded"]
        figures_rejected = sum(fault.kind in FIGURE_FAULTS for fault in self.sent_back)
        figures_marked = sum(fault.kind in FIGURE_FAULTS for fault in marked)
        return {
            "quotes_rejected": sum(task.rejected for task in self.tasks.values()),
            "quotes_dropped": sum(task.dropped for task in self.tasks.values()),
            "figures_rejected": figures_rejected,
            "figures_marked": figures_marked,
            "sentences_rejected": len(self.sent_back) - figures_rejected,
            "sentences_marked": len(marked) - figures_marked + len(self.disowned),
        }

    def shortfalls(self) -> list[str]:
        """Why the dossier is partial; empty if it is complete."""
        reasons = []
        if self.planner_failure:
            reasons.append(f"the planner failed ({self.planner_failure})")
        for number, task in sorted(self.tasks.items()):
            if task.failure:
                reasons.append(f"task {number} failed ({task.failure})")
            if task.dropped and not task.findings:
                reasons.append(f"no finding of task {number} passed its check")
            if task.short_of_money:
                reasons.append(f"the budget cut task {number} short")
        for number, why in sorted(self.writer_failures.items()):
            name = "the decision" if number == DECISION else f"section {number}"
            reasons.append(f"{name} is incomplete ({why})")
        checks = self.checks()
        if checks["figures_marked"]:
            reasons.append(f"{checks['figures_marked']} figure(s) have no source")
        if checks["sentences_marked"]:
            reasons.append(f"{checks['sentences_marked']} sentence(s) are marked as unsupported")
        if self.is_half_judged:
            reasons.append("the judge did not read every sentence")
        return reasons
