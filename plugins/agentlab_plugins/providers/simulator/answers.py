"""Pick the kind of answer that a request calls for, from its schema and its message."""

import json
from contextlib import suppress
from typing import Any

from google.genai import types
from google.genai.types import FunctionCallingConfigMode as Mode
from pydantic import BaseModel

from agentlab.model.provider import Request
from agentlab_plugins.providers.simulator import analysing, composing, planning, researching
from agentlab_plugins.providers.simulator.metering import text_of
from agentlab_plugins.providers.simulator.rules import declarations

_ECHO_CHARS = 300
_DEEPEST = 6
_ADK_ANSWER = "set_model_response"


def answer(request: Request) -> list[types.Part]:
    config = request.config
    choice = config.tool_config and config.tool_config.function_calling_config
    choice = choice or types.FunctionCallingConfig()
    allowed = choice.allowed_function_names
    tools = [
        tool
        for tool in declarations(config)
        if choice.mode != Mode.NONE and (not allowed or tool.name in allowed)
    ]
    parts = [part for content in request.contents for part in content.parts or ()]
    results = [part.function_response.response or {} for part in parts if part.function_response]
    schema = config.response_json_schema or _as_json_schema(config.response_schema)
    title = schema.get("title") if isinstance(schema, dict) else None

    # An edited or foreign message may not have the shape that its schema suggests.
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        if title in ("Plan", "Research", "Draft", "Verdicts"):
            can_search = any(tool.name == "search" for tool in tools)
            return [_dossier_step(title, json.loads(parts[0].text or ""), results, can_search)]
        if title in analysing.SCHEMAS:
            can_query = any(tool.name == "query" for tool in tools)
            return [analysing.next_step(title, parts[0].text or "", results, can_query=can_query)]

    last = "".join(map(text_of, request.contents[-1].parts or ()))
    echo = " ".join(last.split())[:_ECHO_CHARS]
    just_served = any(part.function_response for part in request.contents[-1].parts or ())
    # ADK has an agent answer through this tool, which a model calls once it has used the others.
    tools.sort(key=lambda tool: (tool.name == _ADK_ANSWER) != just_served)
    has_answered = any(p.function_call and p.function_call.name == _ADK_ANSWER for p in parts)
    must_answer = tools and tools[0].name == _ADK_ANSWER and not has_answered
    if tools and (choice.mode == Mode.ANY or not just_served or must_answer):
        parameters = tools[0].parameters_json_schema or _as_json_schema(tools[0].parameters) or {}
        arguments = _instance({"type": "object"} | parameters, parameters, echo)
        return [types.Part.from_function_call(name=tools[0].name or "", args=arguments)]
    if schema or config.response_mime_type == "application/json":
        value = _instance(schema or {}, schema or {}, echo)
        return [types.Part(text=json.dumps(value, ensure_ascii=False))]
    return [types.Part(text=f"Simulated reply to: {echo}")]


def _dossier_step(
    schema: str, message: dict[str, Any], results: list[dict[str, Any]], can_search: bool
) -> types.Part:
    step: BaseModel | list[str]
    if schema == "Plan":
        step = planning.plan(message["request"], message["documents"])
    elif schema == "Research":
        step = researching.next_step(message, results, can_search=can_search)
    elif schema == "Draft":
        step = composing.draft(message)
    else:
        step = composing.verdicts(message)
    if isinstance(step, list):
        return types.Part.from_function_call(name="search", args={"queries": step})
    return types.Part(text=step.model_dump_json(exclude_defaults=True))


def _as_json_schema(schema: object) -> dict[str, Any] | None:
    if not isinstance(schema, types.Schema):
        return None
    return schema.json_schema.model_dump(mode="json", by_alias=True, exclude_none=True)


def _instance(schema: Any, root: dict[str, Any], text: str, depth: int = 0) -> Any:
    """The plainest value that fits a schema; its strings repeat the request."""
    if not isinstance(schema, dict):
        return text
    if reference := schema.get("$ref"):
        definitions = root.get("$defs", {})
        return _instance(definitions.get(reference.rpartition("/")[2], root), root, text, depth + 1)
    if "const" in schema or "enum" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _instance(options[0 if depth < _DEEPEST else -1], root, text, depth + 1)
    kind = schema.get("type", "object" if "properties" in schema else "string")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            properties = schema.get("properties", {}) if depth < 2 * _DEEPEST else {}
            return {name: _instance(s, root, text, depth + 1) for name, s in properties.items()}
        case "array":
            count = schema.get("minItems", int(depth < _DEEPEST))
            return [_instance(schema.get("items"), root, text, depth + 1) for _ in range(count)]
        case "integer" | "number":
            return schema.get("minimum", min(0, schema.get("maximum", 0)))
        case "boolean":
            return False
        case "null":
            return None
    return text[: schema.get("maxLength")].ljust(schema.get("minLength", 0), ".")
