"""One research task: a sub-agent, the check of its quotes, and one repair."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from agentlab.dossier import agents
from agentlab.dossier.binding.names import Names
from agentlab.dossier.case import Case
from agentlab.dossier.corpus import Corpus
from agentlab.dossier.evidence import check_finding
from agentlab.dossier.notes import Notes, TaskNotes
from agentlab.dossier.schemas import Finding, Research, Task
from agentlab.figures.text import fold
from agentlab.model.agent import Agent, AgentFailed, Ask

_PASSAGES_TRIED = 8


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
    return TaskNotes(
        findings=findings,
        unanswered=answer.unanswered or ([] if findings else [task.question]),
        rejected=len(rejected),
        dropped=max(0, len(rejected) - (len(distinct) - before)),
    )


def _sift(
    findings: Sequence[Finding], notes: Notes, case: Case
) -> tuple[list[Finding], list[tuple[Finding, str]]]:
    spelling = {fold(subject): subject for subject in notes.plan.subjects}
    kept, rejected = [], []
    for finding in findings:
        located = check_finding(finding, case.corpus)
        if isinstance(located, str) and (file := _true_file(finding, case.corpus)):
            finding = finding.model_copy(update={"file": file})
            located = check_finding(finding, case.corpus)
        if isinstance(located, str):
            rejected.append((finding, located))
            continue
        notes.places[finding.file, located.text] = located.place
        subject = spelling.get(fold(finding.subject), finding.subject)
        kept.append(finding.model_copy(update={"quote": located.text, "subject": subject}))
    return kept, rejected


def _true_file(finding: Finding, corpus: Corpus) -> str | None:
    """The one file that holds the quote, if the quote or that file names the finding's subject.

    Otherwise the mistake may be the quote: a rival's sentence, under the right file's name.
    """
    nearest = {passage.file for passage in corpus.search(finding.quote, _PASSAGES_TRIED)}
    holders = [file for file in nearest if corpus.locate(file, finding.quote)]
    if len(holders) != 1:
        return None
    [file] = holders
    names = Names({finding.subject: finding.subject})
    on_subject = names.find(f"{finding.quote}\n{file}\n{corpus.title(file)}")
    return file if on_subject or not finding.subject else None


def _grouped(findings: list[Finding]) -> list[Finding]:
    """By criterion, then subject, each in the order in which it first came."""
    criteria = list(dict.fromkeys(finding.criterion for finding in findings))
    subjects = list(dict.fromkeys(finding.subject for finding in findings))
    return sorted(findings, key=lambda f: (criteria.index(f.criterion), subjects.index(f.subject)))
