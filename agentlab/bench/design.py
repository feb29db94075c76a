"""Settle an experiment before it runs, and find it again to resume it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from agentlab.bench.choice import refuse_higher
from agentlab.bench.commands import ScoreCommand
from agentlab.bench.manifest import Configuration, Manifest, Question, prompt_names
from agentlab.bench.matrix import configurations
from agentlab.bench.metrics import KNOWN
from agentlab.bench.pairs import differing
from agentlab.bench.scoring import Scorer
from agentlab.bench.tolerances import Tolerance, known_metric
from agentlab.bench.variables import Variable
from agentlab.bench.workload import Case, Progress, Workload
from agentlab.config import Settings, load_settings
from agentlab.errors import UserError
from agentlab.registry import Registry
from agentlab.resources import prompt

DEFAULT_CAP_USD = 5.0
"""About eighty dossiers on the default models: twenty passes of the default bench."""
MOST_TRIALS = 20_000
MOST_JOBS = 256
# With `--passes auto`, about the runs of a configuration that can show two pass rates to be
# within 5 points: fewer for a choice, whose claims are one-sided.
RUNS_TO_CHOOSE = 50
RUNS_TO_COMPARE = 80
# Plugin tables may hold a secret.
_NOT_RECORDED = {"plugins", "budget", "output_root"}
_LIMITS = {"token_budget", "requests_per_minute", "tokens_per_minute", "timeout_s", "retry_wait_s"}


@dataclass(frozen=True)
class Request:
    """What the user asked of a bench, read but not yet checked against the workload."""

    workload: str
    variables: Sequence[Variable]
    cases: Sequence[Case]
    passes: int | Literal["auto"]
    jobs: int
    seed: int = 0
    max_passes: int | None = None
    question: Question = field(default_factory=Question)
    score: ScoreCommand | None = None
    batch: bool = False


@dataclass(frozen=True)
class Experiment:
    """A manifest, with what it takes to run it."""

    manifest: Manifest
    settings: Settings
    workload: Workload
    scorer: Scorer
    changed: Sequence[str] = ()
    """The inputs that are not what they were when the bench began."""


async def design(request: Request, settings: Settings, progress: Progress) -> Experiment:
    """Raises `UserError` for whatever can be known to be wrong before a call is paid for."""
    question = _checked(request.question)
    workload = Registry().workload(request.workload, settings)
    found = configurations(request.variables, settings, workload, request.cases)
    passes = _passes(request, len(found))
    if not 1 <= request.jobs <= MOST_JOBS:
        raise UserError(f"--jobs is {request.jobs}.", hint=f"Pass a number from 1 to {MOST_JOBS}.")
    if len(found) == 1 and (question.choose or request.passes == "auto"):
        raise UserError(
            "One configuration leaves nothing to choose or to settle.",
            hint="Give a variable two values, or pass a number to --passes.",
        )
    simulated = _all_simulated(found)
    scorer = Scorer(request.cases, request.score, settings.timeout_s)
    if not all(each.profile.judges for each in found):
        scorer.refuse_judged()
    paid = any(each.profile.paid for each in found)
    runs_a_program = any(variable.kind == "run" for variable in request.variables)
    manifest = Manifest(
        started_at=datetime.now(UTC),
        workload=request.workload,
        batch=request.batch,
        simulated=simulated,
        passes=passes,
        auto=request.passes == "auto",
        question=question,
        jobs=request.jobs,
        seed=request.seed,
        budget=settings.budget or (DEFAULT_CAP_USD if paid else None),
        configurations=found,
        cases=list(request.cases),
        fingerprints=await _prepare(workload, scorer, found, request.cases, progress),
        score=request.score,
        settings=settings.model_dump(mode="json", exclude=_NOT_RECORDED),
        prompts={} if runs_a_program else _current_prompts(),
    )
    return Experiment(manifest, settings, workload, scorer)


async def reopen(manifest: Manifest, budget: float | None, progress: Progress) -> Experiment:
    """The bench keeps the settings and prompts that it began with, but a limit set now wins."""
    set_now = load_settings().model_fields_set & _LIMITS
    kept = {name: value for name, value in manifest.settings.items() if name not in set_now}
    settings = load_settings(**kept, budget=budget)
    workload = Registry().workload(manifest.workload, settings)
    scorer = Scorer(manifest.cases, manifest.score, settings.timeout_s)
    now = await _prepare(workload, scorer, manifest.configurations, manifest.cases, progress)
    changed = [
        name for case, then in manifest.fingerprints.items() for name in differing(then, now[case])
    ]
    if differing(manifest.prompts, _current_prompts()):
        changed.append("prompts")
    manifest = manifest.model_copy(update={"budget": budget or manifest.budget})
    return Experiment(manifest, settings, workload, scorer, list(dict.fromkeys(changed)))


async def _prepare(
    workload: Workload,
    scorer: Scorer,
    found: Sequence[Configuration],
    cases: Sequence[Case],
    progress: Progress,
) -> dict[str, dict[str, str]]:
    read = await workload.prepare([each.profile.config for each in found], cases, progress)
    return {case.name: {**read.get(case.name, {}), **scorer.fingerprints(case)} for case in cases}


def _current_prompts() -> dict[str, str]:
    return {name: prompt(name) for name in prompt_names()}


def _checked(question: Question) -> Question:
    choose = question.choose and known_metric("--choose", question.choose, KNOWN)
    if choose:
        refuse_higher(choose)
    tolerances = {}
    for name, size in question.tolerances.items():
        metric = known_metric("--tolerance", name, KNOWN)
        Tolerance.parse(metric, size)
        tolerances[metric] = size
    return Question(choose=choose, tolerances=tolerances)


def _passes(request: Request, configuration_count: int) -> int:
    per_pass = configuration_count * len(request.cases)
    most = MOST_TRIALS // per_pass
    if not most:
        raise UserError(
            f"One pass is {per_pass:,} trials.",
            hint=f"A bench takes {MOST_TRIALS:,} at most: keep fewer cases or configurations.",
        )
    if request.passes != "auto":
        if request.max_passes is not None:
            raise UserError("--max-passes only concerns --passes auto.", hint="Pass that too.")
        flag, passes = "--passes", request.passes
    elif request.max_passes is not None:
        flag, passes = "--max-passes", request.max_passes
    else:
        runs = RUNS_TO_CHOOSE if request.question.choose else RUNS_TO_COMPARE
        return min(most, math.ceil(runs / len(request.cases)))
    if not 1 <= passes <= most:
        raise UserError(f"{flag} is {passes}.", hint=f"Pass a number from 1 to {most:,}.")
    return passes


def _all_simulated(found: Sequence[Configuration]) -> bool:
    names = {each.profile.simulated: each.name for each in found}
    if len(names) > 1:
        raise UserError(
            f"{names[True]} is simulated and {names[False]} is real: they cannot be compared.",
            hint="Name simulated models only, or real ones only.",
        )
    return True in names
