"""A bench in the terminal while it runs."""

from __future__ import annotations

import asyncio
import shlex
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentlab.bench.inference import fewest_passes
from agentlab.bench.manifest import Slot
from agentlab.bench.report import Report
from agentlab.cost.measures import Measures
from agentlab.errors import ExitCode, Stopped
from agentlab.model.choice import is_paid
from agentlab.render.comparison import counted, show_report
from agentlab.render.console import SIMULATED, notice
from agentlab.render.indexing import IndexingBar
from agentlab.render.measures import dollars
from agentlab.render.timeline import LiveTimeline, seconds
from agentlab.runs.journal import Journal

if TYPE_CHECKING:
    from agentlab.bench.schedule import Forecast


class BenchView:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._bar = IndexingBar()
        self._live = LiveTimeline()
        self._folder: Path | None = None
        self._done = self._total = 0

    def indexing(self, done: int, total: int) -> None:
        self._bar(done, total)

    def bench_starts(self, folder: Path, forecast: Forecast) -> None:
        self._bar.close()
        manifest = forecast.manifest
        self._folder, self._total = folder, manifest.trials
        self._done = self._total - forecast.trials
        if manifest.simulated:
            notice(SIMULATED)
        factors = [
            counted(len(manifest.configurations), "configuration"),
            *([counted(len(manifest.cases), "case")] if len(manifest.cases) > 1 else []),
            counted(manifest.passes, "pass", "passes"),
        ]
        left = f", {forecast.trials} left" if self._done else ""
        notice(
            f"{counted(self._total, 'trial')} ({' x '.join(factors)}){left}, in {folder}", "bold"
        )
        cost = "an unknown cost" if forecast.usd is None else dollars(forecast.usd)
        paid = any(is_paid(each.config) for each in manifest.configurations)
        notional = "" if paid else " (notional: nothing is paid)"
        notice(f"Expect about {_duration(forecast.duration_s)} and {cost}{notional}.", style="")
        if manifest.budget is not None:
            notice(f"Spending at most ${manifest.budget:g}; --budget sets another cap.", style="")
            if (forecast.usd or 0) > manifest.budget:
                notice("That will not pay for every trial: the bench will stop early.")
        if forecast.usd is None:
            notice("A model with no known price is capped in tokens (setting token_budget).")
        least = fewest_passes(len(manifest.cases), tests=forecast.pairs or 1)
        if forecast.pairs and manifest.passes < least:
            notice(f"Under {least} passes, this bench can show no difference at all.")
        for name in forecast.changed:
            kept = " The bench goes on with those it began with." if name == "prompts" else ""
            notice(f"Changed since the bench began: {name}.{kept}")

    def trial_starts(self, slot: Slot, journal: Journal) -> None:
        self._live.heading = f"{self._done} of {self._total} done; running {slot.path}"
        self._live.watch(journal)

    def trial_ends(self, slot: Slot, measures: Measures) -> None:
        self._done += 1
        facts = [seconds(measures.duration_s), dollars(measures.cost_usd)]
        if measures.quality is not None:
            facts.append(f"quality {measures.quality:g}")
        if measures.status != "complete":
            facts.append(f"{measures.status}: {measures.reason}")
        count = f"{self._done:>{len(str(self._total))}}/{self._total}"
        style = "dim" if measures.status == "complete" else "yellow"
        notice(f"{count}  {slot.path}  {', '.join(facts)}", style)

    def follow(self, work: Coroutine[Any, Any, Report]) -> ExitCode:
        try:
            with self._live:
                report = asyncio.run(work)
        except KeyboardInterrupt:
            if self._folder:
                notice(f"What was paid for is kept in {self._folder}.", style="")
            raise
        finally:
            self._bar.close()
        show_report(report, as_json=self._as_json)
        if report.stop:
            resume = f"`agentlab resume {shlex.quote(str(report.folder))}` finishes the bench."
            # A trial's own hint would have the user resume that trial alone.
            remedy = "" if "agentlab resume" in report.stop.hint else f"{report.stop.hint} "
            raise Stopped(str(report.stop), hint=remedy + resume)
        return ExitCode.DONE if report.status == "complete" else ExitCode.CHECK_FAILED


def _duration(value_s: float) -> str:
    if value_s < 120:
        return f"{max(value_s, 1):.0f} s"
    return f"{value_s / 60:.0f} min" if value_s < 7200 else f"{value_s / 3600:.1f} h"
