"""Run the trials that a bench still lacks, under one budget."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from agentlab.bench.manifest import Manifest, Slot, recorded
from agentlab.bench.pairs import neighbours
from agentlab.bench.samples import Sample, variables_of
from agentlab.config import Role
from agentlab.cost.measures import Measures, billed
from agentlab.cost.prices import today
from agentlab.dossier.case import Case
from agentlab.dossier.estimate import estimate
from agentlab.dossier.runner import continue_dossier, start_dossier
from agentlab.errors import AgentlabError, Stopped, UserError
from agentlab.model.lab import Lab
from agentlab.runs.events import ModelChoice, Usage
from agentlab.runs.folders import stop_when_full
from agentlab.runs.journal import Journal
from agentlab.runs.run import JOURNAL, Run

# A trial that ran short of money would measure the budget: none starts without this much to spare.
HEADROOM = 1.3
_SIMULATED = ModelChoice(provider="simulator", model="gemini-3.5-flash-lite")


@dataclass(frozen=True)
class Forecast:
    """What is about to be run. `usd` is None if a price is unknown."""

    manifest: Manifest
    trials: int
    pairs: int
    usd: float | None
    duration_s: float
    changed: Sequence[str]
    """The inputs that are not what they were when the bench began."""


class Observer(Protocol):
    def indexing(self, done: int, total: int) -> None: ...

    def bench_starts(self, folder: Path, forecast: Forecast) -> None: ...

    def trial_starts(self, slot: Slot, journal: Journal) -> None: ...

    def trial_ends(self, slot: Slot, measures: Measures) -> None: ...


@dataclass(frozen=True)
class _Price:
    usd: float
    tokens: int
    """Only those of the models that have no known price, which are capped apart."""


class Schedule:
    def __init__(
        self, lab: Lab, manifest: Manifest, cases: Mapping[str, Case], observer: Observer | None
    ) -> None:
        self._lab = lab
        self._manifest = manifest
        self._cases = cases
        self._observer = observer
        self._waiting = manifest.slots()
        self._cut_off: set[Path] = set()
        self._running: dict[Path, _Price] = {}
        self._trial_ended = asyncio.Event()
        self._dearest: dict[tuple[str, str], _Price] = {}
        self._halt: AgentlabError | None = None
        for configuration in manifest.configurations:
            lab.connect(configuration.config)

    def take_up(self, folder: Path) -> None:
        """Charge the budget with what the folder holds, and keep only the trials left to do."""
        waiting = []
        for slot in self._waiting:
            run = recorded(folder / slot.path)
            if run:
                self._lab.budget.count(run)
            if run and run.finished:
                self._learn(slot, run)
                continue
            waiting.append(slot)
            if run:
                self._cut_off.add(slot.path)
        self._waiting = waiting

    def check_affordable(self) -> None:
        if not self._affords(self._waiting[0]):
            need = self._need(self._waiting[0])
            tokens = f" and {need.tokens:,} tokens of unpriced models" if need.tokens else ""
            raise UserError(
                f"The budget cannot buy one trial, which needs about ${need.usd:.3f}{tokens}.",
                hint="Raise --budget, or token_budget for unpriced models. Nothing was spent.",
            )

    async def run(self, folder: Path, changed: Sequence[str] = ()) -> Stopped | None:
        """Returns why the bench stopped early, if it did."""
        if self._observer:
            self._observer.bench_starts(folder, self._forecast(changed))
        await self._warm_up()
        try:
            async with asyncio.TaskGroup() as trials:
                for slot in self._waiting:
                    if not await self._admit(slot):
                        break
                    trials.create_task(self._trial(slot, folder))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        if self._halt is None or isinstance(self._halt, Stopped):
            return self._halt
        raise self._halt

    async def _admit(self, slot: Slot) -> bool:
        while self._running and (
            len(self._running) >= self._manifest.jobs or not self._affords(slot)
        ):
            self._trial_ended.clear()
            await self._trial_ended.wait()
        if self._halt is None and not self._affords(slot):
            self._halt = self._out_of_budget(slot)
        if self._halt is None:
            self._running[slot.path] = self._need(slot)
        return self._halt is None

    async def _trial(self, slot: Slot, bench: Path) -> None:
        folder, case = bench / slot.path, self._cases[slot.case]
        runs: list[Run] = []

        def watch(journal: Journal) -> None:
            runs.append(journal.run)
            if self._observer:
                self._observer.trial_starts(slot, journal)

        try:
            if slot.path in self._cut_off:
                measures = await continue_dossier(self._lab, case, folder, watch=watch)
            else:
                with stop_when_full(bench):
                    folder.mkdir(parents=True, exist_ok=True)
                (folder / JOURNAL).unlink(missing_ok=True)  # A kill may have left it empty.
                config = slot.configuration.config
                measures = await start_dossier(self._lab, config, case, folder, watch=watch)
            self._learn(slot, runs[0])
            if self._observer:
                self._observer.trial_ends(slot, measures)
        except AgentlabError as error:
            # Raising would cancel the other trials, whose calls are being paid for.
            self._halt = self._halt or error
        finally:
            del self._running[slot.path]
            self._trial_ended.set()

    def _need(self, slot: Slot) -> _Price:
        usual = self._dearest.get((slot.configuration.name, slot.case))
        if usual is None:
            config = slot.configuration.config
            expected = estimate(config).usage.items()
            usual = self._price([(config.models[role].model, usage) for role, usage in expected])
        return _Price(HEADROOM * usual.usd, round(HEADROOM * usual.tokens))

    def _affords(self, slot: Slot) -> bool:
        needs, budget = [self._need(slot), *self._running.values()], self._lab.budget
        return (
            sum(need.usd for need in needs) <= budget.left_usd
            and sum(need.tokens for need in needs) <= budget.left_tokens
        )

    def _learn(self, slot: Slot, run: Run) -> None:
        key, price = (slot.configuration.name, slot.case), self._price(billed(run.calls))
        before = self._dearest.get(key, price)
        self._dearest[key] = _Price(max(price.usd, before.usd), max(price.tokens, before.tokens))

    def _price(self, calls: Sequence[tuple[str, Usage]]) -> _Price:
        unpriced = (usage for model, usage in calls if not self._lab.prices.on(model, today()))
        return _Price(
            sum(self._lab.budget.usd(model, usage) for model, usage in calls),
            sum(usage.input_tokens + usage.output_tokens for usage in unpriced),
        )

    def _out_of_budget(self, slot: Slot) -> Stopped:
        budget = self._lab.budget
        if self._need(slot).usd > budget.left_usd:
            cap, remedy = f"budget of ${budget.cap_usd:g}", "Give `resume` a higher --budget."
        else:
            cap, remedy = "cap in tokens", "Raise the setting token_budget."
        return Stopped(f"What is left of the {cap} cannot buy the next trial.", hint=remedy)

    def _forecast(self, changed: Sequence[str]) -> Forecast:
        manifest, waiting = self._manifest, self._waiting
        usual = {each.name: estimate(each.config) for each in manifest.configurations}
        expected = [usual[slot.configuration.name] for slot in waiting]
        costs = [each.usd(self._lab.prices) for each in expected]
        speed = self._lab.settings.sim_speed if manifest.simulated else 1
        at_once = min(manifest.jobs, len(waiting)) or 1
        planned = [Sample(c.name, [], variables_of(c.config)) for c in manifest.configurations]
        return Forecast(
            manifest,
            trials=len(waiting),
            pairs=len(list(neighbours(planned))),
            usd=None if None in costs else sum(filter(None, costs)),
            duration_s=sum(each.duration_s for each in expected) / speed / at_once,
            changed=changed,
        )

    async def _warm_up(self) -> None:
        """Free, throwaway dossiers, so that no trial is charged with a first import or search."""
        unhindered = {"sim_speed": 1e9, "requests_per_minute": None, "tokens_per_minute": None}
        settings = self._lab.settings.model_copy(update=unhindered)
        async with Lab(settings, cap_usd=None) as lab:
            for slot in self._novel():
                config = slot.configuration.config
                models: dict[Role, ModelChoice] = dict.fromkeys(config.models, _SIMULATED)
                offline = config.model_copy(update={"models": models})
                with TemporaryDirectory() as scratch:
                    await start_dossier(lab, offline, self._cases[slot.case], Path(scratch))

    def _novel(self) -> Iterator[Slot]:
        """The first trials to take a path through the code, or to open a case."""
        seen: set[object] = set()
        for slot in self._waiting:
            config = slot.configuration.config
            traits = {slot.case, (config.impl, config.synthesis, config.prefetch)}
            if not traits <= seen:
                seen |= traits
                yield slot
