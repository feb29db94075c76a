"""The lines of `journal.jsonl`. They hold tokens and times; dollars are derived when read.

Times are wall-clock seconds since the run began. The clock stands still while a run is stopped
or waits for a person.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from agentlab.config import Role

FORMAT = 2
"""Format 2 only adds to format 1, so the same models read both."""

Status = Literal["complete", "partial", "stopped"]
Phase = Literal["plan", "research", "synthesis", "judge", "analysis"]
"""The phases of our own agents. Those of a recorded program are named after its agents."""

STANDARD_TIER = "standard"
PROGRAM_COMMAND = "record"
SIMULATED_MARK = "-simulated"
"""A reply whose `model_version` ends so labels its whole run as simulated."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


_RareCount = Annotated[int, Field(exclude_if=lambda count: count == 0)]


class Usage(Record):
    """Input includes cached tokens, cache writes and what a tool reread; output includes thinking.

    A count that is unknown is no `Usage` at all, never one of zeros.
    """

    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0
    cache_write_tokens: _RareCount = 0
    hour_cache_write_tokens: _RareCount = 0
    """The part of the cache writes that is kept for an hour, at a higher price."""
    audio_input_tokens: _RareCount = 0
    """Audio that did not come from the cache."""
    cached_audio_tokens: _RareCount = 0
    audio_output_tokens: _RareCount = 0
    image_output_tokens: _RareCount = 0
    web_searches: _RareCount = 0

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> "Usage":
        parts = list(usages)
        return cls(**{name: sum(getattr(u, name) for u in parts) for name in cls.model_fields})


class SideUsage(Record):
    """Work that a vendor bills beside a call's own count: a compaction, or an advisor's turn."""

    model: str | None = None
    """None if it is the call's own."""
    usage: Usage


class Tariff(NamedTuple):
    """What decides the price of a token."""

    model: str
    vendor: str | None = None
    """Who bills, by its name in the price table. None for any other address."""
    tier: str = STANDARD_TIER

    def __str__(self) -> str:
        return self.model if self.tier == STANDARD_TIER else f"{self.model} ({self.tier})"


class ModelChoice(Record):
    provider: str
    model: str
    thinking: str | None = None
    vendor: Annotated[str | None, Field(exclude_if=lambda vendor: vendor is None)] = None

    @property
    def tariff(self) -> Tariff:
        return Tariff(self.model, self.vendor)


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
    command: str
    """`dossier`, `analyse`, `ask`, `record`, or a plugin's own."""
    started_at: datetime
    simulated: bool
    config: RunConfig | None = None
    """None for a program, which chooses its own models."""
    variables: dict[str, str] = {}
    """What else tells this configuration from another, such as a program's command."""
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
    role: str
    """One of our roles, or the name given to an agent of a program."""
    model: str
    billed_model: str | None = None
    """The model that answered, where `model` is an alias with no price of its own."""
    vendor: str | None = None
    tier: str | None = None
    agent: str | None = None
    """In a program: a hash of the instruction, model and tools, which is the same in every run."""

    @property
    def tariff(self) -> Tariff:
        return Tariff(self.billed_model or self.model, self.vendor, self.tier or STANDARD_TIER)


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
    first_token_s: float | None = None
    """From `start_s` to the first text of a stream, or to the first byte of a whole reply."""
    streamed: Annotated[bool, Field(exclude_if=lambda streamed: not streamed)] = False
    outcome: str
    error: str | None = None
    landed: bool = False
    usage: Usage | None = None
    side_usage: Annotated[list[SideUsage], Field(exclude_if=lambda work: not work)] = []
    maybe_billed: bool = False
    model_version: str | None = None
    simulated: bool = False

    def billed(self) -> Iterator[tuple[Tariff, Usage]]:
        tariff = self.tariff
        if self.usage:
            yield tariff, self.usage
        for side in self.side_usage:
            yield tariff._replace(model=side.model or tariff.model), side.usage

    @property
    def nom(self) -> str:
        return f"appel {self.model}"


class Forwarded(Line):
    """A program's request that is no model call known to the recorder. It is in no figure."""

    kind: Literal["forwarded"] = "forwarded"
    provider: str
    method: str
    path: str
    status: int | None = None
    maybe_billed: bool = False

    @property
    def nom(self) -> str:
        return f"relais {self.provider}"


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


class Scored(Line):
    """A score given to the result after the run had ended."""

    kind: Literal["scored"] = "scored"
    quality: float | None = None
    missed: list[str] = []
    reason: str | None = None

    @property
    def nom(self) -> str:
        return "note"


Event = Annotated[
    Started
    | Resumed
    | TaskStarted
    | TaskEnded
    | Sent
    | Call
    | Forwarded
    | Reply
    | ToolUse
    | Execution
    | Approval
    | Ended
    | Scored,
    Field(discriminator="kind"),
]
