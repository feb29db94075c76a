"""Tokens and time: functions of the model, the thinking level and the length of the text only.

These rules are calibrated on the reference runs. A speed-up must never come from editing them.
"""

import json
import math
import random
from collections import Counter
from collections.abc import Iterable

from google.genai import types

from agentlab.model.choice import THINKING
from agentlab.model.provider import Request
from agentlab.model.speeds import THINKING_RATIO, latency_s

CHARS_PER_TOKEN = 4
THINKING_SPREAD = 0.05
LATENCY_SPREAD = 0.03


def tokens(parts: Iterable[types.Part]) -> int:
    return math.ceil(sum(len(text_of(part)) for part in parts) / CHARS_PER_TOKEN)


def text_of(part: types.Part) -> str:
    if call := part.function_call:
        return f"{call.name}{json.dumps(call.args, ensure_ascii=False)}"
    if result := part.function_response:
        return "".join(map(str, (result.response or {}).values()))
    if part.executable_code:
        return part.executable_code.code or ""
    if part.code_execution_result:
        return part.code_execution_result.output or ""
    if part.inline_data and (part.inline_data.mime_type or "").startswith("text/"):
        return (part.inline_data.data or b"").decode(errors="replace")
    return part.text or ""


def input_tokens(request: Request) -> int:
    config = request.config
    tools = [tool for tool in config.tools or () if isinstance(tool, types.Tool)]
    preamble = [
        str(config.system_instruction or ""),
        json.dumps(config.response_json_schema or "", separators=(",", ":")),
        *(tool.model_dump_json(exclude_none=True) for tool in tools),
    ]
    parts = [part for content in request.contents for part in content.parts or ()]
    return tokens([types.Part(text="".join(preamble)), *parts])


def level_of(request: Request) -> str:
    thinking = request.config.thinking_config
    if thinking and thinking.thinking_level and thinking.thinking_level.lower() in THINKING_RATIO:
        return thinking.thinking_level.lower()
    return THINKING[request.model][1] if request.model in THINKING else "medium"


def thinking_tokens(model: str, level: str, answer_tokens: int) -> int:
    noise = random.Random(f"{model} {level} {answer_tokens}").lognormvariate(0, THINKING_SPREAD)
    return round(answer_tokens * THINKING_RATIO[level] * noise)


class Clock:
    """The same reply takes a slightly different time on each pass, as a real one does."""

    def __init__(self, speed: float) -> None:
        self.speed = speed
        self._served: Counter[tuple[str, int]] = Counter()

    def delay_s(self, model: str, output_tokens: int) -> float:
        self._served[model, output_tokens] += 1
        seed = f"{model} {output_tokens} {self._served[model, output_tokens]}"
        noise = random.Random(seed).lognormvariate(0, LATENCY_SPREAD)
        return latency_s(model, output_tokens) * noise / self.speed
