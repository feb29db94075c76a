"""What an executor plugin gives the analyst."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable


@dataclass(frozen=True)
class Outcome:
    ok: bool
    output: str
    files: Mapping[str, bytes] = field(default_factory=dict)


@runtime_checkable
class Sandbox(Protocol):
    """Runs code away from the user's machine state; the agent gets it as `run_python`."""

    async def run(self, code: str, inputs: Mapping[str, bytes]) -> Outcome: ...


class ModelSide:
    """The model's own code execution tool: nothing runs here."""


Executor = Sandbox | ModelSide
