"""One research task: a sub-agent, the reading of what it points at, and one repair."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agentlab.dossier import agents
from agentlab.dossier.case import Case
from agentlab.dossier.evidence.reading import Reader, Refused
from agentlab.dossier.evidence.record import Evidence
from agentlab.dossier.evidence.rivals import amendment_of, better_fit, in_dispute
from agentlab.dossier.notes import TaskNotes
from agentlab.dossier.schemas import Finding, Plan, Research, Task
from agentlab.dossier.wording import language_of
from agentlab.figures.text import fold
from agentlab.model.agent import Agent, AgentFailed, Ask

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass
class _Sifted:
    sound: list[Evidence] = field(default_factory=list)
    doubted: list[Evidence] = field(default_factory=list)
    """As they stand, labelled, unless a repair gives their facts again."""
    problems: list[tuple[Finding, str]] = field(default_factory=list)
    refused: int = 0


async def research(agent: Agent, task: Task, plan: Plan, case: Case, ask: Ask) -> TaskNotes:
    reader = Reader(case.corpus, plan.subjects, language_of(plan.language))
    answer = Research.model_validate_json((await ask(agent)).text)
    first = await asyncio.to_thread(_sift, answer.findings, task, reader)
    second = _Sifted()
    if first.problems:
        repair = await agents.research_repair(agent, first.problems, task, plan, case)
        with suppress(AgentFailed):  # The findings that passed are still good.
            again = Research.model_validate_json((await ask(repair)).text)
            second = await asyncio.to_thread(_sift, again.findings, task, reader)

    repaired = [*second.sound, *second.doubted]
    redone = {(evidence.subject, evidence.criterion) for evidence in repaired}
    standing = [one for one in first.doubted if (one.subject, one.criterion) not in redone]
    findings = _distinct([*first.sound, *standing, *repaired])
    regained = len(findings) - len(_distinct([*first.sound, *first.doubted]))

    known = [case.request, task.question, *task.criteria, *plan.subjects]
    known += [f"{one.text} {one.context}" for found in findings for one in found.excerpts]
    known_digits = set(_DIGITS.findall(" ".join(known)))

    def sourced(label: str) -> str:
        """Gaps and criteria are printed too, and nothing is cited for their figures."""
        return _DIGITS.sub(lambda digits: digits[0] if digits[0] in known_digits else "[…]", label)

    gaps = [sourced(gap) for gap in dict.fromkeys(answer.unanswered) if gap.strip()]
    return TaskNotes(
        findings=[replace(found, criterion=sourced(found.criterion)) for found in findings],
        unanswered=gaps or ([] if findings or first.problems else [task.question]),
        rejected=len(first.problems),
        dropped=max(0, first.refused - max(0, regained)),
    )


def _sift(findings: Sequence[Finding], task: Task, reader: Reader) -> _Sifted:
    spellings = {fold(criterion): criterion for criterion in task.criteria}
    sifted = _Sifted()
    read: list[tuple[Finding, Evidence]] = []
    for finding in findings:
        finding.criterion = spellings.get(fold(finding.criterion), finding.criterion)
        try:
            read.append((finding, reader.read(finding)))
        except Refused as refusal:
            sifted.problems.append((finding, str(refusal)))
            sifted.refused += 1
    for finding, evidence in read:
        if amendment := amendment_of(evidence, reader):
            sifted.problems.append((finding, f"{amendment.excerpt.id} may replace it"))
            sifted.doubted += in_dispute(evidence, amendment)
        elif neighbour := better_fit(evidence, [other for _, other in read], reader):
            sifted.problems.append((finding, f"the criterion is named in {neighbour.id} instead"))
            sifted.doubted.append(replace(evidence, doubtful=True))
        else:
            sifted.sound.append(evidence)
    return sifted


def _distinct(findings: Sequence[Evidence]) -> list[Evidence]:
    """Each as it was last given, by criterion and then subject, in the order in which they came."""
    latest = {(f.subject, f.criterion, f.excerpt.id, f.value): f for f in findings}.values()
    criteria = list(dict.fromkeys(finding.criterion for finding in latest))
    subjects = list(dict.fromkeys(finding.subject for finding in latest))
    return sorted(latest, key=lambda f: (criteria.index(f.criterion), subjects.index(f.subject)))
