"""Read a model's reply, and tell the ones that raise nothing but are of no use."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from google.genai import types
from pydantic import ValidationError

from agentlab.config import first_problem
from agentlab.cost.usage import gemini_usage, tier_named
from agentlab.model.agent import Agent
from agentlab.model.provider import CountedUsage, ProviderError
from agentlab.runs.events import Usage

TOO_LONG = "too_long"
"""The outcome of a request that overflows the model's context."""

# No server gives an overflow a status of its own.
_OVERFLOW = re.compile(r"context[ _](?:size|length|window)|input token count|too long", re.I)
# Real loops vary a little, and real findings share quotes: a loop is told by how much comes back.
_STRETCH_CHARS = 100
_STRETCHES = 40
_LOOPING_SHARE = 0.75
_FENCED_JSON = re.compile(r"```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE)
_THOUGHTS_START = re.compile(r"<(?:think|thinking|thought)>|\[THINK\]")
_THOUGHTS_END = re.compile(r"(?:</(?:think|thinking|thought)>|\[/THINK\])\s*")
_HALF_A_CHARACTER = re.compile(r"[\ud800-\udfff]")
_CUT_SHORT = {"MAX_TOKENS", "CONTINUATION"}
_MALFORMED = {
    "MALFORMED_FUNCTION_CALL",
    "MALFORMED_RESPONSE",
    "UNEXPECTED_TOOL_CALL",
    "TOO_MANY_TOOL_CALLS",
    "MISSING_THOUGHT_SIGNATURE",
}


@dataclass(frozen=True)
class Flaw:
    outcome: str
    detail: str
    output_tokens: int = 0
    said: str = ""


def content_of(reply: types.GenerateContentResponse) -> types.Content:
    content = reply.candidates[0].content if reply.candidates else None
    parts = (content.parts if content else None) or []
    for part in parts:
        if part.text and not part.thought:
            part.text = without_written_thoughts(part.text)
    if content and content.role == "model":
        return content
    return types.Content(role="model", parts=parts or None)


def without_written_thoughts(text: str) -> str:
    """Open models think in their text, and a chat template may have written the opening tag."""
    if _is_json_object(text):
        return text
    answer = _THOUGHTS_END.split(text)[-1]
    return _THOUGHTS_START.split(answer)[0]


def _is_json_object(text: str) -> bool:
    try:
        return text.lstrip().startswith("{") and isinstance(json.loads(text), dict)
    except ValueError:
        return False


def usage_of(reply: types.GenerateContentResponse) -> Usage | None:
    counts = reply.usage_metadata
    if isinstance(counts, CountedUsage):
        return counts.usage
    return gemini_usage(counts.model_dump(by_alias=True, exclude_none=True)) if counts else None


def tier_of(reply: types.GenerateContentResponse) -> str | None:
    counts = reply.usage_metadata
    if isinstance(counts, CountedUsage):
        return counts.tier
    # The older SDK that `adk eval` needs has no field for the service tier.
    reported = counts.model_dump() if counts else {}
    return tier_named(reported.get("service_tier") or reported.get("traffic_type"))


def is_self_hosted(reply: types.GenerateContentResponse) -> bool:
    return isinstance(reply.usage_metadata, CountedUsage) and reply.usage_metadata.self_hosted


def tool_calls(content: types.Content) -> list[types.FunctionCall]:
    return [part.function_call for part in content.parts or () if part.function_call]


def final_text(content: types.Content) -> str:
    """What the model said after its last piece of code, without its thoughts."""
    texts: list[str] = []
    for part in content.parts or ():
        if part.executable_code or part.code_execution_result:
            texts.clear()
        elif part.text and not part.thought:
            texts.append(part.text)
    text = "".join(texts).strip()
    return fenced[1].strip() if (fenced := _FENCED_JSON.fullmatch(text)) else text


def images(content: types.Content) -> list[bytes]:
    blobs = [part.inline_data for part in content.parts or () if part.inline_data]
    return [
        blob.data for blob in blobs if blob.data and (blob.mime_type or "").startswith("image/")
    ]


def executions(content: types.Content) -> Iterator[tuple[str, str, bool]]:
    """The code, output and success of each model-side execution."""
    parts = [p for p in content.parts or () if p.executable_code or p.code_execution_result]
    for part, following in zip_longest(parts, parts[1:]):
        if part.executable_code:
            result = (following and following.code_execution_result) or types.CodeExecutionResult()
            ok = result.outcome == types.Outcome.OUTCOME_OK
            yield part.executable_code.code or "", result.output or "", ok


def refusal_of(error: ProviderError) -> Flaw:
    overflows = error.fault == "rejected" and _OVERFLOW.search(str(error))
    return Flaw(TOO_LONG if overflows else error.fault, str(error))


def flaw_of(reply: types.GenerateContentResponse, agent: Agent, *, is_final: bool) -> Flaw | None:
    if flaw := _flaw(reply, agent, is_final=is_final):
        usage = usage_of(reply) or Usage()
        return replace(flaw, output_tokens=usage.output_tokens, said=_said(content_of(reply)))
    return None


def _flaw(reply: types.GenerateContentResponse, agent: Agent, *, is_final: bool) -> Flaw | None:
    if reply.prompt_feedback and reply.prompt_feedback.block_reason:
        return Flaw("blocked", f"prompt blocked ({reply.prompt_feedback.block_reason.value})")
    finish = reply.candidates[0].finish_reason if reply.candidates else None
    reason = finish.value if finish else "STOP"
    content = content_of(reply)
    if reason in _CUT_SHORT and _loops(_said(content)):
        return Flaw("looping", "it repeated itself up to the output limit")
    if _HALF_A_CHARACTER.search(_said(content)):
        return Flaw("garbled", "the reply is not valid Unicode")
    if reason != "STOP":
        kind = "cut_short" if reason in _CUT_SHORT else "blocked"
        return Flaw("malformed_call" if reason in _MALFORMED else kind, f"ended on {reason}")
    if calls := tool_calls(content):
        offered = set() if is_final else {tool.name for tool in agent.tools}
        unknown = [call.name for call in calls if call.name not in offered]
        return Flaw("unknown_tool", f"called {unknown[0]!r}, not on offer") if unknown else None
    if not (text := final_text(content)):
        return Flaw("empty", "the reply holds no answer")
    try:
        if agent.schema:
            agent.schema.model_validate_json(text)
    except ValidationError as error:
        return Flaw("invalid_json", first_problem(error))
    return None


def _said(content: types.Content) -> str:
    return "".join(
        str(part.function_call.args) if part.function_call else part.text or ""
        for part in content.parts or ()
    )


def _loops(said: str) -> bool:
    """Whether most stretches of its last third stand earlier in it, whatever their numbering."""
    text = re.sub(r"\d+[.)] ", "", said)
    starts = range(2 * len(text) // 3, len(text) - _STRETCH_CHARS)
    sample = starts[:: len(starts) // _STRETCHES + 1]
    seen = sum(text.find(text[at : at + _STRETCH_CHARS]) < at for at in sample)
    return seen > _LOOPING_SHARE * len(sample)
