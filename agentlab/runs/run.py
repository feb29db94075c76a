"""A run, as its journal tells it: finished, stopped, or still going."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from agentlab.errors import UserError
from agentlab.runs.events import (
    FORMAT,
    PROGRAM_COMMAND,
    Approval,
    Call,
    Ended,
    Event,
    Execution,
    Forwarded,
    Reply,
    Resumed,
    RunConfig,
    Scored,
    Sent,
    Started,
    Status,
    TaskEnded,
    TaskStarted,
    ToolUse,
)

JOURNAL = "journal.jsonl"


@dataclass
class Span:
    """One task's stay in a lane. `end_s` is None while it runs, or if it was cut off."""

    task: str
    phase: str
    title: str
    needs: list[str]
    start_s: float
    end_s: float | None = None
    error: str | None = None


@dataclass
class Run:
    folder: Path
    started: Started
    spans: dict[str, Span] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    unanswered: dict[int, Sent] = field(default_factory=dict)
    """Requests whose reply never came, and that may have been billed."""
    replies: dict[tuple[str, int, str], Reply] = field(default_factory=dict)
    tool_uses: list[ToolUse] = field(default_factory=list)
    executions: list[Execution] = field(default_factory=list)
    forwarded: list[Forwarded] = field(default_factory=list)
    resumes: list[Resumed] = field(default_factory=list)
    approval: Approval | None = None
    ended: Ended | None = None
    scored: Scored | None = None
    last_call_id: int = 0
    last_s: float = 0

    @classmethod
    def open(cls, path: Path, *, with_replies: bool = False) -> "Run":
        """Read a run folder, or its journal. Only `resume` needs the bulky replies."""
        journal = path if path.is_file() else path / JOURNAL
        if not journal.is_file():
            raise UserError(
                f"{path} is not a run: it has no {JOURNAL}.",
                hint="Name a folder that an agentlab command wrote, or one trial of a bench.",
            )
        events = _read(journal, with_replies=with_replies)
        started = next(events, None)
        if not isinstance(started, Started):
            raise _not_a_journal(journal)
        run = cls(journal.parent, started)
        for event in events:
            run.add(event)
        return run

    def add(self, event: Event) -> None:
        if type(event) is Scored:  # Scoring takes none of the run's time.
            self.scored = event
            return
        self.last_s = max(self.last_s, event.at_s)
        # `type(...) is` is several times quicker than isinstance on pydantic models.
        if type(event) is Sent:
            self.unanswered[event.call_id] = event
            self.last_call_id = max(self.last_call_id, event.call_id)
            if self.is_program:
                self._conversation(event, event.at_s).end_s = None
        elif type(event) is Call:
            self.calls.append(event)
            if self.is_program:
                self._conversation(event, event.start_s).end_s = event.at_s
            if not event.maybe_billed:
                self.unanswered.pop(event.call_id, None)
        elif type(event) is Reply:
            self.replies[event.task, event.turn, event.request_hash] = event
        elif type(event) is TaskStarted:
            earlier = self.spans.get(event.task)
            start_s = earlier.start_s if earlier else event.at_s
            self.spans[event.task] = Span(
                event.task, event.phase, event.title, event.needs, start_s
            )
        elif type(event) is TaskEnded:
            span = self.spans[event.task]
            span.end_s, span.error = event.at_s, event.error
        elif type(event) is ToolUse:
            self.tool_uses.append(event)
        elif type(event) is Execution:
            self.executions.append(event)
        elif type(event) is Forwarded:
            self.forwarded.append(event)
        elif type(event) is Approval:
            self.approval = event
        elif type(event) is Resumed:
            self.resumes.append(event)
            self.ended = self.scored = None
        elif type(event) is Ended:
            self.ended = event

    def _conversation(self, attempt: Sent | Call, start_s: float) -> Span:
        """A program declares no tasks: each conversation is one, and each agent is a phase."""
        if attempt.task not in self.spans:
            self.spans[attempt.task] = Span(attempt.task, attempt.role, attempt.model, [], start_s)
        return self.spans[attempt.task]

    @property
    def is_program(self) -> bool:
        return self.started.command == PROGRAM_COMMAND

    @property
    def config(self) -> RunConfig:
        """The variables of one of our own agents."""
        if self.started.config is None:
            raise UserError(
                f"{self.folder} is the record of a program, which agentlab cannot take up again.",
                hint="Record it anew with `agentlab record`.",
            )
        return self.started.config

    @property
    def status(self) -> Status:
        return self.ended.status if self.ended else "stopped"

    @property
    def finished(self) -> bool:
        """Nothing is left for `resume`: the run has its result, or its plan was rejected."""
        rejected = self.approval is not None and not self.approval.approved
        return self.status != "stopped" or (rejected and self.ended is not None)

    @property
    def budget(self) -> float | None:
        """The cap in force: a resume may have set another."""
        return next((r.budget for r in reversed(self.resumes) if r.budget), self.started.budget)

    @property
    def simulated(self) -> bool:
        return self.started.simulated or any(call.simulated for call in self.calls)

    @property
    def duration_s(self) -> float:
        """Up to the result. Scoring it is not part of making it."""
        judging = [span.start_s for span in self.spans.values() if span.phase == "judge"]
        return min(judging, default=self.last_s)

    def cut_off(self) -> list[tuple[Sent, float | None]]:
        """Requests still in flight or lost to a kill, each with the time of the next resume."""
        ended = {call.call_id for call in self.calls}
        return [
            (sent, next((r.at_s for r in self.resumes if r.at_s >= sent.at_s), None))
            for sent in list(self.unanswered.values())
            if sent.call_id not in ended
        ]

    def phases_s(self) -> dict[str, float]:
        """Each phase that has started, from its first start to its last end."""
        starts: dict[str, float] = {}
        ends: dict[str, float] = {}
        for span in self.spans.values():
            end_s = self.last_s if span.end_s is None else span.end_s
            starts[span.phase] = min(span.start_s, starts.get(span.phase, span.start_s))
            ends[span.phase] = max(end_s, ends.get(span.phase, end_s))
        return {phase: round(ends[phase] - start_s, 4) for phase, start_s in starts.items()}


class _Versioned(BaseModel):
    format: int


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def _read(journal: Path, *, with_replies: bool) -> Iterator[Event]:
    # What follows the last newline is a line that a kill or a full disk tore.
    *lines, _torn = journal.read_bytes().split(b"\n")
    parse = _events().validator.validate_json
    for number, line in enumerate(lines, start=1):
        if not line.strip() or (not with_replies and line.startswith(b'{"nom":"reponse"')):
            continue
        try:
            if number == 1:
                refuse_newer(journal, _Versioned.model_validate_json(line).format)
            yield parse(line)
        except ValidationError as error:
            if number == 1:
                raise _not_a_journal(journal) from error
            raise UserError(
                f"{journal}, line {number}, is not a journal line.",
                hint="Restore the file from a copy, or run the command again.",
            ) from error


def _not_a_journal(path: Path) -> UserError:
    if path.name == JOURNAL:
        return UserError(
            f"{path} does not start as an agentlab journal does.",
            hint="Nothing was recorded in it; run the command again.",
        )
    return UserError(
        f"{path} is not an agentlab journal.",
        hint=f"Name the folder of a run or of a bench, or a run's {JOURNAL}.",
    )


def refuse_newer(path: Path, version: int, *, known: int = FORMAT) -> None:
    if version > known:
        raise UserError(
            f"{path} is in format {version}; this agentlab reads up to format {known}.",
            hint="Upgrade agentlab to open it.",
        )
