"""The dossier's agents: which prompt each gets, and what it is shown."""

from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any

from google.genai import types

from agentlab.dossier.case import Case
from agentlab.dossier.estimate import expected_findings
from agentlab.dossier.evidence.record import Evidence, spelled_out, table_labels
from agentlab.dossier.notes import Notes
from agentlab.dossier.schedule import DECISION
from agentlab.dossier.schemas import Draft, Finding, Plan, Research, Task, Verdicts
from agentlab.dossier.subjects import named_in
from agentlab.dossier.tools import Query, as_json, best_passages, corpus_tools
from agentlab.model.agent import Agent

LISTED_DOCUMENTS = 30
PREFETCHED_PASSAGES = 16
FINDING_TOKENS = 45
PROSE_TOKENS_PER_FINDING = 45
DECISION_TOKENS = 250
VERDICT_TOKENS = 20

Sections = Mapping[int, Sequence[Evidence]]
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


async def first_passages(task: Task, plan: Plan, case: Case) -> list[dict[str, Any]]:
    at_least = 0 if plan.subjects and task.criteria else PREFETCHED_PASSAGES
    return await best_passages(case.corpus, _first_queries(task, plan), at_least=at_least)


async def researcher(
    name: str, task: Task, plan: Plan, case: Case, *, prefetch: bool, leave_usd: Callable[[], float]
) -> Agent:
    payload: dict[str, Any] = {"task": _brief(task, plan)}
    if prefetch:
        payload["passages"] = await first_passages(task, plan, case)
    return Agent(
        name,
        "researcher",
        case.prompts["finder"],
        _message(payload),
        answer_tokens=FINDING_TOKENS * expected_findings(task, plan),
        schema=Research,
        tools=corpus_tools(case, plan.subjects),
        leave_usd=leave_usd,
    )


def _first_queries(task: Task, plan: Plan) -> list[Query]:
    """Each subject gets passages of its own, or the best-worded document would answer for all."""
    whole = f"{task.question} {task.keywords}"
    if not plan.subjects:
        return [
            Query(whole),
            *(Query(f"{criterion} {task.keywords}") for criterion in task.criteria),
        ]
    if not task.criteria:
        subjects = named_in(task.question, plan.subjects) or plan.subjects
        return [Query(whole, subject, plan.subjects) for subject in subjects]
    cells = [Query(f"{s} {c}", s, plan.subjects) for s in plan.subjects for c in task.criteria]
    # The buyer's own requirements name none of the subjects that it compares.
    return [*cells, Query(whole, plan.subjects[0] if len(plan.subjects) == 1 else "")]


async def research_repair(
    first: Agent, problems: Sequence[tuple[Finding, str]], task: Task, plan: Plan, case: Case
) -> Agent:
    queries = []
    for finding, problem in problems:
        subject = finding.subject if finding.subject in plan.subjects else ""
        queries.append(Query(f"{finding.criterion} {finding.value}", subject, plan.subjects))
        # The passages that the finding and its problem point at.
        for word in [*finding.ids[:1], *problem.split()]:
            with suppress(KeyError):
                queries.append(Query(case.corpus.excerpt(word).text))
    payload = {
        "task": _brief(task, plan),
        "rejected": [finding.model_dump() | {"problem": problem} for finding, problem in problems],
        "passages": await best_passages(case.corpus, queries),
    }
    return Agent(
        f"{first.task}/repair",
        "researcher",
        case.prompts["finder_repair"],
        _message(payload),
        answer_tokens=2 * FINDING_TOKENS * len(problems),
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
    ids = {finding: f"f{n}" for n, finding in enumerate(shown_to(sections), start=1)}
    briefs = []
    seen: set[Evidence] = set()
    for number, findings in sections.items():
        brief: dict[str, Any] = {"section": number}
        if number == DECISION:
            brief["decision"] = {"subjects": plan.subjects, "unknown": notes.unanswered()}
            findings = [finding for finding in findings if finding not in seen]
        else:
            brief["title"] = plan.sections[number - 1].title
        seen.update(findings)
        by_criterion: dict[str, list[list[str]]] = {}
        for finding in findings:
            by_criterion.setdefault(finding.criterion, []).append([ids[finding], *_told(finding)])
        briefs.append(brief | {"findings": by_criterion})

    payload: dict[str, Any] = {"language": plan.language}
    # Only the decision answers the request, but any section may compute with its figures.
    if DECISION in sections or any(map(str.isdigit, case.request)):
        payload["request"] = case.request
    payload |= {"outline": [section.title for section in plan.sections], "write": briefs}
    prompts = ["section_writer"]
    if DECISION in sections:
        prompts.append("decision_writer")
    if repair:
        prompts.append("section_repair")
    return Agent(
        f"{name}/repair" if repair else name,
        "writer",
        "\n\n".join(case.prompts[prompt] for prompt in prompts),
        _message(payload | dict(repair or {})),
        answer_tokens=prose_tokens(sections),
        schema=Draft,
        leave_usd=leave_usd,
    )


def _told(finding: Evidence) -> list[str]:
    source = " ".join(map(spelled_out, finding.excerpts))
    if finding.excerpt.caption:
        source = f"{finding.excerpt.caption}: {source}"
    if finding.cell:
        source = f"{' '.join(table_labels(finding, finding.excerpt.cells[0].text))} in {source}"
    status = [] if finding.status == "current" else [finding.status]
    return [finding.subject, finding.value, source.removeprefix(" in "), *status]


def shown_to(sections: Sections) -> list[Evidence]:
    """The findings that a writer call sees, in the order of their ids."""
    return list(dict.fromkeys(f for findings in sections.values() for f in findings))


def prose_tokens(sections: Mapping[int, Sized]) -> int:
    return sum(
        DECISION_TOKENS if number == DECISION else PROSE_TOKENS_PER_FINDING * len(findings)
        for number, findings in sections.items()
    )


def judge(questions: Sequence[str], body: str, case: Case) -> Agent:
    payload = {"questions": dict(enumerate(questions, start=1)), "dossier": body}
    answer_tokens = VERDICT_TOKENS * len(questions)
    return Agent(
        "judge", "judge", case.prompts["judge"], _message(payload), answer_tokens, Verdicts
    )


def sentence_judge(name: str, statements: Sequence[Mapping[str, Any]], case: Case) -> Agent:
    message = _message({"statements": dict(enumerate(statements, start=1))})
    answer_tokens = VERDICT_TOKENS * len(statements)
    return Agent(name, "judge", case.prompts["sentence_judge"], message, answer_tokens, Verdicts)


def _brief(task: Task, plan: Plan) -> dict[str, Any]:
    return task.model_dump() | {"subjects": plan.subjects, "language": plan.language}


def _message(payload: Mapping[str, Any]) -> list[types.Part]:
    return [types.Part(text=as_json(payload))]
