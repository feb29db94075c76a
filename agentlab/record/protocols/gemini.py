"""Gemini: generateContent, embeddings and interactions, on the Gemini API or Vertex."""

import re
from http import HTTPStatus

from agentlab.cost.usage import gemini_usage, tier_named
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


def _content_prompt(body: Document) -> Prompt:
    """The API reads each key in camel case or in snake case."""
    config = part(body, "generationConfig", "generation_config")
    most_output = limit(config, "maxOutputTokens", "max_output_tokens")
    candidates = limit(config, "candidateCount", "candidate_count") or 1
    return Prompt(
        instruction=body.get("systemInstruction") or body.get("system_instruction"),
        tools=body.get("tools"),
        opening=items(body, "contents")[:1] or body.get("contents"),
        most_output=most_output and most_output * candidates,
    )


def _read_content(event: Document, reading: Reading) -> None:
    counts = part(event, "usageMetadata")
    reading.usage = gemini_usage(counts) or reading.usage
    reported_tier = counts.get("serviceTier") or counts.get("trafficType")
    reading.tier = tier_named(reported_tier) or reading.tier
    reading.model_version = text(event, "modelVersion") or reading.model_version
    if part(event, "promptFeedback").get("blockReason"):
        reading.blocked = reading.is_final = True
    for candidate in items(event, "candidates"):
        reading.has_content |= bool(part(candidate, "content").get("parts"))
        reading.is_final |= bool(candidate.get("finishReason"))


def _interaction_prompt(body: Document) -> Prompt:
    return Prompt(
        instruction=body.get("system_instruction"),
        tools=body.get("tools"),
        opening=items(body, "input")[:1] or body.get("input"),
        most_output=limit(part(body, "generation_config"), "max_output_tokens"),
    )


def _read_interaction(event: Document, reading: Reading) -> None:
    interaction = part(event, "interaction") or event
    counts = part(interaction, "usage")
    usage = gemini_usage(
        {
            "promptTokenCount": counts.get("total_input_tokens"),
            "toolUsePromptTokenCount": counts.get("total_tool_use_tokens"),
            "cachedContentTokenCount": counts.get("total_cached_tokens"),
            "candidatesTokenCount": counts.get("total_output_tokens"),
            "thoughtsTokenCount": counts.get("total_thought_tokens"),
        }
    )
    reading.has_content |= "delta" in event
    reading.tier = tier_named(interaction.get("service_tier")) or reading.tier
    reading.usage = usage or reading.usage
    # A step brings a count too, but only of the work so far.
    reading.is_final |= event.get("event_type") == "interaction.completed"


def error_document(status: HTTPStatus, message: str) -> Document:
    name = "RESOURCE_EXHAUSTED" if status == HTTPStatus.PAYMENT_REQUIRED else "UNAVAILABLE"
    return {"error": {"code": status.value, "message": message, "status": name}}


ENDPOINTS = (
    Endpoint(
        "gemini",
        re.compile(r"/(?P<model>[^/:]+):(streamG|g)enerateContent$"),
        _content_prompt,
        _read_content,
    ),
    Endpoint(
        "gemini",
        re.compile(r"/(?P<model>[^/:]+):(embedContent|batchEmbedContents)$"),
        lambda body: Prompt(most_output=0),
        _read_content,
    ),
    Endpoint("gemini", re.compile(r"/interactions$"), _interaction_prompt, _read_interaction),
)
