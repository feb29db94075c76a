"""One dossier, from an open case to its folder. A bench runs its trials through here."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from agentlab.config import Role
from agentlab.cost.measures import MEASURES, Measures, measure
from agentlab.dossier import agents
from agentlab.dossier.case import Case
from agentlab.dossier.estimate import estimate
from agentlab.dossier.job import Approver, DossierJob
from agentlab.dossier.outages import lost_tasks
from agentlab.dossier.page import dossier_page
from agentlab.errors import AgentlabError, Stopped, UserError
from agentlab.model.lab import Lab
from agentlab.model.requests import Turn
from agentlab.runs.events import Ended, RunConfig, Usage
from agentlab.runs.folders import write_atomic, write_json
from agentlab.runs.journal import Journal
from agentlab.runs.run import Run

DOSSIER = "dossier.md"
PAGE = "dossier.html"
REJECTED = "the plan was rejected"

Watcher = Callable[[Journal], None]
"""Given the journal as the run begins; `journal.run` then grows as it goes."""
Conductor = Callable[[DossierJob], Awaitable[None]]
"""Runs the job in place of its orchestrator, for a host that has a runtime of its own."""


def roles_of(case: Case) -> list[Role]:
    roles: list[Role] = ["planner", "researcher", "writer"]
    if case.judge or (case.rubric and case.rubric.judged):
        roles.append("judge")
    return roles


def body_of(folder: Path) -> str:
    """What a finished dossier found, without its title, request and sources: the text to score."""
    ended = Run.open(folder).ended
    start, end = (ended.results if ended else {}).get("body_span", (0, None))
    return (folder / DOSSIER).read_text("utf-8")[start:end]


def check_affordable(lab: Lab, config: RunConfig, case: Case) -> None:
    """Refuse, before anything is spent, a budget that cannot pay for a plan and one task."""
    planner = agents.planner(case)
    turn = Turn(planner, config.models["planner"], [planner.opening()], planner.config())
    plan = Usage(input_tokens=turn.most_input, output_tokens=turn.least_output)
    task_usd = estimate(config, tasks=1).usd(lab.prices, "researcher") or 0
    if lab.budget.affords(turn.choice.tariff, plan, leave_usd=task_usd):
        return
    if plan_usd := lab.budget.usd(turn.choice.tariff, plan):
        raise UserError(
            f"A budget of ${lab.budget.left_usd:g} cannot buy a dossier: a plan and one research "
            f"task alone need about ${plan_usd + task_usd:.3f}.",
            hint="Raise --budget. Nothing was spent.",
        )
    raise UserError(
        "The budget cannot buy a plan and one research task.",
        hint="Raise --budget, or token_budget for a model with no price. Nothing was spent.",
    )


async def start_dossier(
    lab: Lab,
    config: RunConfig,
    case: Case,
    folder: Path,
    *,
    approver: Approver | None = None,
    watch: Watcher | None = None,
    conduct: Conductor | None = None,
) -> Measures:
    """Raises `Stopped` when `resume` can go on; `mesures.json` is written all the same."""
    lab.connect(config)
    with Journal.start(
        folder,
        "dossier",
        config,
        inputs={**case.origin, "approve": approver is not None, "judge": case.judge},
        fingerprints=case.fingerprints,
        budget=lab.budget.cap_usd,
    ) as journal:
        return await _run(lab, case, journal, approver, watch, conduct)


async def continue_dossier(
    lab: Lab,
    case: Case,
    folder: Path,
    *,
    approver: Approver | None = None,
    watch: Watcher | None = None,
    conduct: Conductor | None = None,
) -> Measures:
    """Replay what was paid for, then go on. The caller has counted the past spend."""
    with Journal.resume(
        folder, fingerprints=case.fingerprints, budget=lab.budget.cap_usd
    ) as journal:
        return await _run(lab, case, journal, approver, watch, conduct)


async def _run(
    lab: Lab,
    case: Case,
    journal: Journal,
    approver: Approver | None,
    watch: Watcher | None,
    conduct: Conductor | None,
) -> Measures:
    folder = journal.run.folder
    if watch:
        watch(journal)
    job = DossierJob(case, lab.gateway(journal), approver)
    conduct = (
        conduct or lab.registry.orchestrator(job.gateway.config.impl, lab.settings).run_dossier
    )
    try:
        try:
            await conduct(job)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        if job.dossier:
            write_atomic(folder / DOSSIER, job.dossier.markdown)
            page = await asyncio.to_thread(dossier_page, job.dossier, case.corpus)
            write_atomic(folder / PAGE, page)
    except AgentlabError as error:
        _end(lab, journal, Ended(at_s=journal.now(), status="stopped", reason=str(error)))
        raise
    approval = journal.run.approval
    if approval and not approval.approved:
        return _end(lab, journal, Ended(at_s=journal.now(), status="stopped", reason=REJECTED))
    if job.dossier is None:
        raise Stopped(
            f"The orchestrator {job.gateway.config.impl!r} returned without a dossier.",
            hint="Its `run_dossier` must end with `job.assemble`.",
        )
    done_s, shortfalls = journal.now(), job.notes.shortfalls()
    if job.verdicts is None:
        shortfalls.append("the judge gave no verdict, so there is no score")
    if lost := lost_tasks(journal.run):
        shortfalls.append(f"the service did not answer {', '.join(lost)}, which `resume` redoes")
    ended = Ended(
        at_s=done_s,
        status="partial" if shortfalls else "complete",
        reason="; ".join(shortfalls) or None,
        results=_results(job),
    )
    return _end(lab, journal, ended)


def _results(job: DossierJob) -> dict[str, Any]:
    assert job.dossier
    rubric, body = job.case.rubric, job.dossier.body
    start = job.dossier.markdown.index(body)
    results: dict[str, Any] = {
        "citations": job.dossier.citations,
        "unreadable": dict(job.case.corpus.unreadable),
        "checks": job.notes.checks(),
        "body_span": [start, start + len(body)],
    }
    if rubric and job.verdicts is not None:
        score = rubric.score(body, job.verdicts)
        results |= {"quality": score.quality, "missed": score.missed}
    return results


def _end(lab: Lab, journal: Journal, ended: Ended) -> Measures:
    """The journal's last line goes last: a run that it calls finished has all its files."""
    journal.run.add(ended)
    measures = measure(journal.run, lab.prices)
    write_json(journal.run.folder / MEASURES, measures.model_dump(mode="json"))
    journal.write(ended)
    return measures
