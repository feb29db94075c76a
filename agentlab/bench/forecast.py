"""What the next trials should cost and take: a guess at first, then what the first ones did."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from agentlab.bench.manifest import Slot
from agentlab.bench.workload import Workload
from agentlab.cost.measures import billed, uncounted
from agentlab.cost.prices import today
from agentlab.model.budget import Budget
from agentlab.runs.events import Tariff, Usage
from agentlab.runs.run import Run


@dataclass(frozen=True)
class Spend:
    usd: float
    tokens: float
    """Only those of the models that have no known price, which are capped apart."""
    duration_s: float = 0
    counted: bool = True


@dataclass(frozen=True)
class Forecast:
    """Of the whole bench, what is already spent included. None is unknown."""

    usd: float | None
    left_s: float | None
    learnt_from: int
    """How many finished trials it rests on. With none, it is the workload's guess."""


class Forecaster:
    def __init__(self, workload: Workload, budget: Budget, *, speed: float, jobs: int) -> None:
        self._workload = workload
        self._budget = budget
        self._speed = speed
        self._jobs = jobs
        self._seen: dict[str, list[Spend]] = {}
        self._dearest: dict[tuple[str | None, str | None], Spend] = {}

    @property
    def learnt_from(self) -> int:
        return sum(map(len, self._seen.values()))

    def knows(self, slot: Slot) -> bool:
        return slot.configuration.name in self._seen

    def learn(self, slot: Slot, run: Run) -> None:
        spend = self._spend(billed(run.calls), run.last_s, counted=not uncounted(run))
        name = slot.configuration.name
        self._seen.setdefault(name, []).append(spend)
        for key in ((name, slot.case.name), (name, None), (None, None)):
            before = self._dearest.get(key, spend)
            self._dearest[key] = Spend(max(spend.usd, before.usd), max(spend.tokens, before.tokens))

    def at_most(self, slot: Slot) -> Spend | None:
        """The dearest of the trials most like this one. None if nothing at all is known."""
        name = slot.configuration.name
        return (
            self._dearest.get((name, slot.case.name))
            or self._dearest.get((name, None))
            or self._guess(slot)
            or self._dearest.get((None, None))
        )

    def forecast(self, waiting: Sequence[Slot]) -> Forecast:
        means = {name: _mean(spends) for name, spends in self._seen.items()}
        guesses = {
            slot.configuration.name: slot
            for slot in waiting
            if slot.configuration.name not in means
        }
        usual = means | {name: self._guess(slot) for name, slot in guesses.items()}
        expected = [spend for slot in waiting if (spend := usual[slot.configuration.name])]
        if len(expected) < len(waiting):
            return Forecast(None, None, self.learnt_from)
        spends = [*expected, *(spend for spends in self._seen.values() for spend in spends)]
        priced = all(spend.counted and not spend.tokens for spend in spends)
        at_once = max(min(self._jobs, len(waiting)), 1)
        return Forecast(
            usd=sum(spend.usd for spend in spends) if priced else None,
            left_s=sum(spend.duration_s for spend in expected) / at_once,
            learnt_from=self.learnt_from,
        )

    def _guess(self, slot: Slot) -> Spend | None:
        estimate = self._workload.estimate(slot.configuration.profile.config, slot.case)
        if estimate is None:
            return None
        return self._spend(estimate.calls, estimate.duration_s / self._speed)

    def _spend(
        self, calls: Iterable[tuple[Tariff, Usage]], duration_s: float, *, counted: bool = True
    ) -> Spend:
        usd, tokens = 0.0, 0
        for tariff, usage in calls:
            if self._budget.prices.on(tariff, today()):
                usd += self._budget.usd(tariff, usage)
            else:
                tokens += usage.input_tokens + usage.output_tokens
        return Spend(usd, tokens, duration_s, counted)


def _mean(spends: Sequence[Spend]) -> Spend:
    return Spend(
        fmean(spend.usd for spend in spends),
        fmean(spend.tokens for spend in spends),
        fmean(spend.duration_s for spend in spends),
        all(spend.counted for spend in spends),
    )
