"""The analyst in a conversation. Only checked text enters it, never the model's draft."""

import hashlib
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from pathlib import Path

from google.adk import Event
from google.adk.agents import BaseAgent, InvocationContext
from google.genai import types

from agentlab.analyst.agent import sharing_notice
from agentlab.analyst.result import Analysis
from agentlab.api.analyses import analyse
from agentlab.api.questions import ask
from agentlab.config import Settings, load_settings
from agentlab.errors import AgentlabError
from agentlab.figures.escaping import escape
from agentlab.model.choice import has_analyst
from agentlab.render.console import SIMULATED
from agentlab.runs.folders import write_atomic
from agentlab_plugins.adk_apps import chat
from agentlab_plugins.adk_apps.messages import Order, read_order

ATTACHMENTS = ".attachments"
_CHART = re.compile(r"^!\[(.*)\]\((.+)\)$", re.MULTILINE)
_NOTE = re.compile(r"^\[\^(\d+)\]:", re.MULTILINE)
_NOTE_MARK = re.compile(r"(?<!\\)\[\^(\d+)\]")
_WHAT_TO_SEND = (
    "Attach a sales export (CSV, Excel or Parquet), or name one that is in the working folder, "
    "and I write its report. Then ask me anything about it, such as “Which product sells best in "
    "the North?”"
)


def analyst_agent() -> BaseAgent:
    return _Analyst(
        name="analyst",
        description="Writes a sales report with charts, in which every figure is checked. "
        "Give it the name of a CSV, Excel or Parquet file, then any question about it.",
    )


class _Analyst(BaseAgent):
    """An agent rather than a workflow, because `AgentTool` wraps only agents."""

    async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
        stamp = {"invocation_id": ctx.invocation_id, "author": self.name, "branch": ctx.branch}
        try:
            async for event in _answer(ctx):
                yield event.model_copy(update=stamp)
        except (AgentlabError, OSError) as error:
            yield chat.refusal(error).model_copy(update=stamp)


async def _answer(ctx: InvocationContext) -> AsyncIterator[Event]:
    order = read_order([e.content for e in ctx.session.events if e.author == "user" and e.content])
    if order is None:
        yield chat.reply(_WHAT_TO_SEND)
        return
    settings = load_settings(impl="adk", lang=order.lang)
    file = order.file
    path = file if isinstance(file, Path) else _keep(file, settings.output_root / ATTACHMENTS)
    respond = _follow_up if order.is_follow_up else _report
    async for event in respond(ctx, order, path, settings):
        yield event


async def _report(
    ctx: InvocationContext, order: Order, path: Path, settings: Settings
) -> AsyncIterator[Event]:
    # The command refuses a question when there is no model; in a chat it may be mere politeness.
    ignored = order.question and not has_analyst(settings)
    question = None if ignored else order.question
    analysis = await analyse(path, question=question, reading=order.reading, settings=settings)
    files = [*analysis.outcome.charts, "rapport.html", "rapport.xlsx"]
    async for event in chat.artifacts(ctx, analysis.folder, files):
        yield event
    yield chat.reply(
        "No model is set (GEMINI_API_KEY), so no question is answered." if ignored else None,
        _for_a_chat(analysis.markdown),
        *_outcome(analysis),
    )


async def _follow_up(
    ctx: InvocationContext, order: Order, path: Path, settings: Settings
) -> AsyncIterator[Event]:
    answer = await ask(path, order.question or "", reading=order.reading, settings=settings)
    said = answer.contribution
    async for event in chat.artifacts(ctx, answer.folder, said.charts):
        yield event
    failure = escape(f"The model gave no answer: {said.failure}")
    yield chat.reply(
        _for_a_chat(said.answer.markdown) if said.answer else failure,
        _for_a_chat(said.footnotes),
        *map(escape, (*said.answer_remarks, *answer.warnings)),
        escape(sharing_notice(answer.shared, "en") or ""),
        chat.receipt(answer.folder, answer.calls, answer.cost_usd, simulated=said.simulated),
        SIMULATED if said.simulated else None,
    )


def _for_a_chat(markdown: str) -> str:
    """A chat has no footnotes, and cannot load an image by its name: the charts are artifacts."""
    markdown = _NOTE.sub(r"- \\[\1\\]", _CHART.sub(r"- \1 (`\2`)", markdown))
    return _NOTE_MARK.sub(r" \\[\1\\]", markdown)


def _keep(file: types.Blob, attachments: Path) -> Path:
    """On disk for good, because `resume` and the report's `analyse.py` read it again."""
    name = re.sub(r"[^\w .()-]", "_", file.display_name or "")[-60:].strip(". ") or "attachment"
    data = file.data or b""
    path = attachments / hashlib.sha256(data).hexdigest()[:32] / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, data)
    return path


def _outcome(analysis: Analysis) -> Iterator[str]:
    checks = analysis.outcome.checks
    counts = f"{checks.verified} verified, {checks.wrong} wrong, {checks.unchecked} unchecked"
    if checks.from_code:
        counts += f", {checks.from_code} from the model's code"
    yield f"Figures: {counts}."
    if analysis.reason:
        yield escape(f"Code wrote the report, because the model could not: {analysis.reason}")
    elif analysis.status == "partial":
        yield "The model did not answer the question."
    yield chat.receipt(
        analysis.folder, analysis.calls, analysis.cost_usd, simulated=analysis.simulated
    )
    if analysis.simulated:
        yield SIMULATED
