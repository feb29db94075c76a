"""What both conversations read from a message, and how they reply."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from google.adk import Context, Event
from google.adk.agents import InvocationContext
from google.genai import types

from agentlab.errors import AgentlabError
from agentlab.figures.escaping import escape
from agentlab.render.measures import dollars


def text_of(message: types.Content | None) -> str:
    return "\n".join(part.text for part in _parts(message) if part.text).strip()


def attachments_of(message: types.Content | None) -> list[types.Part]:
    return [part for part in _parts(message) if part.inline_data or part.file_data]


def reply(*paragraphs: str | None) -> Event:
    text = "\n\n".join(paragraph.strip() for paragraph in paragraphs if paragraph)
    return Event(content=types.Content(role="model", parts=[types.Part(text=text)]))


def refusal(error: AgentlabError | OSError) -> Event:
    """The cause and the remedy, as the command would print them."""
    hint = error.hint if isinstance(error, AgentlabError) else "Check the path and its permissions."
    return reply(escape(str(error)), escape(hint))


def receipt(folder: Path, calls: int, cost_usd: float | None, *, simulated: bool) -> str:
    cost = dollars(cost_usd)
    if simulated:
        cost += " (simulated: nothing was paid)"
    return escape(f"Model calls: {calls}. Cost: {cost}. Folder: {folder}")


async def artifacts(
    invocation: InvocationContext, folder: Path, names: Iterable[str]
) -> AsyncIterator[Event]:
    """Copy results to the runner's artifact service, if it has one.

    Each gets a bare event: `adk web` shows one artifact of an event, in place of its text.
    """
    for name in names if invocation.artifact_service else ():
        ctx, kind = Context(invocation), mimetypes.guess_type(name)[0] or "text/plain"
        part = types.Part.from_bytes(data=(folder / name).read_bytes(), mime_type=kind)
        await ctx.save_artifact(name, part)
        yield Event(actions=ctx.actions)


def _parts(message: types.Content | None) -> list[types.Part]:
    return (message.parts if message else None) or []
