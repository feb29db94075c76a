"""Replies and faults on request, instead of the simulator's own answer."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, get_args

from google.genai import types
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from agentlab.config import first_problem
from agentlab.errors import UserError
from agentlab.model.provider import Request
from agentlab.resources import read_text
from agentlab_plugins.providers.simulator.metering import text_of

Fault = Literal[
    "rate_limit",
    "server_error",
    "timeout",
    "dropped",
    "html",
    "empty",
    "blocked",
    "cut_short",
    "malformed_call",
    "invalid_json",
    "unknown_tool",
    "daily_quota",
    "bad_key",
]
FAULTS: tuple[Fault, ...] = get_args(Fault)
PASSING_FAULTS = FAULTS[:-2]

Script = Callable[[Request], Fault | Sequence[types.Part] | None]
"""Gives a fault, the parts of the reply, or None to let the simulator answer."""


def random_faults(rate: float, names: Sequence[str] = (), seed: int = 0) -> Script:
    if unknown := set(names) - set(FAULTS):
        raise UserError(
            f"Unknown fault {min(unknown)!r}.", hint=f"Choose among {', '.join(FAULTS)}."
        )
    kinds = [fault for fault in FAULTS if fault in names] or PASSING_FAULTS
    rng = random.Random(seed)
    return lambda request: rng.choice(kinds) if rng.random() < rate else None


class _Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    when: str = ""
    times: int = 1
    fault: Fault | None = None
    parts: list[types.Part] | None = None


def playback(path: Path) -> Script:
    """Each step of the file answers, `times` times, a request that holds the text `when`."""
    try:
        steps = TypeAdapter(list[_Step]).validate_json(read_text(path))
    except ValidationError as error:
        raise UserError(
            f"{path}: {first_problem(error)}.",
            hint='Write a list such as [{"when": "text", "parts": [{"text": "reply"}]}].',
        ) from error

    def script(request: Request) -> Fault | Sequence[types.Part] | None:
        texts = [text_of(part) for content in request.contents for part in content.parts or ()]
        seen = "\n".join([str(request.config.system_instruction), *texts])
        step = next((step for step in steps if step.times > 0 and step.when in seen), None)
        if step is None:
            return None
        step.times -= 1
        return step.fault or step.parts

    return script
