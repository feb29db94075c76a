"""OpenAI's chat completions, responses and embeddings, and every server that imitates them."""

import re
from http import HTTPStatus

from agentlab.cost.usage import is_self_hosted, openai_usage, tier_named
from agentlab.record.protocols.base import (
    Document,
    Endpoint,
    Prompt,
    Reading,
    error_kind,
    items,
    limit,
    part,
    text,
)

_INSTRUCTING_ROLES = ("system", "developer")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "response.done")


def _split(messages: list[Document]) -> tuple[list[Document], list[Document]]:
    """The instructions that open a conversation, and its first message."""
    for index, message in enumerate(messages):
        if message.get("role") not in _INSTRUCTING_ROLES:
            return messages[:index], [message]
    return messages, []


def _chat_prompt(body: Document) -> Prompt:
    instruction, opening = _split(items(body, "messages"))
    most_output = limit(body, "max_completion_tokens", "max_tokens")
    return Prompt(
        instruction=instruction,
        tools=body.get("tools") or body.get("functions"),
        opening=opening or body.get("prompt"),
        most_output=most_output and most_output * (limit(body, "n") or 1),
    )


def _read_chat(event: Document, reading: Reading) -> None:
    usage = openai_usage(event.get("usage") or part(event, "x_groq").get("usage"))
    reading.usage = usage or reading.usage
    _read_service(event, reading)
    choices = items(event, "choices")
    for choice in choices:
        delta = part(choice, "delta")
        written = choice.get("text") or any(delta[key] for key in delta if key != "role")
        reading.has_content |= bool(written)
        reading.is_final |= bool(choice.get("finish_reason"))
    if usage and not choices:
        reading.is_final = True


def _response_prompt(body: Document) -> Prompt:
    instruction, opening = _split(items(body, "input"))
    return Prompt(
        instruction=[body.get("instructions"), *instruction],
        tools=body.get("tools"),
        opening=opening or body.get("input"),
        most_output=limit(body, "max_output_tokens"),
    )


def _read_response(event: Document, reading: Reading) -> None:
    kind = text(event, "type") or ""
    reading.has_content |= kind.endswith(".delta")
    reading.is_final |= kind in _LAST_EVENTS
    if kind == "error":
        reading.error = reading.error or error_kind({"error": event})
    response = part(event, "response") or event
    reading.error = reading.error or error_kind(response)
    _read_service(response, reading)
    if usage := openai_usage(response.get("usage")):
        searches = sum(
            item.get("type") == "web_search_call" and part(item, "action").get("type") == "search"
            for item in items(response, "output")
        )
        reading.usage = usage.model_copy(update={"web_searches": searches})


def _read_service(reply: Document, reading: Reading) -> None:
    reading.model_version = text(reply, "model") or reading.model_version
    reading.tier = tier_named(reply.get("service_tier")) or reading.tier
    if reply.get("usage"):
        reading.self_hosted = is_self_hosted(reply)


def error_document(status: HTTPStatus, message: str) -> Document:
    if status == HTTPStatus.PAYMENT_REQUIRED:
        kind = "insufficient_quota"
    elif status < HTTPStatus.INTERNAL_SERVER_ERROR:
        kind = "invalid_request_error"
    else:
        kind = "server_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": kind}}


ENDPOINTS = (
    Endpoint("openai", re.compile(r"/completions$"), _chat_prompt, _read_chat),
    Endpoint("openai", re.compile(r"/responses(/compact)?$"), _response_prompt, _read_response),
    Endpoint("openai", re.compile(r"/embeddings$"), lambda body: Prompt(most_output=0), _read_chat),
)
