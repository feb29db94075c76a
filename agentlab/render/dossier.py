"""A dossier in the terminal: its progress, then its result."""

import asyncio
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from agentlab.config import load_settings
from agentlab.cost.measures import Measures, measure
from agentlab.cost.prices import Prices, today
from agentlab.dossier.earlier import outdated_tasks
from agentlab.dossier.outages import has_work_left
from agentlab.dossier.runner import DOSSIER, PAGE
from agentlab.dossier.schemas import Decision, Plan
from agentlab.errors import ExitCode, Stopped
from agentlab.model.budget import describe_cap
from agentlab.render.approval import ask_approval
from agentlab.render.console import SIMULATED, notice, out, plain, print_json
from agentlab.render.indexing import IndexingBar
from agentlab.render.measures import summary
from agentlab.render.timeline import LiveTimeline, timeline
from agentlab.runs.journal import Journal
from agentlab.runs.run import Run

MOST_UNREADABLE = 10


class DossierView:
    def __init__(self, *, as_json: bool) -> None:
        self.as_json = as_json
        self.progress = IndexingBar()
        self._live = LiveTimeline()
        self._run: Run | None = None

    def watch(self, journal: Journal) -> None:
        self.progress.close()
        self._run = journal.run
        announce(journal.run)
        self._live.watch(journal)

    async def ask_approval(self, plan: Plan, expected_usd: float | None) -> Decision:
        assert self._run
        with self._live.paused():
            return ask_approval(plan, expected_usd, self._run)

    def follow(self, work: Coroutine[Any, Any, Measures]) -> ExitCode:
        try:
            with self._live:
                measures = asyncio.run(work)
        except Stopped:
            if self.as_json and self._run:
                print_json(measure(self._run, Prices.from_environment()).model_dump(mode="json"))
            raise
        except KeyboardInterrupt:
            if self._run:
                notice(f"What was paid for is kept in {self._run.folder}.", style="")
            raise
        finally:
            self.progress.close()
        self._show(measures)
        if self._run and has_work_left(self._run):
            notice(f"When the service is back, `agentlab resume {measures.folder}` completes it.")
        return ExitCode.DONE if measures.status == "complete" else ExitCode.CHECK_FAILED

    def _show(self, measures: Measures) -> None:
        for file, why in list(measures.unreadable.items())[:MOST_UNREADABLE]:
            notice(f"Not read: {file} ({why}).")
        if more := list(measures.unreadable)[MOST_UNREADABLE:]:
            notice(f"{len(more)} more files were not read; mesures.json names them.")
        if self.as_json:
            print_json(measures.model_dump(mode="json"))
            return
        folder = Path(measures.folder)
        out.print(timeline(self._run or Run.open(folder)))
        out.print(summary(measures))
        for label, name in (("Dossier", DOSSIER), ("Page", PAGE)):
            if (folder / name).is_file():
                out.print(plain(f"{label}: {folder / name}", "bold"), soft_wrap=True)


def announce(run: Run) -> None:
    """What a person should know before the first call."""
    started, prices = run.started, Prices.from_environment()
    if started.simulated:
        notice(SIMULATED)
    if started.inputs["question"] and not (started.inputs["corpus"] or started.inputs["case"]):
        notice("With no --corpus, the question is put to the sample's fictional documents.")
    tariffs = [choice.tariff for choice in run.config.models.values()]
    if run.budget is None:  # Nothing is paid, yet the cap in tokens binds.
        tariffs = [tariff for tariff in tariffs if prices.on(tariff, today()) is None]
    if tariffs:
        cap = describe_cap(run.budget or 0, load_settings().token_budget, prices, tariffs)
        notice(cap, style="")
    if outdated := outdated_tasks(run):
        notice(
            "An earlier version began this run. Its plan is kept, but its findings do not point "
            f"at their sources, so these are paid again: {', '.join(outdated)}."
        )
    changed = run.resumes[-1].changed if run.resumes else []
    if started.format == 1:  # Its prompts differ whether or not anyone edited them.
        changed = [name for name in changed if name != "prompts"]
    if changed:
        notice(
            f"Changed since the run began: {', '.join(changed)}. "
            "The calls that this alters are paid again."
        )
