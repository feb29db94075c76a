"""What set the pace of a run, and how long it would take on another schedule."""

import heapq
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from agentlab.dossier.schedule import (
    DECISION,
    minimal_plan,
    pieces_of,
    repaired,
    research_name,
    share_of,
    sized,
)
from agentlab.dossier.schemas import Finding, Plan, Research, Section
from agentlab.errors import UserError
from agentlab.model.speeds import latency_s
from agentlab.runs.events import Phase, Record
from agentlab.runs.run import Run, Span

AnswerT = TypeVar("AnswerT", bound=BaseModel)


class Prediction(Record):
    parallel: int
    tasks: int
    duration_s: float
    phases: dict[str, float]
    critical_path: list[str]
    spans: list[Span]
    notes: list[str]


@dataclass(frozen=True)
class Job:
    task: str
    phase: Phase
    title: str
    needs: Sequence[str]
    seconds: float
    length: float = math.inf
    """What the harness expects it to write. Research goes before any writing."""


@dataclass(frozen=True)
class _Effort:
    """A task's time: what any call pays before its first token, and what grows with the text."""

    fixed_s: float
    text_s: float

    def seconds(self, text_share: float) -> float:
        return self.fixed_s + self.text_s * text_share


def critical_path(spans: Collection[Span], lanes: int) -> list[Span]:
    """The chain in which each task waited for the result, or the lane, of the one before."""
    ends = {span.task: span.end_s for span in spans if span.end_s is not None}
    ended = [span for span in spans if span.task in ends and span.phase != "judge"]
    path: list[Span] = []
    blockers = ended
    while blockers:
        span = max(blockers, key=lambda other: ends[other.task])
        path.insert(0, span)
        before = [s for s in ended if ends[s.task] <= span.start_s and s not in path]
        needed = [s for s in before if s.task in span.needs]
        ready_s = max((ends[s.task] for s in needed), default=0)
        rivals = [s for s in ended if s.start_s <= span.start_s and ends[s.task] > ready_s]
        blockers = before if len(rivals) > lanes else needed
    return path


def schedule(jobs: Sequence[Job], lanes: int) -> list[Span]:
    """As the gateway hands out lanes: to the longest ready job, then to the first ready."""
    waiting, ready = list(jobs), list[Job]()
    running: list[tuple[float, str]] = []
    unfinished = {job.task for job in jobs}
    spans, now_s = [], 0.0
    while unfinished:
        ready.extend(job for job in waiting if unfinished.isdisjoint(job.needs))
        waiting = [job for job in waiting if not unfinished.isdisjoint(job.needs)]
        while ready and len(running) < lanes:
            job = max(ready, key=lambda other: other.length)
            ready.remove(job)
            end_s = round(now_s + job.seconds, 4)
            spans.append(Span(job.task, job.phase, job.title, list(job.needs), now_s, end_s))
            heapq.heappush(running, (end_s, job.task))
        now_s, task = heapq.heappop(running)
        unfinished.remove(task)
    return spans


def predict(run: Run, *, parallel: int | None = None, tasks: int | None = None) -> Prediction:
    """`run` is opened with its replies. Tasks beyond those recorded repeat them, in order."""
    if run.started.command != "dossier":
        raise UserError(
            f"{run.folder} is no dossier, so it has no schedule that agentlab can change.",
            hint="Drop --parallel and --tasks, or name a dossier.",
        )
    if run.status == "stopped":
        raise UserError(
            f"{run.folder} is unfinished, so some of its durations are missing.",
            hint=f"Drop --parallel and --tasks, or first run `agentlab resume {run.folder}`.",
        )
    plan = _plan(run)
    parallel, tasks = parallel or run.config.parallel, tasks or len(plan.tasks)
    spans = schedule(list(_jobs(run, plan, parallel, tasks)), parallel)
    recorded = critical_path(run.spans.values(), run.config.parallel)
    between_tasks_s = run.duration_s - sum(map(_seconds, recorded))
    phases = {span.phase: [s for s in spans if s.phase == span.phase] for span in spans}
    return Prediction(
        parallel=parallel,
        tasks=tasks,
        duration_s=round(_extent(spans) + between_tasks_s, 4),
        phases={phase: _extent(members) for phase, members in phases.items()},
        critical_path=[span.task for span in critical_path(spans, parallel)],
        spans=spans,
        notes=list(_caveats(run, other_tasks=tasks != len(plan.tasks))),
    )


def _jobs(run: Run, recorded: Plan, parallel: int, tasks: int) -> Iterator[Job]:
    from agentlab.dossier.agents import prose_tokens  # It imports the SDK.

    plan, sections_from = _stretched(recorded, tasks)
    growth = len(plan.model_dump_json()) / len(recorded.model_dump_json())
    yield Job("plan", "plan", "", [], _effort(run, ["plan"]).seconds(growth))

    origin = {n: (n - 1) % len(recorded.tasks) + 1 for n in range(1, tasks + 1)}
    for number, task in enumerate(plan.tasks, start=1):
        seconds = _seconds(run.spans.get(research_name(origin[number])))
        yield Job(research_name(number), "research", task.question, ["plan"], seconds)

    found = {n: _findings(run, n) for n in range(1, len(recorded.tasks) + 1)}
    config = run.config
    written = pieces_of(recorded, config)
    # Each piece takes the time of the recorded ones that it stands for, by its share of findings.
    for piece in pieces_of(plan, config.model_copy(update={"parallel": parallel})):
        rivals = {n: plan.sections[n - 1].tasks for n in piece.shares_with}
        piece = sized(piece, {n: sum(len(found[origin[t]]) for t in rivals[n]) for n in rivals})
        section = sections_from.get(piece.sections[-1], DECISION)
        alike = [old for old in written if old.sections[-1] == section]
        names = [old.name for old in alike]
        before = sum(len(found[n]) for n in alike[0].needs)
        now = share_of(piece, [finding for n in piece.needs for finding in found[origin[n]]])
        by_tasks = len(piece.needs) / len(alike[0].needs) / piece.parts
        share = len(now) / before if before else by_tasks
        if share and any(name in run.spans for name in names):
            needs = list(map(research_name, dict.fromkeys(chain(piece.needs, *rivals.values()))))
            seconds = _effort(run, names).seconds(share)
            yield Job(
                piece.name, "synthesis", piece.title, needs, seconds, prose_tokens({section: now})
            )


def _stretched(plan: Plan, tasks: int) -> tuple[Plan, dict[int, int]]:
    """The plan cut or repeated to this many tasks, and the section that each new one copies."""
    sections, copied = [], []
    for offset in range(0, tasks, len(plan.tasks)):
        for number, section in enumerate(plan.sections, start=1):
            if members := [offset + n for n in section.tasks if offset + n <= tasks]:
                sections.append(Section(title=section.title, tasks=members))
                copied.append(number)
    repeated = [plan.tasks[index % len(plan.tasks)] for index in range(tasks)]
    stretched = plan.model_copy(update={"tasks": repeated, "sections": sections})
    return stretched, dict(enumerate(copied, start=1))


def _effort(run: Run, names: Sequence[str]) -> _Effort:
    """The recorded time of these tasks, were they one."""
    spans = [run.spans[name] for name in names if name in run.spans]
    fixed_s = dict.fromkeys((span.task for span in spans), 0.0)
    for call in run.calls:
        if call.task in fixed_s:
            tokens = call.usage.output_tokens if call.usage else 0
            share = latency_s(call.model, 0) / latency_s(call.model, tokens)
            fixed_s[call.task] += call.wait_s + (call.at_s - call.start_s) * share
    return _Effort(fmean(fixed_s.values()), sum(map(_seconds, spans)) - sum(fixed_s.values()))


def _plan(run: Run) -> Plan:
    if run.approval:
        return Plan.model_validate(run.approval.plan)
    answered = next(_answers(run, "plan", Plan), None)
    return repaired(answered) if answered else minimal_plan("request", "en")


def _findings(run: Run, task: int) -> list[Finding]:
    first = next(_answers(run, research_name(task), Research), None)
    return first.findings if first else []


def _answers(run: Run, task: str, schema: type[AnswerT]) -> Iterator[AnswerT]:
    for reply in run.replies.values():
        parts = reply.content.get("parts", []) if reply.task == task else []
        text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
        try:
            yield schema.model_validate_json(text)
        except ValidationError:  # Another task's reply, or a turn that only called tools.
            continue


def _caveats(run: Run, *, other_tasks: bool) -> Iterator[str]:
    if other_tasks:
        yield "Tasks are taken to be like those recorded; the plan and the writing scale with them."
    if sum(call.wait_s for call in run.calls) > 0.05 * run.duration_s:
        yield "This run waited on limits or retries: those waits are kept, not modelled."
    if run.status == "partial":
        yield "This run is partial: the work that it left undone is not predicted."
    if run.resumes:
        yield "This run was resumed: tasks that were cut off count the time spent twice."


def _seconds(span: Span | None) -> float:
    return span.end_s - span.start_s if span and span.end_s is not None else 0


def _extent(spans: Sequence[Span]) -> float:
    return round(max(span.end_s or 0 for span in spans) - min(span.start_s for span in spans), 4)
