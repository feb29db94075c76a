"""The analyst in a conversation. Only the checked report enters it, never the model's draft."""

import hashlib
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from pathlib import Path

from google.adk import Event
from google.adk.agents import BaseAgent, InvocationContext
from google.genai import types

from agentlab.analyst.reading import ReadOptions
from agentlab.analyst.result import Analysis
from agentlab.api.analyses import analyse
from agentlab.config import load_settings
from agentlab.errors import AgentlabError
from agentlab.figures.escaping import escape
from agentlab.model.choice import has_analyst
from agentlab.render.console import SIMULATED
from agentlab.runs.folders import write_atomic
from agentlab_plugins.adk_apps import chat
from agentlab_plugins.adk_apps.messages import read_order

ATTACHMENTS = ".attachments"
_CHART = re.compile(r"^!\[(.*)\]\((.+)\)$", re.MULTILINE)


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
    reading = dict(order.flags)
    settings = load_settings(impl="adk", lang=reading.pop("lang", None))
    # The command refuses a question when there is no model; in a chat it may be mere politeness.
    ignored = order.question and not has_analyst(settings)
    file = order.file
    analysis = await analyse(
        file if isinstance(file, Path) else _keep(file, settings.output_root / ATTACHMENTS),
        question=None if ignored else order.question,
        reading=ReadOptions(**reading),
        settings=settings,
    )
    files = [*analysis.findings.charts, "rapport.html"]
    async for event in chat.artifacts(ctx, analysis.folder, files):
        yield event
    yield chat.reply(
        "No model is set (GEMINI_API_KEY), so no question is answered." if ignored else None,
        # A chat cannot load an image by its file name: the charts are artifacts.
        _CHART.sub(r"- \1 (`\2`)", analysis.markdown),
        *_outcome(analysis),
    )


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
    checks = analysis.findings.checks
    counts = f"{checks.verified} verified, {checks.wrong} wrong, {checks.unchecked} unchecked"
    from_code = f", {checks.from_code} from the model's code" * bool(checks.from_code)
    yield f"Figures: {counts}{from_code}."
    if analysis.reason:
        yield escape(f"Code wrote the report, because the model could not: {analysis.reason}")
    elif analysis.status == "partial":
        yield "The model did not answer the question."
    yield chat.receipt(
        analysis.folder, analysis.calls, analysis.cost_usd, simulated=analysis.simulated
    )
    yield SIMULATED * analysis.simulated
