"""Token counts, read from the usage object of each vendor's reply.

Each reader returns None when the server gave no count: unknown is never zero.
"""

import re
from typing import Any

from agentlab.runs.events import STANDARD_TIER, Usage

_STANDARD_NAMES = {"default", "auto", "on_demand", "unspecified", "traffic_type_unspecified"}

_OPEN_WEIGHTS = re.compile(r"\.gguf$|[-:_]\d+(\.\d+)?b\b", re.IGNORECASE)


def openai_usage(counts: object) -> Usage | None:
    """From the `usage` of a chat completion, a response or embeddings, on any compatible server."""
    prompt = _count(counts, "prompt_tokens") or _count(counts, "input_tokens")
    output = _count(counts, "completion_tokens") or _count(counts, "output_tokens")
    if not prompt and not output:
        return None
    inputs = _part(counts, "prompt_tokens_details") or _part(counts, "input_tokens_details")
    outputs = _part(counts, "completion_tokens_details") or _part(counts, "output_tokens_details")
    thinking = _count(outputs, "reasoning_tokens") or _count(counts, "reasoning_tokens")
    total = _count(counts, "total_tokens")
    if total > prompt + output:
        # Some servers count reasoning apart from the completion, or only in the total.
        thinking = thinking or total - prompt - output
        output = total - prompt
    elif not total and thinking > output:
        output += thinking
    cached = (
        _count(inputs, "cached_tokens")
        or _count(counts, "prompt_cache_hit_tokens")
        or _count(counts, "num_cached_tokens")
        or _count(counts, "cached_tokens")
    )
    return Usage(
        input_tokens=prompt,
        cached_tokens=min(cached, prompt),
        output_tokens=output,
        thinking_tokens=min(thinking, output),
        cache_write_tokens=_count(inputs, "cache_write_tokens")
        or _count(counts, "cache_creation_input_tokens"),
        audio_input_tokens=_count(inputs, "audio_tokens"),
        audio_output_tokens=_count(outputs, "audio_tokens"),
        image_output_tokens=_count(outputs, "image_tokens"),
    )


def anthropic_usage(counts: object) -> Usage | None:
    """Anthropic's `input_tokens` leaves out what was read from the cache or written to it."""
    cached = _count(counts, "cache_read_input_tokens")
    written = _count(counts, "cache_creation_input_tokens")
    prompt = _count(counts, "input_tokens") + cached + written
    if not prompt:
        return None
    return Usage(
        input_tokens=prompt,
        cached_tokens=cached,
        output_tokens=_count(counts, "output_tokens"),
        thinking_tokens=_count(_part(counts, "output_tokens_details"), "thinking_tokens"),
        cache_write_tokens=written,
        hour_cache_write_tokens=_count(
            _part(counts, "cache_creation"), "ephemeral_1h_input_tokens"
        ),
        web_searches=_count(_part(counts, "server_tool_use"), "web_search_requests"),
    )


def gemini_usage(counts: object) -> Usage | None:
    """From `usageMetadata`, which counts thinking, and what a tool reread, apart."""
    prompt = _count(counts, "promptTokenCount") + _count(counts, "toolUsePromptTokenCount")
    if not prompt:
        return None
    thinking = _count(counts, "thoughtsTokenCount")
    cached_audio = _modality(counts, "cacheTokensDetails", "AUDIO")
    return Usage(
        input_tokens=prompt,
        cached_tokens=_count(counts, "cachedContentTokenCount"),
        output_tokens=_count(counts, "candidatesTokenCount") + thinking,
        thinking_tokens=thinking,
        audio_input_tokens=max(_modality(counts, "promptTokensDetails", "AUDIO") - cached_audio, 0),
        cached_audio_tokens=cached_audio,
        audio_output_tokens=_modality(counts, "candidatesTokensDetails", "AUDIO"),
        image_output_tokens=_modality(counts, "candidatesTokensDetails", "IMAGE"),
    )


def tier_named(reported: object) -> str | None:
    """The service tier that a reply reports, by the name that the price table uses."""
    if not isinstance(reported, str) or not reported:
        return None
    name = reported.lower().removeprefix("service_tier_").removeprefix("on_demand_")
    return STANDARD_TIER if name in _STANDARD_NAMES else name


def is_self_hosted(reply: object) -> bool:
    """Whether a reply bears the marks of llama.cpp, Ollama or vLLM, which take any model's name."""
    return bool(
        _part(reply, "timings")
        or _part(reply, "system_fingerprint") == "fp_ollama"
        or (isinstance(reply, dict) and "prompt_logprobs" in reply)
        or _OPEN_WEIGHTS.search(str(_part(reply, "model")))
    )


def _part(document: object, key: str) -> Any:
    return document.get(key) if isinstance(document, dict) else None


def _count(document: object, key: str) -> int:
    value = document.get(key) if isinstance(document, dict) else None
    return int(value) if isinstance(value, (int, float)) and 0 < value < 1e12 else 0


def _modality(counts: object, key: str, modality: str) -> int:
    details = _part(counts, key)
    if not isinstance(details, list):
        return 0
    return sum(_count(one, "tokenCount") for one in details if _part(one, "modality") == modality)
