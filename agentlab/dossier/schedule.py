"""From a plan to the graph that runs: research tasks, and pieces of writing sized to the lanes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Protocol, TypeVar

from agentlab.dossier.schemas import Plan, Section, Task
from agentlab.dossier.subjects import named_in
from agentlab.figures.text import fold
from agentlab.runs.events import RunConfig

DECISION = 0
"""The number of the decision section. The plan's own sections count from 1."""
MOST_PARTS = 3
# Under this many findings, a call of its own costs more in overhead than it saves.
FEWEST_FINDINGS = 2


class _Fact(Protocol):
    @property
    def subject(self) -> str: ...
    @property
    def criterion(self) -> str: ...


FactT = TypeVar("FactT", bound=_Fact)


@dataclass(frozen=True)
class Piece:
    """One writer call: whole sections, or one of the `parts` of a section."""

    name: str
    title: str
    sections: tuple[int, ...]
    needs: tuple[int, ...]
    part: int = 0
    parts: int = 1
    shares_with: tuple[int, ...] = ()
    """The sections among which `spare_lanes` go, once their findings are known: see `sized`."""
    spare_lanes: int = 0


def research_name(task: int) -> str:
    return f"research-{task}"


def tidied(plan: Plan, invented: Sequence[str] = ()) -> Plan:
    """A planner's plan, with each task and subject once, and none that it invented."""
    spellings: dict[str, str] = {}
    for subject in filter(None, map(str.strip, plan.subjects)):
        spellings.setdefault(fold(subject), subject)
    proposed = list(spellings.values())
    subjects = [subject for subject in proposed if subject not in invented]

    def is_invented(task: Task) -> bool:
        named = named_in(task.question, proposed)
        return bool(named) and set(named).isdisjoint(subjects)

    numbered = list(enumerate(plan.tasks, start=1))
    firsts: dict[tuple[str, ...], int] = {}
    for number, task in [pair for pair in numbered if not is_invented(pair[1])] or numbered:
        firsts.setdefault(tuple(map(_gist, (task.question, *task.criteria))), number)
    renumbered = {old: new for new, old in enumerate(firsts.values(), start=1)}
    sections = [
        Section(
            title=section.title, tasks=[renumbered[n] for n in section.tasks if n in renumbered]
        )
        for section in plan.sections
    ]
    tasks = []
    for number in renumbered:
        task = plan.tasks[number - 1]
        # A row of the table is for every subject.
        shared = [c for c in task.criteria if len(proposed) == 1 or not named_in(c, proposed)]
        tasks.append(task.model_copy(update={"criteria": shared}))
    return plan.model_copy(update={"subjects": subjects, "tasks": tasks, "sections": sections})


def _gist(text: str) -> str:
    return fold(text).strip(" .?")


def repaired(plan: Plan) -> Plan:
    """The plan with each task in exactly one section: none is lost, and none written twice."""
    unplaced = dict(enumerate(plan.tasks, start=1))
    sections = []
    for section in plan.sections:
        tasks = [number for number in section.tasks if unplaced.pop(number, None)]
        if tasks:
            sections.append(Section(title=section.title, tasks=tasks))
    sections += [Section(title=task.question, tasks=[n]) for n, task in unplaced.items()]
    return plan.model_copy(update={"sections": sections})


def minimal_plan(request: str, language: str) -> Plan:
    """What is researched when the planner gives nothing usable."""
    title = request.splitlines()[0].strip("# ")[:100]
    tasks, sections = [Task(question=request)], [Section(title=title, tasks=[1])]
    return Plan(title=title, language=language, tasks=tasks, sections=sections)


def pieces_of(plan: Plan, config: RunConfig) -> list[Piece]:
    every_task = tuple(range(1, len(plan.tasks) + 1))
    sections = dict(enumerate(plan.sections, start=1))
    if config.synthesis == "single":
        return [Piece("dossier", plan.title, (*sections, DECISION), every_task)]
    weights = {
        number: sum(len(plan.tasks[task - 1].criteria) or 1 for task in section.tasks)
        for number, section in sections.items()
    }
    # Calls run in waves, and the sections of the last are split to use the lanes it leaves idle.
    calls = len(sections) + 1
    spare_lanes = -calls % config.parallel
    last_wave = list(sections)[-(calls % config.parallel) :] if spare_lanes else []
    parts = _parts({number: weights[number] for number in last_wave}, spare_lanes)
    # Those that must queue for a lane lose no time by waiting to know their true sizes.
    queued = tuple(last_wave) if calls > config.parallel and len(last_wave) > 1 else ()
    pieces = []
    for number, section in sections.items():
        count = min(1 + spare_lanes, MOST_PARTS) if number in queued else parts.get(number, 1)
        for part in range(count):
            name = f"section-{number}.{part + 1}" if count > 1 else f"section-{number}"
            piece = Piece(name, section.title, (number,), tuple(section.tasks), part, count)
            if number in queued:
                piece = replace(piece, shares_with=queued, spare_lanes=spare_lanes)
            pieces.append(piece)
    return [*pieces, Piece("decision", "", (DECISION,), every_task)]


def sized(piece: Piece, findings: Mapping[int, int]) -> Piece:
    """The piece, given how many findings each of the sections that it shares lanes with has."""
    if not piece.shares_with:
        return piece
    return replace(piece, parts=_parts(findings, piece.spare_lanes)[piece.sections[0]])


def _parts(weights: Mapping[int, int], spare_lanes: int) -> dict[int, int]:
    parts = dict.fromkeys(weights, 1)
    for _ in range(spare_lanes):
        heaviest = max(weights, key=lambda number: weights[number] / parts[number])
        parts[heaviest] = min(parts[heaviest] + 1, MOST_PARTS)
    return parts


def share_of(piece: Piece, findings: Sequence[FactT]) -> list[FactT]:
    """A part's run of its section's findings. Rival figures for one fact stay together."""
    parts = max(1, min(piece.parts, len(findings) // FEWEST_FINDINGS))
    share: list[FactT] = []
    before = 0
    for _, group in groupby(findings, key=lambda f: (f.subject, f.criterion) if f.subject else f):
        facts = list(group)
        if (2 * before + len(facts)) * parts // (2 * len(findings)) == piece.part:
            share += facts
        before += len(facts)
    return share
