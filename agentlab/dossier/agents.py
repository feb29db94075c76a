"""The dossier's agents: which prompt each gets, and what it is shown."""

from collections.abc import Mapping, Sequence
from typing import Any

from google.genai import types

from agentlab.dossier.case import Case
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.schemas import Draft, Finding, Plan, Research, Task, Verdicts
from agentlab.dossier.tools import as_json, best_passages, corpus_tools
from agentlab.model.agent import Agent

LISTED_DOCUMENTS = 30
PREFETCHED_PASSAGES = 12
FINDING_TOKENS = 130
PROSE_TOKENS_PER_FINDING = 55
DECISION_TOKENS = 300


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
    name: str, task: Task, plan: Plan, case: Case, *, prefetch: bool, leave_usd: float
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
    sections: Mapping[int, Sequence[Finding]],
    findings: Sequence[Finding],
    unanswered: Sequence[str],
    plan: Plan,
    case: Case,
    *,
    leave_usd: float,
    repair: Mapping[str, Any] | None = None,
) -> Agent:
    """`findings` are all that the call sees, and what its `[n]` refer to."""
    written = {id(f) for number, facts in sections.items() if number != DECISION for f in facts}
    numbers = {id(finding): n for n, finding in enumerate(findings, start=1)}
    payload = {
        "language": plan.language,
        "outline": [section.title for section in plan.sections],
        "write": [
            {"section": number, "decision": True, "request": case.request, "unknown": unanswered}
            if number == DECISION
            else {
                "section": number,
                "title": plan.sections[number - 1].title,
                "findings": [numbers[id(finding)] for finding in facts],
            }
            for number, facts in sections.items()
        ],
        # The decision weighs what the sections establish: it has no use for their quotes.
        "findings": [
            {"n": numbers[id(finding)]}
            | finding.model_dump(
                exclude_defaults=True, exclude=None if id(finding) in written else {"file", "quote"}
            )
            for finding in findings
        ],
    }
    prompts = [case.prompts["writer"], *([case.prompts["writer_repair"]] if repair else [])]
    return Agent(
        f"{name}/repair" if repair else name,
        "writer",
        "\n\n".join(prompts),
        _message(payload | dict(repair or {})),
        answer_tokens=PROSE_TOKENS_PER_FINDING * len(written)
        + DECISION_TOKENS * (DECISION in sections),
        schema=Draft,
        leave_usd=leave_usd,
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
