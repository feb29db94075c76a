"""What the recorder needs to know of a vendor's protocol."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from agentlab.runs.events import SideUsage, Usage

Document = dict[str, Any]


@dataclass(frozen=True)
class Prompt:
    """The parts of a request that tell its agent and its conversation, and bound its cost."""

    instruction: object = None
    tools: object = None
    opening: object = None
    """The first message, which every later turn of a conversation repeats."""
    most_output: int | None = None
    """None if the request sets no limit."""


@dataclass
class Reading:
    """What the events of one reply have told so far."""

    usage: Usage | None = None
    side_usage: list[SideUsage] = field(default_factory=list)
    is_final: bool = False
    """The vendor has said that the reply is over. Until then, a stream's count is partial."""
    has_content: bool = False
    error: str | None = None
    """The kind of error, never its message, which can quote the key or the prompt."""
    blocked: bool = False
    model_version: str | None = None
    tier: str | None = None
    self_hosted: bool = False
    counts: Document = field(default_factory=dict)
    """For a protocol whose events each bring some of the counts."""


@dataclass(frozen=True)
class Endpoint:
    provider: str
    path: re.Pattern[str]
    """A group named `model` holds the model, unless the request's body does."""
    prompt_of: Callable[[Document], Prompt]
    read: Callable[[Document, Reading], None]
    """Takes one event of a stream, or a whole reply."""


def part(document: Document, *names: str) -> Document:
    """The object under the first of these keys. Anything else in its place reads as empty."""
    for name in names:
        if isinstance(value := document.get(name), dict):
            return value
    return {}


def items(document: Document, name: str) -> list[Document]:
    values = document.get(name)
    return [one for one in values if isinstance(one, dict)] if isinstance(values, list) else []


def text(document: Document, name: str) -> str | None:
    value = document.get(name)
    return value if isinstance(value, str) and value else None


def limit(document: Document, *names: str) -> int | None:
    for name in names:
        if isinstance(value := document.get(name), int | float) and 0 < value < 1e12:
            return int(value)
    return None


def error_kind(event: Document) -> str | None:
    """The three vendors all put an `error` object in a reply or an event that failed."""
    if not event.get("error"):
        return None
    for name in ("status", "code", "type"):
        kind = text(part(event, "error"), name)
        if kind and re.fullmatch(r"[A-Za-z_.]{1,60}", kind):
            return kind
    return "error"
