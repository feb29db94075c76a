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


@runtime_checkable
class Preparable(Protocol):
    """A sandbox with a first step that is too slow for `load`, such as building an image."""

    async def prepare(self) -> None:
        """Raise `UserError` if code cannot run. Calling it again costs little."""


async def prepare(executor: Executor) -> None:
    """Call it before the first paid model call, so that a broken sandbox costs nothing."""
    if isinstance(executor, Preparable):
        await executor.prepare()
