"""Run the trials that a bench still lacks, under one budget."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Protocol

from agentlab.bench.design import Experiment
from agentlab.bench.forecast import Forecast, Forecaster, Spend
from agentlab.bench.manifest import FIRST_SAMPLE, Configuration, Slot
from agentlab.bench.matrix import with_overrides
from agentlab.bench.rounds import next_round
from agentlab.bench.samples import Sample, Trial, trial_of
from agentlab.bench.trial_folders import recorded, set_aside, set_aside_runs
from agentlab.bench.workload import Job
from agentlab.cost.measures import MEASURES, Measures, measure
from agentlab.errors import AgentlabError, Stopped, UserError
from agentlab.model.budget import OUT_OF_BUDGET
from agentlab.model.lab import Lab
from agentlab.resources import using_prompts
from agentlab.runs.events import Scored
from agentlab.runs.folders import stop_when_full, write_json
from agentlab.runs.journal import Journal
from agentlab.runs.run import JOURNAL, Run

# A trial that ran short of money would measure the budget: none starts without this much to spare.
HEADROOM = 1.3
MOST_FRUITLESS = 3
"""Trials of one configuration. If its first so many all fail to be scored, the set-up is wrong."""


class Observer(Protocol):
    def indexing(self, done: int, total: int) -> None: ...

    def bench_starts(self, folder: Path, experiment: Experiment, done: int) -> None: ...

    def forecast(self, forecast: Forecast) -> None: ...

    def trial_starts(self, slot: Slot, journal: Journal) -> None: ...

    def trial_ends(self, slot: Slot, measures: Measures, unscored: str | None) -> None: ...


def is_unfinished(run: Run) -> bool:
    return not run.finished


class Schedule:
    """`has_work_left` says of a recorded trial whether to go on with it."""

    def __init__(
        self,
        experiment: Experiment,
        lab: Lab,
        observer: Observer | None,
        has_work_left: Callable[[Run], bool] = is_unfinished,
    ) -> None:
        self._experiment = experiment
        self._manifest = manifest = experiment.manifest
        self._lab = lab
        self._observer = observer
        self._has_work_left = has_work_left
        speed = lab.settings.sim_speed if manifest.simulated else 1
        self._forecaster = Forecaster(
            experiment.workload, lab.budget, speed=speed, jobs=manifest.jobs
        )
        self._trials: dict[str, list[Trial]] = {each.name: [] for each in manifest.configurations}
        self._labs: dict[str, Lab] = {}
        self._cut_off: set[Path] = set()
        self._waiting: deque[Slot] = deque()
        self._running: dict[Path, tuple[Slot, Spend | None]] = {}
        self._trial_ended = asyncio.Event()
        self._next_forecast = min(FIRST_SAMPLE, len(manifest.cases) // 2)
        self._halt: AgentlabError | None = None

    async def take_up(self, folder: Path) -> None:
        """Charge the budget with what the folder holds, and score what a kill left unscored."""
        for case, number in self._manifest.sequence():
            for configuration in self._manifest.configurations:
                slot = self._manifest.slot(configuration, case, number)
                trial_folder = folder / slot.path
                for earlier in set_aside_runs(trial_folder):
                    self._lab.budget.count(earlier)
                if (run := recorded(trial_folder)) is None:
                    continue
                self._lab.budget.count(run)
                if self._has_work_left(run):
                    self._cut_off.add(slot.path)
                elif run.scored and run.scored.quality is not None:
                    self._keep(slot, run)
                else:
                    self._keep(slot, await self._scored(slot, run))

    def check_affordable(self) -> None:
        first = next_round(self._manifest, self._samples())[0]
        if (need := self._need(first)) and not self._affords(first):
            tokens = f" and {need.tokens:,.0f} tokens of unpriced models" if need.tokens else ""
            raise UserError(
                f"The budget cannot buy one trial, which needs about ${need.usd:.3f}{tokens}.",
                hint="Raise --budget, or token_budget for unpriced models. Nothing was spent.",
            )

    async def run(self, folder: Path) -> Stopped | None:
        """Returns why the bench stopped early, if it did."""
        if self._observer:
            done = sum(map(len, self._trials.values()))
            self._observer.bench_starts(folder, self._experiment, done)
        async with AsyncExitStack() as labs:
            for each in self._manifest.configurations:
                settings = with_overrides(self._lab.settings, each.settings)
                lab = self._lab.with_settings(settings)
                self._labs[each.name] = await labs.enter_async_context(lab)
            while self._halt is None and (slots := next_round(self._manifest, self._samples())):
                await self._run_round(slots, folder)
        if self._halt is None or isinstance(self._halt, Stopped):
            return self._halt
        raise self._halt

    async def _run_round(self, slots: Sequence[Slot], folder: Path) -> None:
        self._waiting = deque(slots)
        if self._observer and not self._manifest.auto:
            self._observer.forecast(self._forecaster.forecast(slots))
        try:
            async with asyncio.TaskGroup() as trials:
                while self._waiting and await self._admit(self._waiting[0]):
                    trials.create_task(self._trial(self._waiting.popleft(), folder))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _admit(self, slot: Slot) -> bool:
        while self._running and not self._has_room_for(slot):
            self._trial_ended.clear()
            await self._trial_ended.wait()
        if self._halt is None and not self._affords(slot):
            self._halt = self._out_of_budget(slot)
        if self._halt is None:
            self._running[slot.path] = slot, self._need(slot)
        return self._halt is None

    def _has_room_for(self, slot: Slot) -> bool:
        """A trial of which nothing is known runs alone: it may need the whole budget."""
        needs = [need for _, need in self._running.values()]
        return len(needs) < self._manifest.jobs and None not in needs and self._affords(slot)

    async def _trial(self, slot: Slot, bench: Path) -> None:
        try:
            run = await self._scored(slot, await self._run_workload(slot, bench / slot.path))
            measures = self._keep(slot, run)
            unscored = run.scored.reason if run.scored else None
            if self._observer:
                self._observer.trial_ends(slot, measures, unscored)
            self._revise_forecast(slot)
            if unscored and self._never_scored(slot.configuration):
                raise Stopped(f"No trial can be scored: {unscored}.", hint="Repair the command.")
        except AgentlabError as error:
            # Raising would cancel the other trials, whose calls are being paid for.
            self._halt = self._halt or error
        finally:
            del self._running[slot.path]
            self._trial_ended.set()

    async def _run_workload(self, slot: Slot, folder: Path) -> Run:
        workload, configuration = self._experiment.workload, slot.configuration
        resumed = slot.path in self._cut_off and workload.resumable
        with stop_when_full(folder.parent):
            if not resumed:
                _make_empty(folder)

        def watch(journal: Journal) -> None:
            if self._observer:
                self._observer.trial_starts(slot, journal)

        lab = self._labs[configuration.name]
        with using_prompts(self._manifest.prompts | configuration.prompts):
            await workload.run(
                Job(configuration.profile.config, slot.case, folder, lab, watch, resumed)
            )
        run = Run.open(folder)
        if not run.finished:
            reason = run.ended.reason if run.ended else "its journal has no end"
            raise Stopped(f"Trial {slot.path} stopped: {reason}.", hint="")
        if _ran_short_of_money(run):
            set_aside(folder)
            raise Stopped(
                f"The budget ran out during {slot.path}, which `resume` will start again.",
                hint="Give `resume` a higher --budget.",
            )
        return run

    async def _scored(self, slot: Slot, run: Run) -> Run:
        scorer = self._experiment.scorer
        if not scorer.applies_to(slot.case):
            return run
        output = self._experiment.workload.output(run.folder)
        own = run.ended.results if run.ended else {}
        own_score = (
            Scored(quality=own["quality"], missed=own["missed"]) if "quality" in own else None
        )
        scored = await asyncio.to_thread(scorer.score, slot.case, output, own_score)
        run = Journal.append(run.folder, scored)
        write_json(run.folder / MEASURES, measure(run, self._lab.prices).model_dump(mode="json"))
        return run

    def _keep(self, slot: Slot, run: Run) -> Measures:
        measures = measure(run, self._lab.prices, self._manifest.started_at.date())
        self._trials[slot.configuration.name].append(
            trial_of(measures, slot.number, slot.case.name)
        )
        self._forecaster.learn(slot, run)
        return measures

    def _samples(self) -> list[Sample]:
        return [
            Sample(each.name, list(self._trials[each.name]), each.variables)
            for each in self._manifest.configurations
        ]

    def _never_scored(self, configuration: Configuration) -> bool:
        trials = [trial for trials in self._trials.values() for trial in trials]
        return len(self._trials[configuration.name]) >= MOST_FRUITLESS and all(
            trial.values["quality"] is None for trial in trials
        )

    def _revise_forecast(self, ended: Slot) -> None:
        """Once each configuration has run, then whenever the trials behind it have doubled."""
        learnt = self._forecaster.learnt_from
        if self._manifest.auto or not self._observer or learnt < self._next_forecast:
            return
        running = [slot for slot, _ in self._running.values() if slot is not ended]
        left = [*running, *self._waiting]
        if left and all(map(self._forecaster.knows, left)):
            self._next_forecast = 2 * learnt
            self._observer.forecast(self._forecaster.forecast(left))

    def _need(self, slot: Slot) -> Spend | None:
        dearest = self._forecaster.at_most(slot)
        return dearest and Spend(HEADROOM * dearest.usd, HEADROOM * dearest.tokens)

    def _affords(self, slot: Slot) -> bool:
        all_needs = [self._need(slot), *(need for _, need in self._running.values())]
        needs, budget = [need for need in all_needs if need], self._lab.budget
        return (
            sum(need.usd for need in needs) <= budget.left_usd
            and sum(need.tokens for need in needs) <= budget.left_tokens
        )

    def _out_of_budget(self, slot: Slot) -> Stopped:
        budget, need = self._lab.budget, self._need(slot)
        if (need.usd if need else 0) > budget.left_usd:
            cap, remedy = f"budget of ${budget.cap_usd:g}", "Give `resume` a higher --budget."
        else:
            cap, remedy = "cap in tokens", "Raise the setting token_budget."
        return Stopped(f"What is left of the {cap} cannot buy the next trial.", hint=remedy)


def _ran_short_of_money(run: Run) -> bool:
    """Such a result is a measure of the budget, and not of its configuration."""
    if run.status != "partial":
        return False
    errors = [run.ended and run.ended.reason, *(span.error for span in run.spans.values())]
    if any(OUT_OF_BUDGET in error for error in errors if error):
        return True
    replies = Run.open(run.folder, with_replies=True).replies
    return any(reply.short_of_money for reply in replies.values())


def _make_empty(folder: Path) -> None:
    if recorded(folder):
        set_aside(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for leftover in (JOURNAL, ".lock"):  # Of a kill before the first line.
        (folder / leftover).unlink(missing_ok=True)
