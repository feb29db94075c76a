"""The requests that Google refuses, refused in the same way."""

import hashlib
import json
import re
from functools import lru_cache
from http import HTTPStatus
from itertools import pairwise
from typing import Any

from google.genai import errors, types

from agentlab.cost.prices import Prices
from agentlab.model.choice import LEVELS, THINKING
from agentlab.model.provider import Request
from agentlab.model.replies import tool_calls

_STATUS = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}


def refusal(code: int, message: str, *details: dict[str, Any]) -> errors.APIError:
    status = _STATUS.get(code, HTTPStatus(code).name)
    body = {"code": code, "message": message, "status": status, "details": list(details)}
    return errors.APIError(code, {"error": body})


def signature(call: types.FunctionCall) -> bytes:
    """Derived from the call, so that it can be checked without keeping any state."""
    return hashlib.sha256(
        json.dumps([call.name, call.args or {}], sort_keys=True).encode()
    ).digest()


def declarations(config: types.GenerateContentConfig) -> list[types.FunctionDeclaration]:
    tools = [tool for tool in config.tools or () if isinstance(tool, types.Tool)]
    return [declaration for tool in tools for declaration in tool.function_declarations or ()]


def check(request: Request) -> None:
    if request.model not in THINKING and not _is_sold(request.model):
        raise refusal(404, f"models/{request.model} is not found.")
    for check_one in (_check_turns, _check_thinking, _check_schemas, _check_tools):
        if problem := check_one(request):
            raise refusal(400, problem)


@lru_cache(maxsize=64)
def _is_sold(model: str) -> bool:
    """A recorded program may call any Gemini model that has a price."""
    return model.startswith("gemini-") and bool(Prices().history(model))


def answers_its_calls(request: Request) -> bool:
    """A response under another id or name is no error at Google's: it gets an empty reply."""
    return all(
        sorted((call.id or "", call.name or "") for call in tool_calls(step))
        == sorted((result.id or "", result.name or "") for result in _results(following))
        for step, following in pairwise(request.contents)
    )


def _results(content: types.Content) -> list[types.FunctionResponse]:
    return [part.function_response for part in content.parts or () if part.function_response]


def _check_turns(request: Request) -> str | None:
    contents = request.contents
    if not contents or not all(content.parts for content in contents):
        return "contents must not be empty, and each needs parts."
    if any(content.role not in (None, "user", "model") for content in contents):
        return "A role is user or model."
    if contents[-1].role == "model":
        return "Requests ending with a model turn are not supported."
    for step, following in pairwise([types.Content(), *contents]):
        if len(tool_calls(step)) != len(_results(following)):
            return "Each function call needs exactly one function response, all in the next turn."
    for content in reversed(contents):
        if content.role != "model" and any(part.text for part in content.parts or ()):
            break  # Only the steps since the user last wrote are checked.
        first = next((part for part in content.parts or () if part.function_call), None)
        if first and first.function_call:
            if first.thought_signature is None:
                return "Function call is missing a thought_signature in functionCall parts."
            if first.thought_signature != signature(first.function_call):
                return "Corrupted thought signature."
    return None


def _check_thinking(request: Request) -> str | None:
    thinking = request.config.thinking_config
    if thinking is None or thinking.thinking_level is None:
        return None
    if thinking.thinking_budget is not None:
        return "Set only one of thinking_level and thinking_budget."
    levels = THINKING[request.model][0] if request.model in THINKING else LEVELS
    if thinking.thinking_level.lower() not in levels:
        return f"Thinking level {thinking.thinking_level.value} is not supported for this model."
    return None


def _check_schemas(request: Request) -> str | None:
    config = request.config
    if config.response_schema and config.response_json_schema:
        return "Set only one of response_schema and response_json_schema."
    if (config.response_schema or config.response_json_schema) and (
        config.response_mime_type not in ("application/json", "text/x.enum")
    ):
        return "A response schema needs response_mime_type application/json."
    schemas = [
        config.response_json_schema,
        *(d.parameters_json_schema for d in declarations(config)),
    ]
    return next(filter(None, (_schema_problem(json.dumps(s)) for s in schemas if s)), None)


@lru_cache(maxsize=64)
def _schema_problem(schema: str) -> str | None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(json.loads(schema))
    except SchemaError as error:
        return f"Invalid JSON schema: {error.message}"
    return None


def _check_tools(request: Request) -> str | None:
    config = request.config
    names = [declaration.name or "" for declaration in declarations(config)]
    if len(set(names)) < len(names) or not all(
        re.fullmatch(r"[A-Za-z_][\w.:-]{0,127}", name, re.ASCII) for name in names
    ):
        return "Function names must be valid and distinct."
    runs_code = any(getattr(tool, "code_execution", None) for tool in config.tools or ())
    mixing = config.tool_config and config.tool_config.include_server_side_tool_invocations
    if runs_code and names and not mixing:
        return "Built-in tools beside functions need include_server_side_tool_invocations."
    return None
