"""Write one of our requests as a chat completion request."""

import json
from collections.abc import Iterator
from typing import Any

from google.genai import types

from agentlab.model.provider import ProviderError, Request
from agentlab.resources import prompt
from agentlab_plugins.providers.openai_compatible.dialects import Dialect

ANSWER_TOOL = "final_answer"


def request_body(request: Request, dialect: Dialect) -> dict[str, Any]:
    config = request.config
    instruction = str(config.system_instruction or "")
    schema = _all_required(config.response_json_schema)
    body: dict[str, Any] = {"model": request.model}
    if config.max_output_tokens:
        body[dialect.limit_name] = config.max_output_tokens
    if thinking := config.thinking_config:
        level = thinking.thinking_level
        body["reasoning_effort"] = level.value.lower() if level else "none"

    if tools := list(_tools(config)):
        # A response format becomes a grammar that rules tool calls out, so the answer is a tool.
        if schema:
            tools.append(_tool(ANSWER_TOOL, prompt("answer_format"), schema))
            body["tool_choice"] = "required" if dialect.can_require_a_tool else "auto"
        body["tools"] = tools
    elif schema:
        body["response_format"] = _response_format(schema, dialect)
        # The grammar constrains the model but is not shown to it.
        instruction += f"\n\n{prompt('answer_format')}\n{to_json(schema)}"

    messages = list(_messages(request.contents))
    if not tools:
        messages = _without_calls(messages)
    elif dialect.is_local and body.get("tool_choice") == "required":
        _remind_of_calls(messages[0])
    if instruction:
        messages.insert(0, {"role": "system", "content": instruction.strip()})
    return body | {"messages": messages}


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _remind_of_calls(message: dict[str, Any]) -> None:
    """A small model forgets the tag that opens a call. A message in JSON stays JSON."""
    if not message["content"].startswith("{"):
        message["content"] += f"\n\n{prompt('call_only')}"


def _response_format(schema: dict[str, Any], dialect: Dialect) -> dict[str, Any]:
    if not dialect.takes_json_schema:
        return {"type": "json_object"}
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


def _all_required(schema: Any) -> Any:
    """A grammar puts optional fields last, where a model skips them or fills them too late."""
    if not isinstance(schema, dict):
        return schema
    strict = {key: _all_required(value) for key, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        strict["required"] = list(schema["properties"])
    return strict


def _tools(config: types.GenerateContentConfig) -> Iterator[dict[str, Any]]:
    calling = config.tool_config and config.tool_config.function_calling_config
    # Ollama ignores tool_choice; only tools that are not sent are sure not to be called.
    if calling and calling.mode == types.FunctionCallingConfigMode.NONE:
        return
    for tool in config.tools or ():
        if not isinstance(tool, types.Tool) or not tool.function_declarations:
            raise ProviderError("rejected", "only Gemini has built-in tools; use --executor local")
        for function in tool.function_declarations:
            yield _tool(function.name, function.description, function.parameters_json_schema)


def _tool(name: str | None, description: str | None, parameters: object) -> dict[str, Any]:
    function = {"name": name, "description": description or "", "parameters": parameters}
    return {"type": "function", "function": function}


def _messages(contents: list[types.Content]) -> Iterator[dict[str, Any]]:
    for step, content in enumerate(contents):
        parts = content.parts or []
        text = "\n\n".join(filter(None, map(_text, parts)))
        if content.role == "model":
            yield _assistant_message(text, parts, step)
            continue
        results = [part.function_response for part in parts if part.function_response]
        for rank, result in enumerate(results):
            response = result.response or {}
            # As JSON, a passage would reach the model full of escapes.
            said = response["result"] if list(response) == ["result"] else response
            yield {
                "role": "tool",
                "tool_call_id": result.id or _call_id(step - 1, rank),
                "content": said if isinstance(said, str) else to_json(said),
            }
        if text:
            yield {"role": "user", "content": text}


def _assistant_message(text: str, parts: list[types.Part], step: int) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": text}
    calls: list[dict[str, Any]] = []
    for part in parts:
        if not (call := part.function_call):
            continue
        to_return = json.loads(part.thought_signature or "{}")
        message |= to_return.get("message", {})
        calls.append(
            {
                "id": call.id or _call_id(step, len(calls)),
                "type": "function",
                "function": {"name": call.name, "arguments": to_json(call.args or {})},
                **to_return.get("call", {}),
            }
        )
    if calls:
        message["tool_calls"] = calls
    return message


def _without_calls(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The results as the user's text: a model that sees its own calls goes on making them."""
    calls: dict[str, dict[str, str]] = {}
    texts = []
    for message in history:
        calls |= {call["id"]: call["function"] for call in message.get("tool_calls", ())}
        if message["role"] == "tool":
            call = calls[message["tool_call_id"]]
            texts.append(f"{call['name']}({call['arguments']}) →\n{message['content']}")
        elif message["role"] == "user":
            texts.append(message["content"])
    return [{"role": "user", "content": "\n\n".join(texts)}] if calls else history


def _text(part: types.Part) -> str | None:
    if not (file := part.inline_data):
        return None if part.thought else part.text
    if not (file.mime_type or "").startswith("text/"):
        raise ProviderError("rejected", f"this provider sends text only, not {file.mime_type}")
    return (file.data or b"").decode(errors="replace")


def _call_id(step: int, rank: int) -> str:
    """Mistral's chat templates want exactly nine letters or digits."""
    return f"c{step:04}r{rank:03}"
