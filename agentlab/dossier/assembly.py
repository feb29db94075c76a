"""The dossier as Markdown. Code renders all but the prose: table, gaps, limits and sources."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agentlab.dossier.case import Case
from agentlab.dossier.notes import Notes, Prose
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.schemas import Finding
from agentlab.dossier.wording import wording
from agentlab.figures.escaping import defuse, escape
from agentlab.figures.text import fold

MOST_UNREADABLE = 30
_CITATION = re.compile(r" ?\[(\d{1,4}(?:\s*[,;]\s*\d{1,4})*)\]")


@dataclass(frozen=True)
class Dossier:
    markdown: str
    body: str
    """What the rubric scores: neither the request nor the quotes of the source list."""
    citations: list[dict[str, Any]]


def assemble(notes: Notes, case: Case, *, simulated: bool) -> Dossier:
    page = _Page(notes, case)
    words = page.words
    body = "\n\n".join(page.body())
    request = "\n".join(f"> {escape(line)}  " for line in case.request.splitlines() if line.strip())
    blocks = [
        f"# {escape(notes.plan.title)}",
        *([f"> {words['simulated']}"] if simulated else []),
        *([f"> {words['partial']}"] if notes.shortfalls() else []),
        body,
        *_titled(words["limits"], _bullets(page.limits())),
        *_titled(words["request"], request),
        *_titled(words["sources"], "\n".join(page.source_lines())),
    ]
    citations = [
        {"file": file, "quote": quote, (place := notes.places[file, quote]).kind: place.number}
        for file, quote in page.sources
    ]
    return Dossier("\n\n".join(blocks) + "\n", body, citations)


def _titled(title: str, text: str) -> list[str]:
    return [f"## {title}", text] if text else []


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


class _Page:
    """Sources are numbered as they are first cited, so the blocks are built in reading order."""

    def __init__(self, notes: Notes, case: Case) -> None:
        self.notes, self.case = notes, case
        self.words = wording(notes.plan.language)
        self.findings = notes.findings_of(DECISION)
        self.sources: dict[tuple[str, str], int] = {}
        self.facts: dict[tuple[str, str], list[Finding]] = {}
        for finding in self.findings:
            self.facts.setdefault((finding.subject, fold(finding.criterion)), []).append(finding)

    def body(self) -> Iterator[str]:
        plan, words = self.notes.plan, self.words
        fallback = words["no_decision" if self.findings else "nothing"]
        yield from _titled(
            words["decision" if plan.subjects else "answer"], self._section(DECISION) or fallback
        )
        yield from _titled(words["comparison"], self._table())
        for number, section in enumerate(plan.sections, start=1):
            yield from _titled(escape(section.title), self._section(number) or words["nothing"])
        yield from _titled(words["contradictions"], _bullets(self._contradictions()))
        yield from _titled(words["unanswered"], _bullets(map(escape, self.notes.unanswered())))
        self._cite(self.findings)  # A finding that the writer passed over is still a source.

    def limits(self) -> Iterator[str]:
        notes, plan, words = self.notes, self.notes.plan, self.words
        colon = words["colon"]
        if notes.planner_failure:
            yield f"{words['planner_failed']} ({escape(notes.planner_failure)})."
        for number, task in sorted(notes.tasks.items()):
            question = escape(plan.tasks[number - 1].question)
            if task.failure:
                yield f"{words['task_failed']}{colon}{question} ({escape(task.failure)})."
            elif task.short_of_money:
                yield f"{words['task_short']}{colon}{question}."
        for number, why in sorted(notes.writer_failures.items()):
            if number == DECISION:
                yield f"{words['decision_failed']} ({escape(why)})."
            else:
                title = escape(plan.sections[number - 1].title)
                yield f"{words['writer_failed']}{colon}{title} ({escape(why)})."
        if dropped := sum(task.dropped for task in notes.tasks.values()):
            yield f"{words['dropped']}{colon}{dropped}."
        if notes.figures_marked:
            yield f"{words['marked']}{colon}{notes.figures_marked}."
        unreadable = sorted(self.case.corpus.unreadable.items())
        for file, why in unreadable[:MOST_UNREADABLE]:
            yield f"{words['unreadable']}{colon}{escape(file)} ({escape(why)})."
        if more := unreadable[MOST_UNREADABLE:]:
            yield f"{words['more_unreadable']}{colon}{len(more)}."

    def source_lines(self) -> Iterator[str]:
        for (file, quote), number in self.sources.items():
            place = self.notes.places[file, quote]
            where = f"{escape(file)}, {self.words[place.kind]} {place.number}"
            quoted = self.words["quote"].format(escape(quote))
            yield f"{number}. {where}{self.words['colon']}{quoted}"

    def _cite(self, findings: Sequence[Finding]) -> str:
        numbers = {
            self.sources.setdefault((f.file, f.quote), len(self.sources) + 1) for f in findings
        }
        return f" [{', '.join(map(str, sorted(numbers)))}]" if numbers else ""

    def _section(self, number: int) -> str:
        parts = [prose for (n, _), prose in sorted(self.notes.prose.items()) if n == number]
        return "\n\n".join(block for prose in parts for block in self._prose(prose) if block)

    def _prose(self, prose: Prose) -> tuple[str, str]:
        def renumbered(mark: re.Match[str]) -> str:
            numbers = map(int, re.findall(r"\d+", mark[1]))
            return self._cite([prose.cited[n - 1] for n in numbers if 0 < n <= len(prose.cited)])

        text = defuse(_CITATION.sub(renumbered, prose.text))
        return text, _bullets(escape(f.claim) + self._cite([f]) for f in prose.unwritten)

    def _table(self) -> str:
        plan = self.notes.plan
        criteria = {
            fold(criterion): criterion
            for number, task in enumerate(plan.tasks, start=1)
            if not self.notes.tasks[number].failure
            for criterion in task.criteria
        } | {fold(f.criterion): f.criterion for f in self.findings if f.subject in plan.subjects}
        criteria.pop("", None)
        if len(plan.subjects) < 2 or not criteria:
            return ""
        rows = [
            [self.words["criterion"], *map(escape, plan.subjects)],
            ["---"] * (len(plan.subjects) + 1),
            *(
                [escape(name[0].upper() + name[1:]), *(self._cell(s, key) for s in plan.subjects)]
                for key, name in criteria.items()
            ),
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _cell(self, subject: str, criterion: str) -> str:
        current = [f for f in self.facts.get((subject, criterion), []) if f.status != "superseded"]
        if not current:
            return self.words["not_found"]
        by_value: dict[str, list[Finding]] = {}
        for finding in current:
            by_value.setdefault(finding.value, []).append(finding)
        values = [(escape(value) + self._cite(same)).strip() for value, same in by_value.items()]
        if any(finding.status == "disputed" for finding in current):
            return f" {self.words['or']} ".join(values) + f" ({self.words['disputed_cell']})"
        return ", ".join(values)

    def _contradictions(self) -> Iterator[str]:
        words = self.words
        for rivals in self.facts.values():
            topic = escape(", ".join(filter(None, (rivals[0].subject, rivals[0].criterion))))
            said = {
                status: f" {words['or']} ".join(
                    f"{escape(f.value or f.claim)}{self._cite([f])}"
                    for f in rivals
                    if f.status == status
                )
                for status in ("disputed", "superseded", "current")
                if any(finding.status != "current" for finding in rivals)
            }
            if said.get("disputed"):
                both = f" {words['or']} ".join(filter(None, (said["disputed"], said["current"])))
                yield f"{topic}{words['colon']}{words['disputed']}, {both}."
            if said.get("superseded"):
                now = f", {words['now']} {said['current']}" if said["current"] else ""
                yield f"{topic}{words['colon']}{words['superseded']}, {said['superseded']}{now}."
