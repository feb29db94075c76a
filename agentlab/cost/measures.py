"""What a run took and cost: the document of `mesures.json` and of `--json`."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from agentlab.cost.prices import Prices
from agentlab.runs.events import Call, Phase, Record, RunConfig, Status, Usage
from agentlab.runs.run import Run

MEASURES = "mesures.json"
PHASES: dict[str, tuple[Phase, ...]] = {
    "dossier": ("plan", "research", "synthesis"),
    "analyse": ("analysis",),
}


class Measures(Record):
    """The judge's calls are left out of every figure but `judge_cost_usd`."""

    status: Status
    reason: str | None
    simulated: bool
    resumed: bool
    folder: str
    impl: str
    parallel: int
    duration_s: float
    phases: dict[Phase, float | None]
    wait_s: float
    calls: int
    failed_calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    thinking_tokens: int
    cost_usd: float | None
    unconfirmed_usd: float | None
    """The most that the calls whose reply never came can add to the bill."""
    judge_cost_usd: float | None
    priced_on: date
    quality: float | None
    missed: list[str]
    citations: list[dict[str, Any]]
    checks: dict[str, int]
    unreadable: dict[str, str]
    changed: list[str]
    """The inputs that differed when the run was resumed."""
    config: RunConfig
    answered_by: dict[str, list[str]]
    fingerprints: dict[str, str]
    versions: dict[str, str]


def billed(calls: Iterable[Call]) -> list[tuple[str, Usage]]:
    return [(call.model, call.usage) for call in calls if call.usage]


def uncounted(calls: Iterable[Call]) -> bool:
    """Whether a server answered without counting its tokens: the cost is then unknown."""
    return any(call.outcome == "ok" and call.usage is None for call in calls)


def measure(run: Run, prices: Prices, day: date | None = None) -> Measures:
    """Measures at the prices of `day`; by default, of the day on which the run began."""
    started = run.started
    day = day or started.started_at.date()
    calls = [call for call in run.calls if call.role != "judge"]
    tokens = Usage.total(usage for _, usage in billed(calls))
    results = run.ended.results if run.ended else {}
    answered_by: dict[str, set[str]] = {}
    for call in run.calls:
        if call.model_version:
            answered_by.setdefault(call.role, set()).add(call.model_version)
    return Measures(
        status=run.status,
        reason=run.ended.reason if run.ended else "the run has not ended",
        simulated=run.simulated,
        resumed=bool(run.resumes),
        folder=str(run.folder),
        impl=started.config.impl,
        parallel=started.config.parallel,
        duration_s=run.duration_s,
        phases={
            phase: None if (seconds := run.phase_s(phase)) is None else round(seconds, 4)
            for phase in PHASES[started.command]
        },
        wait_s=round(sum(call.wait_s for call in calls), 4),
        calls=len(calls),
        failed_calls=sum(call.outcome != "ok" for call in calls),
        **tokens.model_dump(),
        cost_usd=None if uncounted(calls) else prices.usd(billed(calls), day),
        unconfirmed_usd=prices.usd(((s.model, s.at_most) for s in run.unanswered.values()), day),
        judge_cost_usd=prices.usd(billed(c for c in run.calls if c.role == "judge"), day),
        priced_on=day,
        quality=results.get("quality"),
        missed=results.get("missed", []),
        citations=results.get("citations", []),
        checks=results.get("checks", {}),
        unreadable=results.get("unreadable", {}),
        changed=sorted({name for resume in run.resumes for name in resume.changed}),
        config=started.config,
        answered_by={role: sorted(names) for role, names in answered_by.items()},
        fingerprints=started.fingerprints,
        versions=started.versions,
    )
