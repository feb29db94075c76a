"""An agent as data: every orchestrator runs the same description."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from google.genai import types
from pydantic import BaseModel

from agentlab.config import Role

ModelT = TypeVar("ModelT", bound=BaseModel)
_BLANK = types.GenerateContentConfig()


class ToolError(Exception):
    """Raised by a tool to tell the model what was wrong with its call."""


class AgentFailed(Exception):
    """This agent will not answer. The rest of the run can go on without it."""

    def __init__(self, outcome: str, detail: str) -> None:
        super().__init__(f"{outcome}: {detail}")
        self.outcome = outcome


@dataclass(frozen=True)
class Tool(Generic[ModelT]):
    """`run` must not block: every agent shares one event loop."""

    name: str
    description: str
    arguments: type[ModelT]
    run: Callable[[ModelT], Awaitable[str]]

    def declaration(self) -> types.FunctionDeclaration:
        return types.FunctionDeclaration(
            name=self.name,
            description=self.description,
            parameters_json_schema=json_schema(self.arguments),
        )


@dataclass(frozen=True)
class Agent:
    task: str
    """Unique in a run: the journal files its calls under it. `a/repair` belongs to task `a`."""
    role: Role
    instruction: str
    message: Sequence[types.Part]
    answer_tokens: int
    """The expected length of its answer, from which the gateway bounds each call's output."""
    schema: type[BaseModel] | None = None
    tools: Sequence[Tool[Any]] = ()
    code_execution: bool = False
    leave_usd: Callable[[], float] = lambda: 0
    """Money that this agent must leave for others. It falls as they spend theirs."""

    def opening(self) -> types.Content:
        return types.Content(role="user", parts=list(self.message))

    def config(self) -> types.GenerateContentConfig:
        tools: list[Any] = []
        if self.tools:
            tools.append(types.Tool(function_declarations=[t.declaration() for t in self.tools]))
        if self.code_execution:
            tools.append(types.Tool(code_execution=types.ToolCodeExecution()))
        # Copying skips the SDK's slow validation of values that are already typed.
        return _BLANK.model_copy(
            update={"system_instruction": self.instruction, "tools": tools or None}
        )


@dataclass(frozen=True)
class Answer:
    """If the agent has a schema, the gateway has checked that `text` fits it."""

    text: str
    images: Sequence[bytes] = ()


Ask = Callable[[Agent], Awaitable[Answer]]
"""Runs one agent to its answer, or raises `AgentFailed`."""


@cache
def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()
