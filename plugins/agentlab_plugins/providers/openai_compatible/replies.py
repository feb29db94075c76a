"""Read a chat completion as one of our replies."""

import json
import re
from collections.abc import Iterator
from typing import Any

from google.genai import types
from pydantic import BaseModel

from agentlab.cost.usage import is_self_hosted, openai_usage, tier_named
from agentlab.model.provider import CountedUsage
from agentlab.model.replies import without_written_thoughts
from agentlab_plugins.providers.openai_compatible.requests import ANSWER_TOOL, to_json

_FINISH_REASONS = {
    "length": types.FinishReason.MAX_TOKENS,
    "model_length": types.FinishReason.MAX_TOKENS,
    "content_filter": types.FinishReason.SAFETY,
}
# How most open models write a call. A server reads it only when it was sent tools.
_WRITTEN_CALL = re.compile(r"^<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL | re.MULTILINE)
# The thoughts that DeepSeek, OpenRouter and Google want back with a step's tool calls.
_MESSAGE_FIELDS_TO_RETURN = ("reasoning_content", "reasoning_details")
_CALL_FIELDS_TO_RETURN = ("extra_content",)


class _WrittenCall(BaseModel):
    name: str
    arguments: dict[str, Any] = {}


def read_completion(
    completion: dict[str, Any], *, wants_json: bool
) -> types.GenerateContentResponse:
    choice = completion["choices"][0]
    message = choice["message"]
    reason = "content_filter" if message.get("refusal") else choice.get("finish_reason")
    finish = _FINISH_REASONS.get(reason)
    try:
        parts = _parts(message, wants_json=wants_json)
    except ValueError:
        # What was written of the calls tells a loop from a long answer.
        calls = message.get("tool_calls") or ()
        written = [_text(message), *(str(call["function"]["arguments"]) for call in calls)]
        parts = [types.Part(text=text) for text in written if text]
        finish = finish or types.FinishReason.MALFORMED_FUNCTION_CALL
    candidate = types.Candidate(
        content=types.Content(role="model", parts=parts),
        finish_reason=finish or types.FinishReason.STOP,
    )
    return types.GenerateContentResponse(
        candidates=[candidate],
        usage_metadata=_usage(completion),
        model_version=completion.get("model"),
    )


def _text(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):  # Mistral's thinking models answer in chunks.
        content = "".join(chunk["text"] for chunk in content if chunk["type"] == "text")
    return without_written_thoughts(content)


def _parts(message: dict[str, Any], *, wants_json: bool) -> list[types.Part]:
    text = _WRITTEN_CALL.sub("", _text(message))
    calls = []
    for part in _calls(message):
        assert part.function_call
        if wants_json and part.function_call.name == ANSWER_TOOL:
            text = to_json(part.function_call.args)
        else:
            calls.append(part)
    return [types.Part(text=text), *calls] if text else calls


def _calls(message: dict[str, Any]) -> Iterator[types.Part]:
    for call in message.get("tool_calls") or ():
        arguments = call["function"].get("arguments") or {}
        function_call = types.FunctionCall(
            id=call.get("id") or None,
            name=call["function"]["name"],
            args=json.loads(arguments) if isinstance(arguments, str) else arguments,
        )
        yield types.Part(function_call=function_call, thought_signature=_to_return(message, call))
    for body in _WRITTEN_CALL.findall(_text(message)):
        written = _WrittenCall.model_validate_json(body)
        yield types.Part.from_function_call(name=written.name, args=written.arguments)


def _to_return(message: dict[str, Any], call: dict[str, Any]) -> bytes | None:
    """Kept where Gemini keeps its signature, which orchestrators and the journal leave whole."""
    of_message = {
        name: message[name] for name in _MESSAGE_FIELDS_TO_RETURN if message.get(name) is not None
    }
    of_call = {name: call[name] for name in _CALL_FIELDS_TO_RETURN if call.get(name)}
    if not of_message and not of_call:
        return None
    return json.dumps({"message": of_message, "call": of_call}).encode()


def _usage(completion: dict[str, Any]) -> CountedUsage | None:
    usage = openai_usage(completion.get("usage"))
    if usage is None:
        return None
    return CountedUsage(
        usage=usage,
        tier=tier_named(completion.get("service_tier")),
        self_hosted=is_self_hosted(completion),
        prompt_token_count=usage.input_tokens,
        candidates_token_count=usage.output_tokens,
    )
