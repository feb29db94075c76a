"""Shape what an orchestrator asks into what a provider gets, and bound its size."""

import hashlib
import math
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from google.genai import types
from pydantic import BaseModel

from agentlab.model.agent import Agent, json_schema
from agentlab.model.budget import most_tokens_in
from agentlab.model.choice import may_think_unasked, thinking_level
from agentlab.model.provider import Request
from agentlab.model.replies import TOO_LONG, Flaw, tool_calls
from agentlab.model.speeds import THINKING_RATIO
from agentlab.resources import prompt
from agentlab.runs.events import ModelChoice

MAX_OUTPUT_TOKENS = 65_536
MAX_ATTEMPTS = 8
TRANSIENT = ("rate_limit", "server_error", "unreachable", "no_reply")
# A turn ends sooner on these, which are costly or certain to come back.
_MOST_ALIKE = {"rejected": 1, "looping": 2, TOO_LONG: 4}
# A model that keeps misusing its tools may still answer without them.
_ALIKE_BEFORE_FINAL_TURN = {"looping": 1, "cut_short": 2, "invalid_json": 1}
# In first output limits: three replies that fill a limit doubled each time go past it.
_MOST_WASTE = 6
_MISTAKES = ("looping", "invalid_json", "malformed_call", "unknown_tool", "empty")
_PROBLEM_CHARS = 120
_CHANCE_CHARS = 50
_SHORT_RESULT_CHARS = 500
# Room to think, in tokens, on top of twice the usual output.
_ROOM = {
    "none": 1_024,
    "minimal": 1_024,
    "low": 4_096,
    "medium": 16_384,
    "high": 32_768,
    "xhigh": 49_152,
}
# Enough for most thoughts, and the most that several vendors accept.
_LIMIT_FOR_UNKNOWN_THINKING = 8_192
_NAMES_THE_OUTPUT_LIMIT = re.compile(r"max_(?:completion_|new_)?tokens|in the completion")
# Gemini reruns failed code up to five times, and is billed each time for what it rereads.
_CODE_STEPS = 6


def usual_output(answer_tokens: int, choice: ModelChoice) -> int:
    return math.ceil(answer_tokens * (1 + THINKING_RATIO[thinking_level(choice)]))


@dataclass
class Turn:
    """One turn of an agent. Each flaw that it meets shapes its next attempt."""

    agent: Agent
    choice: ModelChoice
    contents: list[types.Content]
    config: types.GenerateContentConfig
    is_final: bool = False
    """The tools are withdrawn, and the agent is told to answer."""
    short_of_money: bool = False
    flaws: list[Flaw] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.number = sum(content.role == "model" for content in self.contents)
        self.least_output = min(
            usual_output(self.agent.answer_tokens, self.choice), MAX_OUTPUT_TOKENS
        )
        room = _ROOM[thinking_level(self.choice)]
        self._usual_limit = min(2 * self.least_output + room, MAX_OUTPUT_TOKENS)
        self.output_tokens = self._usual_limit
        if may_think_unasked(self.choice):
            self.output_tokens = max(self._usual_limit, _LIMIT_FOR_UNKNOWN_THINKING)
        self._most_waste = _MOST_WASTE * self.output_tokens
        self._correction = ""
        schema = json_schema(self.agent.schema) if self.agent.schema else None
        tools = [tool for tool in self.config.tools or () if isinstance(tool, types.Tool)]
        text = "".join(
            [
                f"{self.choice.model}{self.choice.thinking}",
                f"{self.config.system_instruction}{schema}",
                *(part.model_dump_json(exclude_none=True) for part in (*tools, *self.contents)),
            ]
        ).encode()
        self.hash = hashlib.sha256(text).hexdigest()[:16]
        self.most_input = self._bound_input(text)

    @property
    def attempt(self) -> int:
        return len(self.flaws) + 1

    def goes_in_circles(self) -> bool:
        """Whether its last step asked the tools nothing that it had not asked before."""
        steps = [tool_calls(content) for content in self.contents if content.role == "model"]
        earlier = [(call.name, call.args) for step in steps[:-1] for call in step]
        return bool(earlier) and all((call.name, call.args) in earlier for call in steps[-1])

    def retry_after(self, flaw: Flaw) -> bool:
        """Prepare the next attempt; False if none is worth making."""
        if self._refuses_room_to_think(flaw):
            self.flaws.append(flaw)
            self.output_tokens = self._usual_limit
            return True
        stuck = self._repeats(flaw)
        self.flaws.append(flaw)
        alike = sum(other.outcome == flaw.outcome for other in self.flaws)
        self._adjust(flaw, alike)
        if self.agent.tools and not self.is_final and flaw.outcome not in TRANSIENT:
            misuses_tools = stuck or alike >= _ALIKE_BEFORE_FINAL_TURN.get(flaw.outcome, 3)
            self.is_final = self.number > 0 if flaw.outcome == TOO_LONG else misuses_tools
        elif stuck:
            return False
        return (
            self.attempt <= MAX_ATTEMPTS
            and alike < _MOST_ALIKE.get(flaw.outcome, MAX_ATTEMPTS)
            and sum(other.output_tokens for other in self.flaws) <= self._most_waste
        )

    def _refuses_room_to_think(self, flaw: Flaw) -> bool:
        """A small model's server may refuse an output limit that its answer would never reach."""
        return (
            flaw.outcome in ("rejected", TOO_LONG)
            and self.output_tokens > self._usual_limit
            and self.attempt < MAX_ATTEMPTS
            and _NAMES_THE_OUTPUT_LIMIT.search(flaw.detail) is not None
        )

    def _repeats(self, flaw: Flaw) -> bool:
        """Told what was wrong, the model said the same again, at too great a length for chance."""
        same = any(other.said == flaw.said for other in self.flaws)
        return same and flaw.outcome in _MISTAKES and len(flaw.said) > _CHANCE_CHARS

    def _adjust(self, flaw: Flaw, alike: int) -> None:
        if flaw.outcome == "cut_short":
            self.output_tokens = min(2 * self.output_tokens, MAX_OUTPUT_TOKENS)
        elif flaw.outcome == TOO_LONG:
            # Some servers count the output limit as part of the request.
            self.output_tokens = max(self.output_tokens // 2, self.least_output)
            self.contents = [_with_half_its_results(content) for content in self.contents]
        # One cut may be a long answer, or long thought; a second is the model's doing.
        if flaw.outcome in _MISTAKES or (flaw.outcome == "cut_short" and alike > 1):
            self._correction = prompt("retry").replace("{problem}", flaw.detail[:_PROBLEM_CHARS])
            self.most_input += len(self._correction.encode())

    def _bound_input(self, text: bytes) -> int:
        files = sum(len(p.inline_data.data or b"") for p in self.agent.message if p.inline_data)
        tokens = most_tokens_in(text) + files
        return _CODE_STEPS * (tokens + self.least_output) if self.agent.code_execution else tokens

    def request(self, output_tokens: int) -> Request:
        """Only these fields leave: no sampling setting or label, whoever built the config."""
        config = _config_for(self.choice.thinking, self.agent.schema).model_copy(
            update={
                "system_instruction": self.config.system_instruction,
                "tools": self.config.tools or None,
                "tool_config": _tool_config(
                    forbid_calls=self.is_final,
                    mixes_tools=bool(self.agent.tools) and self.agent.code_execution,
                ),
                "max_output_tokens": output_tokens,
            }
        )
        notice = f"{self._correction}\n\n{prompt('landing') if self.is_final else ''}".strip()
        contents = _with_notice(notice, self.contents) if notice else self.contents
        return Request(self.choice.model, contents, config)


@cache
def _config_for(level: str | None, schema: type[BaseModel] | None) -> types.GenerateContentConfig:
    """Built once: validating the SDK's types is most of what a call costs us."""
    thinking = None
    if level == "none":
        thinking = types.ThinkingConfig(thinking_budget=0)
    elif level:
        thinking = types.ThinkingConfig(thinking_level=types.ThinkingLevel(level.upper()))
    return types.GenerateContentConfig(
        response_mime_type="application/json" if schema else None,
        response_json_schema=_without_max_items(json_schema(schema)) if schema else None,
        thinking_config=thinking,
    )


@cache
def _tool_config(*, forbid_calls: bool, mixes_tools: bool) -> types.ToolConfig | None:
    """Gemini takes its own tools beside functions only when told to show their calls."""
    if not forbid_calls and not mixes_tools:
        return None
    no_calls = types.FunctionCallingConfig(mode=types.FunctionCallingConfigMode.NONE)
    return types.ToolConfig(
        function_calling_config=no_calls if forbid_calls else None,
        include_server_side_tool_invocations=mixes_tools or None,
    )


def _without_max_items(schema: Any) -> Any:
    """Gemini has answered a bound on a list of objects with a bare 400. We check it ourselves."""
    if isinstance(schema, list):
        return [_without_max_items(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {key: _without_max_items(value) for key, value in schema.items() if key != "maxItems"}


def _with_notice(notice: str, contents: list[types.Content]) -> list[types.Content]:
    """Gemini wants the notice at the end of the last tool result, not in a part of its own."""
    last = contents[-1].model_copy(deep=True)
    result = (last.parts or [])[-1].function_response
    if result and result.response:
        key = next(reversed(result.response))
        result.response[key] = f"{result.response[key]}\n\n{notice}"
    else:
        last.parts = [*(last.parts or []), types.Part(text=notice)]
    return [*contents[:-1], last]


def _with_half_its_results(content: types.Content) -> types.Content:
    """Tools give their best results first. A short one, such as an error, stays whole."""
    halved = content.model_copy(deep=True)
    for part in halved.parts or ():
        if part.function_response and (response := part.function_response.response):
            for key, text in response.items():
                if len(text) > _SHORT_RESULT_CHARS:
                    response[key] = f"{text[: len(text) // 2]} […]"
    return halved
