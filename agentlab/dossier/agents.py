"""The dossier's agents: which prompt each gets, and what it is shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from google.genai import types

from agentlab.dossier.case import Case
from agentlab.dossier.notes import Notes
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.schemas import Draft, Finding, Plan, Research, Task, Verdicts
from agentlab.dossier.tools import as_json, best_passages, corpus_tools
from agentlab.model.agent import Agent

LISTED_DOCUMENTS = 30
PREFETCHED_PASSAGES = 16
FINDING_TOKENS = 130
PROSE_TOKENS_PER_FINDING = 45
DECISION_TOKENS = 250

Sections = Mapping[int, Sequence[Finding]]
"""The findings of each section that one call writes."""


def planner(case: Case) -> Agent:
    corpus = case.corpus
    files = list(corpus.files)
    if len(files) > LISTED_DOCUMENTS:
        closest = corpus.search(case.request, 2 * LISTED_DOCUMENTS)
        files = list(dict.fromkeys(passage.file for passage in closest))[:LISTED_DOCUMENTS]
    payload = {"request": case.request, "documents": {file: corpus.title(file) for file in files}}
    answer_tokens = min(100 + len(case.request) // 3, 2_000)
    return Agent("plan", "planner", case.prompts["planner"], _message(payload), answer_tokens, Plan)


async def researcher(
    name: str, task: Task, plan: Plan, case: Case, *, prefetch: bool, leave_usd: Callable[[], float]
) -> Agent:
    cells = [f"{subject} {criterion}" for subject in plan.subjects for criterion in task.criteria]
    payload: dict[str, Any] = {"task": _brief(task, plan)}
    if prefetch:
        queries = [*cells, f"{task.question} {task.keywords}"]
        at_least = 0 if cells else PREFETCHED_PASSAGES
        payload["passages"] = await best_passages(case.corpus, queries, at_least=at_least)
    return Agent(
        name,
        "researcher",
        case.prompts["researcher"],
        _message(payload),
        answer_tokens=FINDING_TOKENS * (len(cells) or 8),
        schema=Research,
        tools=corpus_tools(case),
        leave_usd=leave_usd,
    )


async def research_repair(
    first: Agent, rejected: Sequence[tuple[Finding, str]], task: Task, plan: Plan, case: Case
) -> Agent:
    queries = [f"{finding.subject} {finding.quote}" for finding, _ in rejected]
    payload = {
        "task": _brief(task, plan),
        "rejected": [finding.model_dump() | {"problem": problem} for finding, problem in rejected],
        "passages": await best_passages(case.corpus, queries),
    }
    return Agent(
        f"{first.task}/repair",
        "researcher",
        case.prompts["researcher_repair"],
        _message(payload),
        answer_tokens=FINDING_TOKENS * len(rejected),
        schema=Research,
        leave_usd=first.leave_usd,
    )


def writer(
    name: str,
    sections: Sections,
    notes: Notes,
    case: Case,
    *,
    leave_usd: Callable[[], float],
    repair: Mapping[str, Any] | None = None,
) -> Agent:
    plan = notes.plan
    numbers = {id(finding): n for n, finding in enumerate(cited_by(sections), start=1)}

    def brief(number: int) -> dict[str, Any]:
        if number != DECISION:
            findings = [
                {"n": numbers[id(f)]} | f.model_dump(exclude_defaults=True)
                for f in sections[number]
            ]
            return {"title": plan.sections[number - 1].title, "findings": findings}
        # The decision has no use for quotes, nor for a second copy of what the call already sees.
        shown = {id(f) for other in sections if other != DECISION for f in sections[other]}
        claims: dict[str, list[list[int | str]]] = {}
        for f in (finding for finding in sections[number] if id(finding) not in shown):
            status = [] if f.status == "current" else [f.status]
            claims.setdefault(f.criterion, []).append([numbers[id(f)], f.claim, *status])
        request = {"request": case.request, "subjects": plan.subjects}
        return {"decision": request, "claims": claims, "unknown": notes.unanswered()}

    payload = {
        "language": plan.language,
        "outline": [section.title for section in plan.sections],
        "write": [{"section": number} | brief(number) for number in sections],
    }
    prompts = [case.prompts["writer"], *([case.prompts["writer_repair"]] if repair else [])]
    return Agent(
        f"{name}/repair" if repair else name,
        "writer",
        "\n\n".join(prompts),
        _message(payload | dict(repair or {})),
        answer_tokens=prose_tokens(sections),
        schema=Draft,
        leave_usd=leave_usd,
    )


def cited_by(sections: Sections) -> list[Finding]:
    """The findings that a writer call sees, in the order of their numbers."""
    return list({id(f): f for findings in sections.values() for f in findings}.values())


def prose_tokens(sections: Sections) -> int:
    return sum(
        DECISION_TOKENS if number == DECISION else PROSE_TOKENS_PER_FINDING * len(findings)
        for number, findings in sections.items()
    )


def judge(questions: Sequence[str], body: str, case: Case) -> Agent:
    payload = {"questions": dict(enumerate(questions, start=1)), "dossier": body}
    answer_tokens = 20 * len(questions)
    return Agent(
        "judge", "judge", case.prompts["judge"], _message(payload), answer_tokens, Verdicts
    )


def _brief(task: Task, plan: Plan) -> dict[str, Any]:
    return task.model_dump() | {"subjects": plan.subjects, "language": plan.language}


def _message(payload: Mapping[str, Any]) -> list[types.Part]:
    return [types.Part(text=as_json(payload))]
