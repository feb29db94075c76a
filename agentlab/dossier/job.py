"""The steps of a dossier. An orchestrator decides how they are run, never what they do."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from agentlab.cost.measures import billed
from agentlab.dossier import agents
from agentlab.dossier.assembly import Dossier, assemble
from agentlab.dossier.case import Case
from agentlab.dossier.earlier import paid_plan
from agentlab.dossier.estimate import estimate
from agentlab.dossier.judging import judge_statements
from agentlab.dossier.notes import Notes, TaskNotes
from agentlab.dossier.research import research
from agentlab.dossier.schedule import (
    DECISION,
    Piece,
    minimal_plan,
    pieces_of,
    repaired,
    research_name,
    sized,
    tidied,
)
from agentlab.dossier.schemas import Decision, Plan, Verdicts
from agentlab.dossier.subjects import filed_in, unknown
from agentlab.dossier.tools import as_json
from agentlab.dossier.writing import Writing
from agentlab.errors import Stopped, UserError
from agentlab.figures.text import detect_language
from agentlab.model.agent import AgentFailed, Ask
from agentlab.model.gateway import Gateway
from agentlab.model.replies import TOO_LONG
from agentlab.model.requests import TRANSIENT
from agentlab.model.runner import AgentRunner
from agentlab.runs.events import Approval

Approver = Callable[[Plan, float | None], Awaitable[Decision]]
"""Shows a person the plan and the expected cost of the rest, in USD, and returns their answer."""

# When money is short, writing may keep this share of it, and the decision this share of writing.
WRITING_SHARE = 0.65
DECISION_SHARE = 0.4
_REMEDIES = {
    "rejected": "Check the planner's model, its thinking level and the base URL.",
    TOO_LONG: "Give the planner's model a larger context, or shorten the request.",
}


class DossierJob:
    """In order: `plan`, `adopt(approval)`, `research` and `write` in any order, `assemble`."""

    def __init__(self, case: Case, gateway: Gateway, approver: Approver | None = None) -> None:
        self.case = case
        self.gateway = gateway
        self.approver = approver
        self.notes = Notes(minimal_plan(case.request, detect_language(case.request)))
        self.pieces: list[Piece] = []
        self.dossier: Dossier | None = None
        self.verdicts: dict[str, bool] | None = {}
        """The judge's answers by rubric item; None if it gave none."""
        self._researched: dict[int, asyncio.Event] = {}
        self._writing_usd = 0.0
        self._passage_chars: dict[str, int] = {}

    @property
    def tasks(self) -> list[int]:
        return list(self._researched)

    async def plan(self, ask: Ask) -> Plan:
        try:
            async with self.gateway.task("plan", "plan"):
                if (proposed := paid_plan(self.gateway.journal.run)) is None:
                    answer = await ask(await asyncio.to_thread(agents.planner, self.case))
                    proposed = Plan.model_validate_json(answer.text)
            subjects = proposed.subjects
            if not subjects and any(task.criteria for task in proposed.tasks):
                # Criteria are about subjects, which a weak planner forgets to list.
                subjects = await asyncio.to_thread(filed_in, self.case.request, self.case.corpus)
            invented = await asyncio.to_thread(
                unknown, subjects, self.case.request, self.case.corpus
            )
            proposed = proposed.model_copy(update={"subjects": subjects})
            self.notes.plan = repaired(tidied(proposed, invented))
            self.notes.dropped_subjects = invented
        except AgentFailed as failure:
            if hint := _REMEDIES.get(failure.outcome):
                raise UserError(f"The first request was {failure}", hint=hint) from failure
            if failure.outcome in TRANSIENT:
                raise self._service_down(str(failure)) from failure
            self.notes.planner_failure = failure.outcome
        if self.approver:  # Searching is free, and makes the estimate that they see a better one.
            for task in self.notes.plan.tasks:
                passages = await agents.first_passages(task, self.notes.plan, self.case)
                self._passage_chars[task.question] = len(as_json(passages))
        return self.notes.plan

    async def approval(self) -> Decision:
        journal = self.gateway.journal
        if given := journal.run.approval:
            return Decision(approved=given.approved, plan=Plan.model_validate(given.plan))
        if self.approver is None:
            return Decision(approved=True)
        with journal.paused():
            return await self.approver(self.notes.plan, self.expected_usd())

    def expected_usd(self) -> float | None:
        """What researching and writing the plan should cost."""
        expected = estimate(
            self.gateway.config,
            plan=self.notes.plan,
            passage_chars=self._passage_chars,
            judged=self._is_judged,
        )
        return expected.usd(self.gateway.budget.prices, "researcher", "writer", "judge")

    def adopt(self, decision: Decision) -> bool:
        """Set `tasks` and `pieces` from the plan; False if it was rejected."""
        journal, budget, config = self.gateway.journal, self.gateway.budget, self.gateway.config
        plan = self.notes.plan = repaired(decision.plan or self.notes.plan)
        if self.approver and not journal.run.approval:
            record = Approval(
                at_s=journal.now(), approved=decision.approved, plan=plan.model_dump()
            )
            journal.write(record)
        if decision.approved:
            self._researched = {n: asyncio.Event() for n in range(1, len(plan.tasks) + 1)}
            self.pieces = pieces_of(plan, config)
            expected = estimate(config, plan=plan)
            writing_usd = expected.usd(budget.prices, "writer") or 0
            # Writing is worth nothing without the findings of one task at least.
            first_task_usd = 2 * (expected.usd(budget.prices, "researcher") or 0) / len(plan.tasks)
            most = min(WRITING_SHARE * budget.left_usd, budget.left_usd - first_task_usd)
            self._writing_usd = max(0, min(writing_usd, most))
        return decision.approved

    async def research(self, number: int, ask: Ask) -> None:
        plan, name = self.notes.plan, research_name(number)
        task = plan.tasks[number - 1]

        async def attempt(*, prefetch: bool) -> TaskNotes:
            agent = await agents.researcher(
                name, task, plan, self.case, prefetch=prefetch, leave_usd=self._kept_for_writing
            )
            try:
                return await research(agent, task, plan, self.case, ask)
            except AgentFailed as failure:
                if not (prefetch and failure.outcome == TOO_LONG):
                    raise
                # The gateway can shorten what a search returns, but not a first message.
                return await attempt(prefetch=False)

        try:
            async with self.gateway.task(name, "research", title=task.question, needs=["plan"]):
                found = await attempt(prefetch=self.gateway.config.prefetch == "on")
                found.short_of_money = self.gateway.ran_short(name)
                self._note(number, found)  # Still in the lane, for which its section can then bid.
        except AgentFailed as failure:
            self._note(number, TaskNotes(failure=failure.outcome))

    async def write(self, piece: Piece, ask: Ask) -> None:
        """Starts as soon as the tasks that the piece needs have ended."""
        shared = [n for section in piece.shares_with for n in self.notes.tasks_of(section)]
        awaited = dict.fromkeys([*piece.needs, *shared])
        for number in awaited:
            await self._researched[number].wait()
        piece = sized(piece, {n: len(self.notes.findings_of(n)) for n in piece.shares_with})

        def kept_for_decision() -> float:
            decided = DECISION in piece.sections or (DECISION, 0) in self.notes.prose
            return 0 if decided else DECISION_SHARE * self._writing_usd

        writing = Writing(piece, self.notes, self.case, ask, kept_for_decision)
        if writing.sections:
            needs = [research_name(number) for number in awaited]
            with suppress(AgentFailed):  # The notes have it, and the findings are listed instead.
                async with self.gateway.task(
                    piece.name, "synthesis", title=piece.title, needs=needs, length=writing.length
                ):
                    await writing.run()

    async def assemble(self, ask: Ask) -> Dossier:
        failures = [task.failure for task in self.notes.tasks.values()]
        # With no finding or no decision, a partial dossier would be of no use.
        if all(failure in (*TRANSIENT, "rejected") for failure in failures):
            raise self._service_down(f"every sub-agent failed ({failures[0]})")
        if (failure := self.notes.writer_failures.get(DECISION)) in TRANSIENT:
            raise self._service_down(f"the decision could not be written ({failure})")
        if self._is_judged:
            await judge_statements(self.notes, self.case, self.gateway, ask)
        self.dossier = assemble(self.notes, self.case, simulated=self.gateway.journal.run.simulated)
        if self.case.rubric and (items := self.case.rubric.judged):
            agent = agents.judge([item.judge or "" for item in items], self.dossier.body, self.case)
            try:
                async with self.gateway.task("judge", "judge"):
                    answer = Verdicts.model_validate_json((await ask(agent)).text)
                given = {verdict.item: verdict.yes for verdict in answer.verdicts}
                self.verdicts = {item.name: given[n] for n, item in enumerate(items, start=1)}
            except (AgentFailed, KeyError):
                self.verdicts = None
        return self.dossier

    @property
    def _is_judged(self) -> bool:
        return bool(self.gateway.journal.run.started.inputs.get("judge"))

    def _kept_for_writing(self) -> float:
        written = billed(call for call in self.gateway.journal.run.calls if call.role == "writer")
        spent = sum(self.gateway.budget.usd(model, usage) for model, usage in written)
        return max(DECISION_SHARE * self._writing_usd, self._writing_usd - spent)

    def _note(self, number: int, found: TaskNotes) -> None:
        self.notes.tasks[number] = found
        self._researched[number].set()

    def _service_down(self, detail: str) -> Stopped:
        return Stopped(
            f"The model service does not answer: {detail}",
            hint=f"When it is back, run `agentlab resume {self.gateway.journal.run.folder}`.",
        )


class Orchestrator(AgentRunner, Protocol):
    async def run_dossier(self, job: DossierJob) -> None:
        """Run the job's steps, giving each a function that runs one agent."""
