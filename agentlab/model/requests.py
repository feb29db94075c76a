"""Shape what an orchestrator asks into what a provider gets, and bound its size."""

import hashlib
import math
import string
from dataclasses import dataclass

from google.genai import types

from agentlab.model.agent import Agent, json_schema
from agentlab.model.choice import thinking_level
from agentlab.model.provider import Request
from agentlab.model.speeds import THINKING_RATIO
from agentlab.resources import prompt
from agentlab.runs.events import ModelChoice

MAX_OUTPUT_TOKENS = 65_536
# Room to think, in tokens, on top of twice the usual output.
_ROOM = {"minimal": 1_024, "low": 4_096, "medium": 16_384, "high": 32_768, "xhigh": 49_152}
# Gemini reruns failed code up to five times, and is billed each time for what it rereads.
_CODE_STEPS = 6
_WORD_BYTES = (string.ascii_letters + " ").encode()
_NO_TOOLS = types.ToolConfig(
    function_calling_config=types.FunctionCallingConfig(mode=types.FunctionCallingConfigMode.NONE)
)


def usual_output(answer_tokens: int, choice: ModelChoice) -> int:
    return math.ceil(answer_tokens * (1 + THINKING_RATIO[thinking_level(choice)]))


@dataclass
class Turn:
    """One turn of an agent. Its attempts differ only in `landing` and `output_tokens`."""

    agent: Agent
    choice: ModelChoice
    contents: list[types.Content]
    config: types.GenerateContentConfig
    attempt: int = 1
    landing: bool = False
    short_of_money: bool = False

    def __post_init__(self) -> None:
        self.number = sum(content.role == "model" for content in self.contents)
        self.least_output = min(
            usual_output(self.agent.answer_tokens, self.choice), MAX_OUTPUT_TOKENS
        )
        room = _ROOM[thinking_level(self.choice)]
        self.output_tokens = min(2 * self.least_output + room, MAX_OUTPUT_TOKENS)
        self._schema = json_schema(self.agent.schema) if self.agent.schema else None
        tools = [tool for tool in self.config.tools or () if isinstance(tool, types.Tool)]
        text = "".join(
            [
                f"{self.choice.model}{self.choice.thinking}",
                f"{self.config.system_instruction}{self._schema}",
                *(part.model_dump_json(exclude_none=True) for part in (*tools, *self.contents)),
            ]
        ).encode()
        self.hash = hashlib.sha256(text).hexdigest()[:16]
        self.most_input = self._bound_input(text)

    def _bound_input(self, text: bytes) -> int:
        # Prose runs near 4 characters a token; digits and signs can take a token each.
        signs = len(text.translate(None, _WORD_BYTES))
        files = sum(len(p.inline_data.data or b"") for p in self.agent.message if p.inline_data)
        tokens = math.ceil((len(text) - signs) / 2.5) + signs + files
        return _CODE_STEPS * (tokens + self.least_output) if self.agent.code_execution else tokens

    def request(self, output_tokens: int) -> Request:
        """Only these fields leave: no sampling setting or label, whoever built the config."""
        level = self.choice.thinking
        config = types.GenerateContentConfig(
            system_instruction=self.config.system_instruction,
            tools=self.config.tools or None,
            tool_config=_NO_TOOLS if self.landing else None,
            response_mime_type="application/json" if self._schema else None,
            response_json_schema=self._schema,
            max_output_tokens=output_tokens,
            thinking_config=types.ThinkingConfig(thinking_level=types.ThinkingLevel(level.upper()))
            if level
            else None,
        )
        contents = _told_to_land(self.contents) if self.landing else self.contents
        return Request(self.choice.model, contents, config)


def _told_to_land(contents: list[types.Content]) -> list[types.Content]:
    """Gemini wants the notice at the end of the last tool result, not in a part of its own."""
    last = contents[-1].model_copy(deep=True)
    result = (last.parts or [])[-1].function_response
    if result and result.response:
        key = next(reversed(result.response))
        result.response[key] = f"{result.response[key]}\n\n{prompt('landing')}"
    return [*contents[:-1], last]
