"""Anthropic's messages."""

import re
from http import HTTPStatus

from agentlab.cost.usage import anthropic_usage, is_self_hosted, tier_named
from agentlab.record.protocols.base import (
    Document,
    Endpoint,
    Prompt,
    Reading,
    items,
    limit,
    part,
    text,
)
from agentlab.runs.events import SideUsage

_BILLED_APART = ("compaction", "advisor_message")


def _prompt(body: Document) -> Prompt:
    first_message = items(body, "messages")[:1]
    return Prompt(
        instruction=_texts(body, "system"),
        tools=body.get("tools"),
        opening=[_texts(message, "content") for message in first_message],
        most_output=limit(body, "max_tokens"),
    )


def _texts(document: Document, name: str) -> list[str | None]:
    """Without the cache markers, which a client moves from turn to turn."""
    return [text(block, "text") for block in items(document, name)] or [text(document, name)]


def _read(event: Document, reading: Reading) -> None:
    """`message_start` brings the input, and `message_delta` the totals that have changed since."""
    message = part(event, "message") or event
    reading.has_content |= event.get("type") == "content_block_delta"
    reading.model_version = text(message, "model") or reading.model_version
    reading.self_hosted |= is_self_hosted(message)
    if counts := part(message, "usage"):
        if not counts.get("input_tokens") and not counts.get("cache_read_input_tokens"):
            # Some gateways fill the last event's input with zeros.
            counts = {name: value for name, value in counts.items() if value}
        reading.counts |= {name: value for name, value in counts.items() if value is not None}
        reading.usage = anthropic_usage(reading.counts) or reading.usage
        reading.side_usage = [
            SideUsage(model=text(step, "model"), usage=usage)
            for step in items(reading.counts, "iterations")
            if step.get("type") in _BILLED_APART and (usage := anthropic_usage(step))
        ]
        is_fast = reading.counts.get("speed") == "fast"
        reading.tier = "fast" if is_fast else tier_named(reading.counts.get("service_tier"))
        reading.is_final |= event.get("type") == "message_delta"


def error_document(status: HTTPStatus, message: str) -> Document:
    kind = "billing_error" if status == HTTPStatus.PAYMENT_REQUIRED else "api_error"
    return {"type": "error", "error": {"type": kind, "message": message}}


ENDPOINTS = (
    Endpoint("anthropic", re.compile(r"(^|/v1|/anthropic)/messages$"), _prompt, _read),
    Endpoint(
        "anthropic",
        re.compile(r"/anthropic/models/(?P<model>(?!count-tokens)[^/:]+):(streamR|r)awPredict$"),
        _prompt,
        _read,
    ),
)
