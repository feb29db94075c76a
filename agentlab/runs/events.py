"""The lines of `journal.jsonl`. They hold tokens and times; dollars are derived when read.

Times are wall-clock seconds since the run began. The clock stands still while a run is stopped
or waits for a person.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agentlab.config import Role

FORMAT = 1

Status = Literal["complete", "partial", "stopped"]
Phase = Literal["plan", "research", "synthesis", "judge", "analysis"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Usage(Record):
    """Input includes cached tokens and what a tool reread; output includes thinking."""

    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> "Usage":
        parts = list(usages)
        return cls(**{name: sum(getattr(u, name) for u in parts) for name in cls.model_fields})


class ModelChoice(Record):
    provider: str
    model: str
    thinking: str | None = None


class RunConfig(Record):
    """The variables of an experiment, as one run had them."""

    impl: str
    parallel: int
    synthesis: Literal["sections", "single"]
    prefetch: Literal["on", "off"]
    max_turns: int
    models: dict[Role, ModelChoice]


class Line(Record):
    at_s: float = 0

    @property
    def nom(self) -> str:
        """The label that opens the line, for people and for jq."""
        raise NotImplementedError


class Started(Line):
    """Always the first line. `inputs` is what `resume` needs to start the command again."""

    kind: Literal["started"] = "started"
    format: int = FORMAT
    command: Literal["dossier", "analyse"]
    started_at: datetime
    simulated: bool
    config: RunConfig
    budget: float | None = None
    inputs: dict[str, Any] = {}
    fingerprints: dict[str, str] = {}
    versions: dict[str, str] = {}

    @property
    def nom(self) -> str:
        return f"debut {self.command}"


class Resumed(Line):
    kind: Literal["resumed"] = "resumed"
    changed: list[str] = []
    budget: float | None = None

    @property
    def nom(self) -> str:
        return "reprise"


class TaskStarted(Line):
    """A task took a lane. `needs` are the tasks that had to end first."""

    kind: Literal["task_started"] = "task_started"
    task: str
    phase: Phase
    title: str = ""
    needs: list[str] = []

    @property
    def nom(self) -> str:
        return f"tache {self.task}"


class TaskEnded(Line):
    kind: Literal["task_ended"] = "task_ended"
    task: str
    error: str | None = None

    @property
    def nom(self) -> str:
        return f"fin de tache {self.task}"


class Attempt(Line):
    call_id: int
    task: str
    role: Role
    model: str


class Sent(Attempt):
    """Written before a request leaves, so that a kill cannot hide what it may have cost."""

    kind: Literal["sent"] = "sent"
    at_most: Usage

    @property
    def nom(self) -> str:
        return f"envoi {self.model}"


class Call(Attempt):
    """One attempt, ended at `at_s`. `wait_s` went to limits and back-off, before `start_s`."""

    kind: Literal["call"] = "call"
    provider: str
    turn: int
    attempt: int
    start_s: float
    wait_s: float = 0
    outcome: str
    error: str | None = None
    landed: bool = False
    usage: Usage | None = None
    maybe_billed: bool = False
    model_version: str | None = None
    simulated: bool = False

    @property
    def nom(self) -> str:
        return f"appel {self.model}"


class Reply(Line):
    """A usable reply, kept so that `resume` does not pay for it again."""

    kind: Literal["reply"] = "reply"
    task: str
    turn: int
    request_hash: str
    short_of_money: bool = False
    content: dict[str, Any]

    @property
    def nom(self) -> str:
        return "reponse"


class ToolUse(Line):
    kind: Literal["tool"] = "tool"
    task: str
    tool: str
    arguments: dict[str, Any]
    start_s: float
    error: str | None = None

    @property
    def nom(self) -> str:
        return f"outil {self.tool}"


class Execution(Line):
    """Model-written code, and what running it gave."""

    kind: Literal["execution"] = "execution"
    task: str
    executor: str
    code: str
    output: str
    ok: bool

    @property
    def nom(self) -> str:
        return f"code {self.executor}"


class Approval(Line):
    """A person's answer on a plan; `plan` is the plan as they left it."""

    kind: Literal["approval"] = "approval"
    approved: bool
    plan: dict[str, Any]

    @property
    def nom(self) -> str:
        return "approbation"


class Ended(Line):
    """`results` holds what the command found: quality, citations, checks."""

    kind: Literal["ended"] = "ended"
    status: Status
    reason: str | None = None
    results: dict[str, Any] = {}

    @property
    def nom(self) -> str:
        return f"fin {self.status}"


Event = Annotated[
    Started
    | Resumed
    | TaskStarted
    | TaskEnded
    | Sent
    | Call
    | Reply
    | ToolUse
    | Execution
    | Approval
    | Ended,
    Field(discriminator="kind"),
]
