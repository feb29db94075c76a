"""The dossier's text. Code writes all but the prose: table, contradictions, gaps and limits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agentlab.dossier.case import Case
from agentlab.dossier.corpus import Excerpt
from agentlab.dossier.evidence.record import Evidence, spelled_out, table_labels
from agentlab.dossier.notes import Notes, Prose
from agentlab.dossier.prose.checking import labelled, marked, standing_labels
from agentlab.dossier.prose.parts import CITATION, citation, foreign
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.wording import wording
from agentlab.figures.escaping import escape
from agentlab.figures.text import fold

MOST_UNREADABLE = 30


@dataclass(frozen=True)
class Source:
    number: int
    excerpt: Excerpt
    cells: frozenset[int]
    """Of a row, those that findings point at."""


@dataclass(frozen=True)
class Dossier:
    title: str
    language: str
    notices: list[str]
    findings: str
    """Markdown from the decision to the gaps, with citations still as `CITATION` finds them."""
    appendix: str
    sources: dict[str, Source]
    """By excerpt id, numbered as they are first cited."""

    @property
    def body(self) -> str:
        """What the rubric scores: neither the request nor the quotes of the source list."""
        return CITATION.sub(self._numbers, self.findings)

    @property
    def markdown(self) -> str:
        words = wording(self.language)
        lines = []
        for source in self.sources.values():
            excerpt = source.excerpt
            quoted = words["quote"].format(escape(excerpt.text))
            frame = f" ({escape(excerpt.context)})" if excerpt.cells else ""
            where = escape(self.where(excerpt))
            lines.append(f"{source.number}. {where}{words['colon']}{quoted}{frame}")
        blocks = [
            f"# {foreign(self.title)}",
            *(f"> {notice}" for notice in self.notices),
            self.body,
            self.appendix,
            *_titled(words["sources"], "\n".join(lines)),
        ]
        return "\n\n".join(blocks) + "\n"

    @property
    def citations(self) -> list[dict[str, Any]]:
        excerpts = (source.excerpt for source in self.sources.values())
        return [
            {"file": e.file, "quote": e.text, "context": e.context, e.place.kind: e.place.number}
            for e in excerpts
        ]

    def where(self, excerpt: Excerpt) -> str:
        return (
            f"{excerpt.file}, {wording(self.language)[excerpt.place.kind]} {excerpt.place.number}"
        )

    def cited_by(self, mark: re.Match[str]) -> list[Source]:
        return sorted((self.sources[id_] for id_ in mark[1].split()), key=lambda s: s.number)

    def _numbers(self, mark: re.Match[str]) -> str:
        return f"[{', '.join(str(source.number) for source in self.cited_by(mark))}]"


def assemble(notes: Notes, case: Case, *, simulated: bool) -> Dossier:
    parts = _Parts(notes, case)
    words, findings = parts.words, parts.findings
    text = "\n\n".join(parts.body())
    request = "\n".join(
        f"> {foreign(line)}  " for line in case.request.splitlines() if line.strip()
    )
    appendix = [
        *_titled(words["limits"], _bullets(parts.limits())),
        *_titled(words["request"], request),
    ]
    notices = [words["simulated"]] if simulated else []
    if notes.shortfalls():
        notices.append(words["partial"])

    excerpts = {excerpt.id: excerpt for finding in findings for excerpt in finding.excerpts}
    cited = dict.fromkeys(id_ for ids in CITATION.findall(text) for id_ in ids.split())
    sources = {}
    for number, id_ in enumerate(cited, start=1):
        cells = {f.cell for f in findings if f.excerpt.id == id_ and f.cell is not None}
        sources[id_] = Source(number, excerpts[id_], frozenset(cells))
    plan = notes.plan
    return Dossier(plan.title, plan.language, notices, text, "\n\n".join(appendix), sources)


def _titled(title: str, text: str) -> list[str]:
    return [f"## {title}", text] if text else []


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


class _Parts:
    def __init__(self, notes: Notes, case: Case) -> None:
        self.notes, self.case = notes, case
        self.language = notes.plan.language
        self.words = wording(self.language)
        self.findings = notes.findings_of(DECISION)
        self.facts: dict[tuple[str, str], list[Evidence]] = {}
        for finding in self.findings:
            self.facts.setdefault((finding.subject, fold(finding.criterion)), []).append(finding)

    def body(self) -> Iterator[str]:
        plan, words = self.notes.plan, self.words
        fallback = words["no_decision" if self.findings else "nothing"]
        title = words["decision" if len(plan.subjects) > 1 else "answer"]
        yield from _titled(title, self._section(DECISION) or fallback)
        yield from _titled(words["comparison"], self._table())
        for number, section in enumerate(plan.sections, start=1):
            yield from _titled(foreign(section.title), self._section(number) or words["nothing"])
        yield from _titled(words["contradictions"], _bullets(self._contradictions()))
        yield from _titled(words["unanswered"], _bullets(map(foreign, self.notes.unanswered())))

    def limits(self) -> Iterator[str]:
        notes, plan, words = self.notes, self.notes.plan, self.words
        colon = words["colon"]
        if notes.planner_failure:
            yield f"{words['planner_failed']} ({escape(notes.planner_failure)})."
        if notes.dropped_subjects:
            yield f"{words['dropped_subjects']}{colon}{foreign(', '.join(notes.dropped_subjects))}."
        for number, task in sorted(notes.tasks.items()):
            question = foreign(plan.tasks[number - 1].question)
            if task.failure:
                yield f"{words['task_failed']}{colon}{question} ({escape(task.failure)})."
            elif task.short_of_money:
                yield f"{words['task_short']}{colon}{question}."
        for number, why in sorted(notes.writer_failures.items()):
            if number == DECISION:
                yield f"{words['decision_failed']} ({escape(why)})."
            else:
                title = foreign(plan.sections[number - 1].title)
                yield f"{words['writer_failed']}{colon}{title} ({escape(why)})."
        checks = notes.checks()
        for check, label in (
            ("quotes_dropped", "dropped"),
            ("figures_marked", "marked"),
            ("sentences_marked", "marked_sentences"),
        ):
            if checks[check]:
                yield f"{words[label]}{colon}{checks[check]}."
        if notes.is_half_judged:
            yield f"{words['unjudged']}."
        unreadable = sorted(self.case.corpus.unreadable.items())
        for file, why in unreadable[:MOST_UNREADABLE]:
            yield f"{words['unreadable']}{colon}{foreign(file)} ({foreign(why)})."
        if more := unreadable[MOST_UNREADABLE:]:
            yield f"{words['more_unreadable']}{colon}{len(more)}."

    def _section(self, number: int) -> str:
        parts = [prose for (n, _), prose in sorted(self.notes.prose.items()) if n == number]
        return "\n\n".join(block for prose in parts for block in self._prose(prose) if block)

    def _prose(self, prose: Prose) -> tuple[str, str]:
        text = ""
        for sentence in prose.sentences:
            is_disowned = any(sentence is other for other in self.notes.disowned)
            mark = marked("judged", self.language) if is_disowned else ""
            text += sentence.body + mark + sentence.ending
        return text.strip(), _bullets(map(self._listed, prose.unwritten))

    def _listed(self, finding: Evidence) -> str:
        subject = f"{foreign(finding.subject)}{self.words['colon']}" if finding.subject else ""
        said = self.words["quote"].format(" ".join(map(spelled_out, finding.excerpts)))
        labels = [] if finding.status == "current" else [self.words[f"label_{finding.status}"]]
        return subject + foreign(said) + labelled(labels) + citation([finding])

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
            [self.words["criterion"], *map(foreign, plan.subjects)],
            ["---"] * (len(plan.subjects) + 1),
            *(
                [foreign(name[0].upper() + name[1:]), *(self._cell(s, key) for s in plan.subjects)]
                for key, name in criteria.items()
            ),
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _cell(self, subject: str, criterion: str) -> str:
        current = [f for f in self.facts.get((subject, criterion), []) if f.status != "superseded"]
        if not current:
            return self.words["not_found"]
        if any(finding.status == "disputed" for finding in current):
            return self._values(current, "or") + labelled([self.words["label_disputed"]])
        return self._values(current)

    def _values(self, findings: Sequence[Evidence], joint: str = "") -> str:
        """Each value once, with all its sources."""
        by_value: dict[str, list[Evidence]] = {}
        for finding in findings:
            labels = table_labels(finding, f"{finding.subject} {finding.criterion}")
            if finding.doubtful:
                labels += standing_labels(finding, self.language)[-1:]
            value = foreign(finding.value or spelled_out(finding.excerpt)) + labelled(labels)
            if finding in self.notes.disowned:
                value += marked("judged", self.language)
            by_value.setdefault(value, []).append(finding)
        separator = f" {self.words[joint]} " if joint else ", "
        return separator.join(value + citation(same) for value, same in by_value.items())

    def _contradictions(self) -> Iterator[str]:
        words = self.words
        for rivals in self.facts.values():
            topic = foreign(", ".join(filter(None, (rivals[0].subject, rivals[0].criterion))))
            opening = f"{topic}{words['colon']}" if topic else ""
            replaced = [finding for finding in rivals if finding.status == "superseded"]
            others = [finding for finding in rivals if finding.status != "superseded"]
            if any(finding.status == "disputed" for finding in others):
                yield f"{opening}{words['disputed']}, {self._values(others, 'or')}."
            if replaced:
                now = f", {words['now']} {self._values(others, 'or')}" if others else ""
                yield f"{opening}{words['superseded']}, {self._values(replaced, 'or')}{now}."
