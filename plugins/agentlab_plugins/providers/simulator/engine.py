"""One request in; one reply, and the time that it takes, out."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from google.genai import types
from google.genai.types import FinishReason

from agentlab.model.provider import SIMULATED_MARK, Request
from agentlab_plugins.providers.simulator import metering, rules
from agentlab_plugins.providers.simulator.answers import answer
from agentlab_plugins.providers.simulator.scripts import Fault, Script

RETRY_DELAY_S = 5
_THOUGHTS = b"simulated thoughts"
_REROUTED = {"gemini-3.5-flash": "gemini-3.6-flash", "gemini-3.7-flash": "gemini-3.8-flash"}


@dataclass(frozen=True)
class Exchange:
    reply: types.GenerateContentResponse
    delay_s: float
    fault: Fault | None
    """The server acts out `timeout`, `dropped` and `html` instead of sending the reply."""


class Engine:
    def __init__(self, speed: float, scripts: Sequence[Script] = ()) -> None:
        self.clock = metering.Clock(speed)
        self.scripts = scripts

    def respond(self, request: Request) -> Exchange:
        """Raises the SDK's `APIError` where Google would answer with an error."""
        scripted = next((s for script in self.scripts if (s := script(request)) is not None), None)
        if isinstance(scripted, str):
            fault: Fault | None = scripted
            self._refuse(scripted)
        else:
            fault = None if rules.answers_its_calls(request) else "empty"
        wanted = answer(request) if scripted is None or isinstance(scripted, str) else scripted
        parts, finish = _spoiled(_signed(wanted, request), fault)

        level = metering.level_of(request)
        visible = metering.tokens(parts)
        thinking = metering.thinking_tokens(request.model, level, visible)
        limit = request.config.max_output_tokens
        if limit is not None and visible + thinking > limit:
            thinking = min(thinking, limit)
            parts, finish = _cut(parts, limit - thinking), FinishReason.MAX_TOKENS
            visible = metering.tokens(parts)

        prompt = metering.input_tokens(request)
        reply = types.GenerateContentResponse(
            model_version=_REROUTED.get(request.model, request.model) + SIMULATED_MARK,
            response_id=secrets.token_urlsafe(16),
            usage_metadata=types.GenerateContentResponseUsageMetadata(
                prompt_token_count=prompt,
                prompt_tokens_details=[
                    types.ModalityTokenCount(modality=types.MediaModality.TEXT, token_count=prompt)
                ],
                candidates_token_count=visible or None,
                thoughts_token_count=thinking or None,
                total_token_count=prompt + visible + thinking,
            ),
        )
        if fault == "blocked":
            reason = types.BlockedReason.PROHIBITED_CONTENT
            reply.prompt_feedback = types.GenerateContentResponsePromptFeedback(block_reason=reason)
        else:
            content = types.Content(role="model", parts=parts or None)
            reply.candidates = [types.Candidate(content=content, finish_reason=finish, index=0)]
        return Exchange(reply, self.clock.delay_s(request.model, visible + thinking), fault)

    def _refuse(self, fault: Fault) -> None:
        if fault in ("rate_limit", "daily_quota"):
            period = "PerDay" if fault == "daily_quota" else "PerMinute"
            raise rules.refusal(
                429,
                "The quota is exceeded.",
                {
                    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
                    "violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel"}],
                },
                {
                    "@type": "type.googleapis.com/google.rpc.RetryInfo",
                    "retryDelay": f"{RETRY_DELAY_S / self.clock.speed:.3f}s",
                },
            )
        if fault == "server_error":
            raise rules.refusal(503, "The model is overloaded.")
        if fault == "bad_key":
            raise rules.refusal(400, "API key not valid.")


def _signed(parts: Sequence[types.Part], request: Request) -> list[types.Part]:
    """Ids on calls and code; a signature on the first call, else on code or the last text."""
    signed = [part.model_copy(deep=True) for part in parts]
    code_id = None
    for index, part in enumerate(signed):
        if part.function_call:
            part.function_call.id = f"call-{len(request.contents)}-{index}"
        elif part.executable_code:
            code_id = part.executable_code.id = f"code-{len(request.contents)}-{index}"
        elif part.code_execution_result:
            part.code_execution_result.id = code_id
    for part in signed:
        if part.function_call:
            part.thought_signature = rules.signature(part.function_call)
            return signed
    code = [part for part in signed if part.executable_code]
    for part in code or [part for part in signed if part.text][-1:]:
        part.thought_signature = _THOUGHTS
    return signed


def _spoiled(parts: list[types.Part], fault: Fault | None) -> tuple[list[types.Part], FinishReason]:
    match fault:
        case "empty" | "blocked":
            return [], FinishReason.STOP
        case "malformed_call":
            return [], FinishReason.MALFORMED_FUNCTION_CALL
        case "cut_short":
            return _cut(parts, metering.tokens(parts) // 2), FinishReason.MAX_TOKENS
        case "invalid_json":
            return [types.Part(text='{"answer": ')], FinishReason.STOP
        case "unknown_tool":
            return [types.Part.from_function_call(name="browse", args={})], FinishReason.STOP
    return parts, FinishReason.STOP


def _cut(parts: list[types.Part], tokens: int) -> list[types.Part]:
    text = "".join(part.text or "" for part in parts)[: tokens * metering.CHARS_PER_TOKEN]
    return [types.Part(text=text)] if text else []
