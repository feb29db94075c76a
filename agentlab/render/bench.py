"""A bench or a batch in the terminal while it runs."""

from __future__ import annotations

import asyncio
import shlex
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from agentlab.bench.batch import INDEX, Batch
from agentlab.bench.inference import fewest_passes
from agentlab.bench.manifest import Manifest, Slot
from agentlab.bench.report import Report
from agentlab.bench.rounds import pair_count
from agentlab.cost.measures import Measures
from agentlab.errors import ExitCode, Stopped
from agentlab.render.comparison import counted, show_report
from agentlab.render.console import SIMULATED, notice, out, plain, print_json
from agentlab.render.indexing import IndexingBar
from agentlab.render.measures import dollars
from agentlab.render.timeline import LiveTimeline, seconds
from agentlab.runs.journal import Journal

if TYPE_CHECKING:
    from agentlab.bench.design import Experiment
    from agentlab.bench.forecast import Forecast

ResultT = TypeVar("ResultT")
WORTH_SAYING = 0.1
"""By how much a forecast must differ from the last to be printed."""


class BenchView:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._bar = IndexingBar()
        self._live = LiveTimeline()
        self._folder: Path | None = None
        self._manifest: Manifest | None = None
        self._done = 0
        self._said: set[str] = set()
        self._last_forecast: Forecast | None = None

    def indexing(self, done: int, total: int) -> None:
        self._bar(done, total)

    def bench_starts(self, folder: Path, experiment: Experiment, done: int) -> None:
        self._bar.close()
        manifest = experiment.manifest
        self._folder, self._manifest, self._done = folder, manifest, done
        if manifest.simulated:
            self._say_once(SIMULATED)
        progress = f", {done:,} done" if done else ""
        notice(f"{_plan(manifest)}{progress}, in {folder}", "bold")
        if manifest.budget is not None:
            notice(f"Spending at most ${manifest.budget:g}; --budget sets another cap.", style="")
        pairs = pair_count(manifest)
        least = fewest_passes(len(manifest.cases), tests=pairs or 1)
        if pairs and manifest.passes < least and not manifest.question.choose:
            notice(f"Under {least} passes, this bench can show no difference at all.")
        if unread := manifest.unread_prompts():
            notice(unread)
        for name in experiment.changed:
            if name == "prompts" and manifest.prompts:
                consequence = "The bench goes on with those it began with."
            else:
                consequence = "A trial that was cut off pays again for the calls that this changes."
            notice(f"Changed since the bench began: {name}. {consequence}")

    def forecast(self, forecast: Forecast) -> None:
        manifest, last = self._manifest, self._last_forecast
        assert manifest
        # A guess made from other questions can be out by half on these.
        own_questions = any(case.input for case in manifest.cases)
        if forecast.left_s is None or (own_questions and not forecast.learnt_from):
            self._say_once("The first trials will tell what it costs and takes.", style="")
            return
        if last and last.learnt_from and not _differs(last.usd, forecast.usd):
            return
        self._last_forecast = forecast
        cost = "an unknown cost" if forecast.usd is None else dollars(forecast.usd)
        notional = " (notional: nothing is paid)" if manifest.simulated else ""
        time = _duration(forecast.left_s)
        if forecast.learnt_from:
            basis = counted(forecast.learnt_from, "dossier" if manifest.batch else "trial")
            notice(f"From {basis}, expect {cost} in all{notional}, and {time} more.", style="")
        else:
            notice(f"Expect about {time} and {cost}{notional}.", style="")
        if manifest.budget is not None and (forecast.usd or 0) > manifest.budget:
            self._say_once("The cap will not pay for it all: `resume --budget` can finish it.")

    def trial_starts(self, slot: Slot, journal: Journal) -> None:
        self._live.heading = f"{self._count().strip()} done; running {slot.path}"
        self._live.watch(journal)

    def trial_ends(self, slot: Slot, measures: Measures, unscored: str | None) -> None:
        self._done += 1
        if measures.simulated:
            self._say_once(SIMULATED)
        facts = [seconds(measures.duration_s), dollars(measures.cost_usd)]
        if measures.quality is not None:
            facts.append(f"quality {measures.quality:g}")
        if unscored:
            facts.append(f"no score: {unscored}")
        if measures.status != "complete":
            facts.append(f"{measures.status}: {measures.reason}")
        style = "dim" if measures.status == "complete" and not unscored else "yellow"
        notice(f"{self._count()}  {slot.path}  {', '.join(facts)}", style)
        for note in measures.notes:
            self._say_once(note)
        for model in measures.unpriced:
            self._say_once(
                f"No price is known for {model}, so no dollar cap binds there: its cap is in "
                "tokens (setting token_budget). PRIX_JSON gives a price."
            )

    def follow(self, work: Coroutine[Any, Any, Report]) -> ExitCode:
        report = self._wait_for(work)
        show_report(report, as_json=self._as_json)
        return _exit_code(report, "bench")

    def follow_batch(self, work: Coroutine[Any, Any, Batch]) -> ExitCode:
        batch = self._wait_for(work)
        if self._as_json:
            print_json(batch.document())
        else:
            out.print(plain(batch.summary()), soft_wrap=True)
            out.print(plain(f"Index: {batch.folder / INDEX}", "bold"), soft_wrap=True)
        return _exit_code(batch, "batch")

    def _wait_for(self, work: Coroutine[Any, Any, ResultT]) -> ResultT:
        try:
            with self._live:
                return asyncio.run(work)
        except KeyboardInterrupt:
            if self._folder:
                notice(f"What was paid for is kept in {self._folder}.", style="")
            raise
        finally:
            self._bar.close()

    def _count(self) -> str:
        assert self._manifest
        total = self._manifest.most_trials
        done = f"{self._done:>{len(str(total))}}"
        return done if self._manifest.auto else f"{done}/{total}"

    def _say_once(self, text: str, style: str = "yellow") -> None:
        if text not in self._said:
            self._said.add(text)
            notice(text, style)


def _plan(manifest: Manifest) -> str:
    if manifest.batch:
        return counted(len(manifest.cases), "dossier")
    factors = [counted(len(manifest.configurations), "configuration")]
    if len(manifest.cases) > 1:
        factors.append(counted(len(manifest.cases), "case"))
    factors.append(counted(manifest.passes, "pass", "passes"))
    trials = f"{counted(manifest.most_trials, 'trial')} ({' x '.join(factors)})"
    return f"Until the question is settled, at most {trials}" if manifest.auto else trials


def _exit_code(result: Report | Batch, kind: str) -> ExitCode:
    if stop := result.stop:
        resume = f"`agentlab resume {shlex.quote(str(result.folder))}` finishes the {kind}."
        # A trial's own hint would have the user resume that trial alone.
        remedy = "" if "agentlab resume" in stop.hint else stop.hint
        raise Stopped(str(stop), hint=f"{remedy} {resume}".strip())
    return ExitCode.DONE if result.status == "complete" else ExitCode.CHECK_FAILED


def _differs(before: float | None, now: float | None) -> bool:
    if before is None or now is None:
        return before is not now
    return abs(now - before) > WORTH_SAYING * before


def _duration(value_s: float) -> str:
    if value_s < 120:
        return f"{max(value_s, 1):.0f} s"
    return f"{value_s / 60:.0f} min" if value_s < 7200 else f"{value_s / 3600:.1f} h"
