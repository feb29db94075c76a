"""Any server that speaks OpenAI's chat completions, such as llama.cpp, Ollama or vLLM."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

import httpx2
import openai
from google.genai import types
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from pydantic import BaseModel, ConfigDict, HttpUrl, ValidationError

from agentlab.config import Settings
from agentlab.errors import UserError
from agentlab.model.provider import Fault, ProviderError, Request
from agentlab.resources import SETTINGS_FILE, prompt
from agentlab_plugins.providers.keys import check_key, redacted

ANSWER_TOOL = "final_answer"
_FINISH = {"length": types.FinishReason.MAX_TOKENS, "content_filter": types.FinishReason.SAFETY}
_FAULTS: dict[int, Fault] = {
    401: "bad_key",
    403: "bad_key",
    404: "unknown_model",
    408: "server_error",
    409: "server_error",
    429: "rate_limit",
}
_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
# How most open models write a call. A server reads it only when it was sent tools.
_WRITTEN_CALL = re.compile(r"^<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL | re.MULTILINE)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    base_url: str = ""


class _WrittenCall(BaseModel):
    name: str
    arguments: dict[str, Any] = {}


class OpenAICompatible:
    def __init__(self, settings: Settings) -> None:
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        check_key(self._key, "OPENAI_API_KEY")
        self._client = openai.AsyncOpenAI(
            base_url=_base_url(settings),
            # The SDK insists on a key, which local servers ignore.
            api_key=self._key or "unused",
            timeout=settings.timeout_s,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    async def generate(self, request: Request) -> types.GenerateContentResponse:
        body = _body(request)
        try:
            completion = await self._client.chat.completions.create(**body)
            return _reply(completion, wants_json=bool(request.config.response_json_schema))
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except openai.APIConnectionError as error:
            fault: Fault = "unreachable" if isinstance(error.__cause__, _NEVER_LEFT) else "no_reply"
            raise ProviderError(
                fault, redacted(f"{error} {error.__cause__ or ''}", self._key)
            ) from None
        # The SDK passes on whatever a 200 holds, be it a proxy's HTML page.
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ProviderError("no_reply", "the reply is not a chat completion") from None

    async def aclose(self) -> None:
        await self._client.close()

    def _refusal(self, error: openai.APIStatusError) -> ProviderError:
        status = error.status_code
        fault = _FAULTS.get(status, "server_error" if status >= 500 else "rejected")
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        # A base URL that lacks its /v1 also gives a 404.
        place = f" at {error.request.url.path}" if status == 404 else ""
        delay = error.response.headers.get("retry-after", "")
        return ProviderError(
            "daily_quota" if error.code == "insufficient_quota" else fault,
            redacted(f"{status}{place} {said or ''}", self._key),
            retry_after_s=float(delay) if re.fullmatch(r"\d+(\.\d+)?", delay) else None,
        )


def _base_url(settings: Settings) -> str:
    """Never the SDK's default: documents must go only where the user said."""
    options = settings.plugin_options("openai", Options)
    named = os.environ.get("OPENAI_BASE_URL", "").strip() or options.base_url
    try:
        return str(HttpUrl(named))
    except ValidationError:
        raise UserError(
            "The openai provider needs its server's address, starting with http:// or https://.",
            hint=f"Set OPENAI_BASE_URL, or base_url under [plugins.openai] in {SETTINGS_FILE}, "
            "as in http://127.0.0.1:8080/v1.",
        ) from None


def _body(request: Request) -> dict[str, Any]:
    config = request.config
    instruction = str(config.system_instruction or "")
    schema = _all_required(config.response_json_schema)
    body: dict[str, Any] = {"model": request.model}
    if config.max_output_tokens:
        # Ollama ignores the newer name, max_completion_tokens.
        body["max_tokens"] = config.max_output_tokens
    if config.thinking_config and config.thinking_config.thinking_level:
        body["reasoning_effort"] = config.thinking_config.thinking_level.value.lower()
    if tools := list(_tools(config)):
        # A response format becomes a grammar that rules tool calls out, so the answer is a tool.
        if schema:
            tools.append(_tool(ANSWER_TOOL, prompt("answer_format"), schema))
            body["tool_choice"] = "required"
        body["tools"] = tools
    elif schema:
        answer = {"name": "answer", "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": answer}
        # The grammar constrains the model but is not shown to it.
        instruction += f"\n\n{prompt('answer_format')}\n{_json(schema)}"
    messages = [{"role": "system", "content": instruction.strip()}] if instruction else []
    history = list(_messages(request.contents))
    return body | {"messages": [*messages, *(history if tools else _without_calls(history))]}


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
        calls = [
            {
                "id": call.id or _call_id(step, rank),
                "type": "function",
                "function": {"name": call.name, "arguments": _json(call.args or {})},
            }
            for rank, call in enumerate(filter(None, (part.function_call for part in parts)))
        ]
        for rank, result in enumerate(filter(None, (part.function_response for part in parts))):
            response = result.response or {}
            # As JSON, a passage would be escaped, and then quoted wrongly.
            said = response["result"] if list(response) == ["result"] else response
            yield {
                "role": "tool",
                "tool_call_id": result.id or _call_id(step - 1, rank),
                "content": said if isinstance(said, str) else _json(said),
            }
        if content.role == "model":
            yield {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})
        elif text:
            yield {"role": "user", "content": text}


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


def _reply(completion: ChatCompletion, *, wants_json: bool) -> types.GenerateContentResponse:
    choice = completion.choices[0]
    finish = _FINISH.get("content_filter" if choice.message.refusal else choice.finish_reason)
    try:
        parts = _parts(choice.message, wants_json=wants_json)
    except ValueError:
        # What was written of the calls tells a loop from a long answer.
        calls = [call for call in choice.message.tool_calls or () if call.type != "custom"]
        written = [choice.message.content, *(call.function.arguments for call in calls)]
        parts = [types.Part(text=text) for text in written if text]
        finish = finish or types.FinishReason.MALFORMED_FUNCTION_CALL
    content = types.Content(role="model", parts=parts)
    return types.GenerateContentResponse(
        candidates=[
            types.Candidate(content=content, finish_reason=finish or types.FinishReason.STOP)
        ],
        usage_metadata=_usage(completion.usage) if completion.usage else None,
        model_version=completion.model,
    )


def _parts(message: ChatCompletionMessage, *, wants_json: bool) -> list[types.Part]:
    text, calls = _WRITTEN_CALL.sub("", message.content or ""), []
    for call in _calls(message):
        if wants_json and call.name == ANSWER_TOOL:
            text = _json(call.args)
        else:
            calls.append(types.Part(function_call=call))
    return [types.Part(text=text), *calls] if text else calls


def _calls(message: ChatCompletionMessage) -> Iterator[types.FunctionCall]:
    for call in message.tool_calls or ():
        if call.type == "custom":
            raise ValueError("only functions are offered")
        arguments = json.loads(call.function.arguments or "{}")
        yield types.FunctionCall(id=call.id or None, name=call.function.name, args=arguments)
    for body in _WRITTEN_CALL.findall(message.content or ""):
        written = _WrittenCall.model_validate_json(body)
        yield types.FunctionCall(name=written.name, args=written.arguments)


def _usage(usage: CompletionUsage) -> types.GenerateContentResponseUsageMetadata:
    read, written = usage.prompt_tokens_details, usage.completion_tokens_details
    # OpenAI counts thoughts inside the completion, and Gemini beside it.
    thoughts = (written.reasoning_tokens if written else 0) or 0
    return types.GenerateContentResponseUsageMetadata(
        prompt_token_count=usage.prompt_tokens,
        cached_content_token_count=read.cached_tokens if read else None,
        candidates_token_count=max(0, (usage.completion_tokens or 0) - thoughts),
        thoughts_token_count=thoughts,
        total_token_count=usage.total_tokens,
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
