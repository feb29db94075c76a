"""The dossier workflow in a conversation.

Nothing is held between two messages. A plan that awaits approval is a stopped run, which the answer
resumes: so conversations do not meet, and a server may restart.
"""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from google.adk import Context, Event, Workflow
from google.adk.workflow import START, node
from google.adk.workflow._errors import DynamicNodeFailError, NodeInterruptedError

from agentlab.api.dossiers import leave_waiting, resume_dossier, run_dossier
from agentlab.config import load_settings
from agentlab.cost.measures import Measures
from agentlab.dossier.job import DossierJob
from agentlab.dossier.outages import has_work_left
from agentlab.dossier.runner import DOSSIER, PAGE
from agentlab.dossier.schemas import Decision
from agentlab.errors import AgentlabError, Stopped, UserError
from agentlab.figures.escaping import escape
from agentlab.figures.text import fold
from agentlab.render.approval import PLAN, read_plan
from agentlab.render.console import SIMULATED
from agentlab.runs.folders import write_json
from agentlab.runs.run import JOURNAL, Run
from agentlab_plugins.adk_apps import chat
from agentlab_plugins.orchestrators.adk import dossier_workflow
from agentlab_plugins.orchestrators.adk_approval import decision_in, opens_with_an_answer
from agentlab_plugins.orchestrators.main import HandWritten

_RUNS = "dossier_runs"
"""In the session's state: the name of each invocation's run folder."""
_LATEST = "dossier_latest"
_RESULTS = (DOSSIER, PAGE)
_IF_CUT_OFF = (
    "Reloading or closing this page stops the work. Send **yes** to finish it: "
    "what was paid for is kept."
)
_SMALL_TALK = re.compile(
    r"\b(?:hello|hi|hey|good|morning|afternoon|evening|there|thanks?|you|very|much|a lot|great|bye"
    r"|help|bonjour|bonsoir|salut|coucou|merci|beaucoup|bien|super|parfait|perfect|au revoir|aide"
    r"|how are|what can|do|ca va|ok|please|test)\b|[\W_]"
)
_FEWEST_WORDS = 5


class _Paused(Stopped):
    """ADK's interruption, as the stop that a run knows how to record."""


def dossier_agent(
    *, corpus: Path | str | None = None, case: Path | str | None = None, approve: bool = True
) -> Workflow:
    """Each message is a question on the corpus. The case's name asks for the case's own request."""

    async def measures_of(ctx: Context) -> Measures:
        if name := ctx.state.get(_RUNS, {}).get(ctx.invocation_id):
            return await resume_dossier(_folder(name), conduct=_Turn(ctx).resume)
        if chat.attachments_of(ctx.user_content):
            raise UserError(
                "A dossier reads its corpus, not attached files.",
                hint="Put them in the corpus folder, then send the question alone.",
            )
        message = chat.text_of(ctx.user_content)
        # `adk eval`, `adk run --replay` and the main box of `adk web` can only send text.
        if decision := decision_in(message):
            folder = _awaiting(ctx, decision)
            return await resume_dossier(folder, conduct=_Turn(ctx, decision).resume)
        question = None if case and message == Path(case).name else message
        pending = _pending(ctx)
        if question and not _is_a_question(question, is_awaited=pending is not None):
            raise _guidance(pending, case)
        if (
            pending
            and not _awaits_approval(pending)
            and pending.started.inputs["question"] == question
        ):
            return await resume_dossier(pending.folder, conduct=_Turn(ctx).resume)
        return await run_dossier(
            question,
            corpus=corpus,
            case=case,
            settings=load_settings(impl="adk"),
            approver=leave_waiting if approve else None,
            conduct=_Turn(ctx).run,
        )

    @node(rerun_on_resume=True)
    async def agentlab(ctx: Context) -> AsyncIterator[Event]:
        try:
            measures = await measures_of(ctx)
        except _Paused as pause:
            raise pause.__cause__ or pause from None
        except (AgentlabError, OSError) as error:
            yield chat.refusal(error)
            return
        folder, dossier = Path(measures.folder), None
        if measures.status != "stopped":
            dossier = (folder / DOSSIER).read_text(encoding="utf-8")
            async for event in chat.artifacts(ctx.get_invocation_context(), folder, _RESULTS):
                yield event
        yield chat.reply(dossier, *_outcome(measures))

    return Workflow(
        name="dossier_chat",
        description="Writes a sourced dossier on a question, from a corpus of documents.",
        edges=[(START, agentlab)],
    )


@dataclass(frozen=True)
class _Turn:
    """Runs a job inside the conversation's own ADK runner, which then sees every agent."""

    ctx: Context
    typed: Decision | None = None

    async def resume(self, job: DossierJob) -> None:
        # ADK skips the node that made the plan, so the journal gives it back to this new job.
        await job.plan(partial(HandWritten().run_agent, gateway=job.gateway))
        run = job.gateway.journal.run
        # A run that stopped before it showed its plan has no such file, and must still ask.
        if shown := read_plan(run.folder):
            job.notes.plan = shown
            if self.typed:
                job.adopt(self.typed)
        await self.run(job)

    async def run(self, job: DossierJob) -> None:
        run = job.gateway.journal.run

        async def announce(ctx: Context) -> Event:
            ctx.state[_RUNS] = {**ctx.state.get(_RUNS, {}), ctx.invocation_id: run.folder.name}
            ctx.state[_LATEST] = run.folder.name
            cap = f"Spending at most ${run.budget:g}. " if run.budget else ""
            where = escape(f"{cap}Folder: {run.folder}")
            return chat.reply(SIMULATED * run.simulated, where, _IF_CUT_OFF)

        if self.ctx.invocation_id not in self.ctx.state.get(_RUNS, {}):
            await self.ctx.run_node(node(announce))
        try:
            await self.ctx.run_node(dossier_workflow(lambda ctx: job))
        except DynamicNodeFailError as failure:
            raise failure.error from None
        except NodeInterruptedError as interruption:
            if not (run.folder / PLAN).exists():
                write_json(run.folder / PLAN, job.notes.plan.model_dump())
            raise _Paused("The plan awaits approval.", hint="Answer yes or no.") from interruption


def _folder(name: str) -> Path:
    """Clients can write a session's state, so it gives a name and never a path."""
    return load_settings().output_root / Path(name).name


def _pending(ctx: Context) -> Run | None:
    """The latest run of the conversation, if it waits for an answer or was cut off."""
    name = ctx.state.get(_LATEST)
    if name is None or not (_folder(name) / JOURNAL).is_file():
        return None
    run = Run.open(_folder(name))
    return run if has_work_left(run) else None


def _awaits_approval(run: Run) -> bool:
    return bool(run.started.inputs.get("approve")) and not run.approval


def _awaiting(ctx: Context, decision: Decision) -> Path:
    """The run that this answers. A yes also finishes one that stopped further on."""
    run = _pending(ctx)
    if run and (_awaits_approval(run) or decision.approved):
        return run.folder
    raise UserError("No plan awaits an answer.", hint="Ask a question.")


def _is_a_question(message: str, *, is_awaited: bool) -> bool:
    """While an answer is awaited, a few words are more likely to be one than a new request."""
    if not _SMALL_TALK.sub("", fold(message)):
        return False
    if not is_awaited:
        return True
    is_long = len(message.split()) >= _FEWEST_WORDS
    return message.endswith(("?", "？")) or (is_long and not opens_with_an_answer(message))


def _guidance(pending: Run | None, case: Path | str | None) -> UserError:
    if pending and _awaits_approval(pending):
        return UserError(
            "A plan awaits your answer.",
            hint="Send yes to run it, no to drop it, or a full question to plan another dossier.",
        )
    if pending:
        return UserError(
            "The last dossier is not finished.",
            hint="Send yes to finish it, or a full question to plan another.",
        )
    own_request = f", or {Path(case).name} for the case's own request" if case else ""
    return UserError(
        "I write sourced dossiers from a folder of documents.",
        hint=f"Send a question about them{own_request}.",
    )


def _outcome(measures: Measures) -> tuple[str, ...]:
    folder = Path(measures.folder)
    status = f"Status: {measures.status}" + (f": {measures.reason}." if measures.reason else ".")
    unread = f" Files not read: {', '.join(measures.unreadable)}." if measures.unreadable else ""
    quality = "" if measures.quality is None else f" Quality: {measures.quality:g} out of 100."
    return (
        escape(status + quality + unread),
        chat.receipt(folder, measures.calls, measures.cost_usd, simulated=measures.simulated),
        SIMULATED * measures.simulated,
    )
