"""What a run took and cost: the document of `mesures.json` and of `--json`."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from agentlab.cost.prices import Prices
from agentlab.runs.events import Call, Phase, Record, RunConfig, Status, Tariff, Usage
from agentlab.runs.run import Run

MEASURES = "mesures.json"
PHASES: dict[str, tuple[Phase, ...]] = {
    "dossier": ("plan", "research", "synthesis"),
    "analyse": ("analysis",),
    "ask": ("analysis",),
}


class Measures(Record):
    """The judge's calls are left out of every figure but `judge_cost_usd`.

    Tokens and cost are None, not zero, when the count of any call is unknown.
    """

    command: str
    status: Status
    reason: str | None
    simulated: bool
    resumed: bool
    folder: str
    impl: str | None
    parallel: int | None
    exit_code: int | None
    """A recorded program's."""
    duration_s: float
    phases: dict[str, float | None]
    wait_s: float
    calls: int
    failed_calls: int
    uncounted_calls: int
    input_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    thinking_tokens: int | None
    cost_usd: float | None
    counted: Usage
    """The tokens of the calls that were counted."""
    known_usd: float
    """The cost of the calls that were counted and have a price."""
    unpriced: list[str]
    unconfirmed_usd: float | None
    """The most that the calls whose reply never came can add to the bill."""
    judge_cost_usd: float | None
    priced_on: date
    quality: float | None
    missed: list[str]
    citations: list[dict[str, Any]]
    checks: dict[str, int]
    unreadable: dict[str, str]
    notes: list[str]
    """What is missing from a program's figures, and why."""
    changed: list[str]
    """The inputs that differed when the run was resumed."""
    config: RunConfig | None
    variables: dict[str, str]
    answered_by: dict[str, list[str]]
    fingerprints: dict[str, str]
    versions: dict[str, str]


def billed(calls: Iterable[Call]) -> list[tuple[Tariff, Usage]]:
    return [item for call in calls for item in call.billed()]


def uncounted(run: Run) -> int:
    """How many calls were answered with no count of their tokens, which leaves the cost unknown.

    Our own gateway bounds what a lost reply can cost. A program's request may have no such bound.
    """
    if run.is_program:
        return len(run.unanswered)
    calls = (call for call in run.calls if call.role != "judge")
    return sum(call.outcome == "ok" and call.usage is None for call in calls)


def measure(run: Run, prices: Prices, day: date | None = None) -> Measures:
    """Measures at the prices of `day`; by default, at those in force when the run began."""
    started, config = run.started, run.started.config
    when = day or started.started_at
    calls = [call for call in run.calls if call.role != "judge"]
    tokens = Usage.total(usage for _, usage in billed(calls))
    uncounted_calls = uncounted(run)
    # A program that made no call through the recorder may have made some past it.
    known = not uncounted_calls and (bool(calls) or not run.is_program)
    tariffs = {tariff for tariff, _ in billed(calls)}
    unpriced = {tariff for tariff in tariffs if prices.on(tariff, when) is None}
    known_usd = prices.usd((c for c in billed(calls) if c[0] not in unpriced), when) or 0
    lost = [] if run.is_program else [(s.tariff, s.at_most) for s in run.unanswered.values()]
    phases_s = run.phases_s()
    results = run.ended.results if run.ended else {}
    answered_by: dict[str, set[str]] = {}
    for call in run.calls:
        if call.model_version:
            answered_by.setdefault(call.role, set()).add(call.model_version)
    return Measures(
        command=started.command,
        status=run.status,
        reason=run.ended.reason if run.ended else "the run has not ended",
        simulated=run.simulated,
        resumed=bool(run.resumes),
        folder=str(run.folder),
        impl=config.impl if config else None,
        parallel=config.parallel if config else None,
        exit_code=results.get("exit_code"),
        duration_s=run.duration_s,
        phases={phase: phases_s.get(phase) for phase in PHASES.get(started.command, phases_s)},
        wait_s=round(sum(call.wait_s for call in calls), 4),
        calls=len(calls),
        failed_calls=sum(call.outcome != "ok" for call in calls),
        uncounted_calls=uncounted_calls,
        input_tokens=tokens.input_tokens if known else None,
        cached_tokens=tokens.cached_tokens if known else None,
        cache_write_tokens=tokens.cache_write_tokens if known else None,
        output_tokens=tokens.output_tokens if known else None,
        thinking_tokens=tokens.thinking_tokens if known else None,
        cost_usd=known_usd if known and not unpriced else None,
        counted=tokens,
        known_usd=known_usd,
        unpriced=sorted(map(str, unpriced)),
        unconfirmed_usd=prices.usd(lost, when),
        judge_cost_usd=prices.usd(billed(c for c in run.calls if c.role == "judge"), when),
        priced_on=day or started.started_at.date(),
        quality=run.scored.quality if run.scored else results.get("quality"),
        missed=run.scored.missed if run.scored else results.get("missed", []),
        citations=results.get("citations", []),
        checks=results.get("checks", {}),
        unreadable=results.get("unreadable", {}),
        notes=results.get("notes", []) if run.is_program else [],
        changed=sorted({name for resume in run.resumes for name in resume.changed}),
        config=config,
        variables=started.variables,
        answered_by={role: sorted(names) for role, names in answered_by.items()},
        fingerprints=started.fingerprints,
        versions=started.versions,
    )
