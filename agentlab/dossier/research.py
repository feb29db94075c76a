"""One research task: a sub-agent, the check of its quotes, and one repair."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from agentlab.dossier import agents
from agentlab.dossier.attribution import true_file, true_subject
from agentlab.dossier.case import Case
from agentlab.dossier.evidence import check_finding, unsupported_figures
from agentlab.dossier.notes import Notes, TaskNotes
from agentlab.dossier.schemas import Finding, Research, Task
from agentlab.dossier.wording import language_of
from agentlab.figures.text import fold
from agentlab.model.agent import Agent, AgentFailed, Ask


async def research(agent: Agent, task: Task, notes: Notes, case: Case, ask: Ask) -> TaskNotes:
    answer = Research.model_validate_json((await ask(agent)).text)
    kept, rejected = await asyncio.to_thread(_sift, answer.findings, notes, case)
    repaired: list[Finding] = []
    if rejected:
        repair = await agents.research_repair(agent, rejected, task, notes.plan, case)
        with suppress(AgentFailed):  # The findings that passed are still good.
            second = Research.model_validate_json((await ask(repair)).text)
            repaired, _ = await asyncio.to_thread(_sift, second.findings, notes, case)
    distinct = {(f.subject, f.criterion, f.file, f.quote): f for f in kept}
    before = len(distinct)
    for finding in repaired:
        distinct.setdefault(
            (finding.subject, finding.criterion, finding.file, finding.quote), finding
        )
    findings = _grouped(list(distinct.values()))
    asked = "\n".join([case.request, task.question, *task.criteria, *notes.plan.subjects])

    def sourced(label: str) -> str:
        """Gaps and criteria are printed too, and come with no quote to hold their figures."""
        if not any(map(str.isdigit, label)):
            return label
        lang = language_of(notes.plan.language)
        figures = unsupported_figures(label, findings, request=asked, lang=lang)
        notes.figures_rejected += len(figures)
        for figure in sorted(figures, key=lambda figure: figure.end, reverse=True):
            label = f"{label[: figure.start]}[…]{label[figure.end :]}"
        return label

    gaps = [sourced(gap) for gap in dict.fromkeys(answer.unanswered) if gap.strip()]
    return TaskNotes(
        findings=[f.model_copy(update={"criterion": sourced(f.criterion)}) for f in findings],
        unanswered=gaps or ([] if findings or rejected else [task.question]),
        rejected=len(rejected),
        dropped=max(0, len(rejected) - (len(distinct) - before)),
    )


def _sift(
    findings: Sequence[Finding], notes: Notes, case: Case
) -> tuple[list[Finding], list[tuple[Finding, str]]]:
    spelling = {fold(subject): subject for subject in notes.plan.subjects}
    kept, rejected = [], []
    for given in findings:
        subject = spelling.get(fold(given.subject), given.subject)
        # A model that has copied the sentence as its claim may not copy it again.
        quote = given.quote.strip() or given.claim
        finding = given.model_copy(update={"subject": subject, "quote": quote})
        located = check_finding(finding, case.corpus)
        if isinstance(located, str) and (file := true_file(finding, case.corpus)):
            finding.file = file
            located = check_finding(finding, case.corpus)
        if isinstance(located, str):
            rejected.append((finding, located))
        elif rival := true_subject(finding, notes.plan.subjects, case.corpus):
            rejected.append((finding, f"the quote is about {rival}, not {subject}"))
        else:
            finding.quote = located.text
            if finding.claim.rstrip()[-1:] in ("", "?"):  # It states nothing.
                finding.claim = " ".join(located.text.split())
            notes.places[finding.file, located.text] = located.place
            kept.append(finding)
    return kept, rejected


def _grouped(findings: list[Finding]) -> list[Finding]:
    """By criterion, then subject, each in the order in which it first came."""
    criteria = list(dict.fromkeys(finding.criterion for finding in findings))
    subjects = list(dict.fromkeys(finding.subject for finding in findings))
    return sorted(findings, key=lambda f: (criteria.index(f.criterion), subjects.index(f.subject)))
