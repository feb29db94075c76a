"""A sales report, from an export to its folder."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from agentlab.analyst.report.assembly import build_report
from agentlab.analyst.report.edition import Edition
from agentlab.analyst.report.parts import Report
from agentlab.analyst.result import REPORT, Analysis, Checks, Outcome
from agentlab.config import Settings, load_settings
from agentlab.data.dataset import Dataset
from agentlab.data.folder import fingerprint as data_fingerprint
from agentlab.data.folder import save_reading
from agentlab.data.interruption import in_thread
from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.data.query.attainment import Targets
from agentlab.data.recipe import RECIPE_FILE
from agentlab.errors import Stopped, UserError
from agentlab.model.choice import has_analyst, run_config
from agentlab.registry import Registry
from agentlab.resources import prompt
from agentlab.runs.events import Ended, RunConfig, Status
from agentlab.runs.folders import check_unused, fingerprint, new_folder, write_atomic
from agentlab.runs.journal import Journal
from agentlab.runs.run import Run

if TYPE_CHECKING:
    from agentlab.analyst.agent import Brief, Consultation, Contribution
    from agentlab.model.lab import Lab

Source = str | Path
_OpenJournal = Callable[[float | None], AbstractContextManager[Journal]]
_AS_FOUND = ReadOptions()


@dataclass(frozen=True)
class _Request:
    sources: tuple[str, ...]
    reading: ReadOptions
    targets: str | None
    question: str | None
    settings: Settings

    @classmethod
    def of(
        cls,
        source: Source | Sequence[Source],
        reading: ReadOptions,
        targets: Source | None,
        question: str | None,
        settings: Settings | None,
    ) -> _Request:
        sources = [source] if isinstance(source, str | Path) else source
        return cls(
            tuple(map(str, sources)),
            reading,
            None if targets is None else str(Path(targets).resolve()),
            (question or "").strip() or None,
            settings or load_settings(),
        )

    @classmethod
    def resumed(cls, run: Run, budget: float | None) -> _Request:
        """By the recipe that the run began with, so that nothing is guessed or asked again."""
        inputs = run.started.inputs
        reading = ReadOptions(**inputs["reading"])
        if (run.folder / RECIPE_FILE).is_file():
            reading = replace(reading, recipe=run.folder / RECIPE_FILE)
        elif "source" in inputs and run.status == "complete":
            # A report of format 1 counted every row, whatever its status.
            reading = replace(reading, all_rows=True)
        settings = load_settings(**inputs["settings"], budget=budget or run.budget)
        sources = inputs.get("sources") or inputs["source"]
        return cls.of(sources, reading, inputs.get("targets"), inputs["question"], settings)


@dataclass(frozen=True)
class _Draft:
    """Code's report, and the data that stays open for a model's queries."""

    request: _Request
    dataset: Dataset
    targets: Targets | None
    report: Report

    def inputs(self) -> dict[str, Any]:
        """What `resume` needs. A database goes by the address that has no password."""
        request = self.request
        return {
            "sources": list(self.dataset.sources),
            "reading": asdict(replace(request.reading, recipe=None)),
            "targets": request.targets,
            "question": request.question,
            "settings": {"lang": request.settings.lang, "executor": request.settings.executor},
        }

    def fingerprints(self, config: RunConfig) -> dict[str, str]:
        found = {"data": data_fingerprint(self.dataset.sources)}
        if self.request.targets:
            found["targets"] = data_fingerprint([self.request.targets])
        if config.models:
            from agentlab.analyst.agent import PROMPTS

            found["prompts"] = fingerprint(*map(prompt, PROMPTS))
        return found

    def consultation(self, config: RunConfig) -> Consultation:
        from agentlab.analyst.agent import Consultation

        return Consultation(
            self.dataset,
            self.request.settings,
            self.request.question,
            self.report.findings,
            targets=self.targets,
            choice=config.models["analyst"],
        )


async def analyse(
    source: Source | Sequence[Source],
    *,
    question: str | None = None,
    reading: ReadOptions = _AS_FOUND,
    targets: Source | None = None,
    settings: Settings | None = None,
    out: Source | None = None,
    notify: Callable[[str], None] = lambda progress: None,
    lab: Lab | None = None,
    watch: Callable[[Journal], None] | None = None,
) -> Analysis:
    """Write the report on files or a database table. With no model, code writes all of it.

    A bench passes its `lab`, to share one cap and pace, and may `watch` the journal.
    """
    request = _Request.of(source, reading, targets, question, settings)
    settings = request.settings
    folder = None if out is None else Path(out)
    check_unused(folder)
    has_model = has_analyst(settings)
    if request.question and not has_model:
        raise UserError(
            "--question needs a model, and none is set.",
            hint="Set GEMINI_API_KEY or pass --model analyst=PROVIDER:NAME, or drop --question.",
        )
    config = run_config(settings, ["analyst"] if has_model else [])
    registry = Registry()
    registry.find("orchestrator", settings.impl)
    if settings.executor not in (None, "none"):
        registry.find("executor", settings.executor or "")

    async with _drafted(request) as draft:

        @contextmanager
        def start(cap_usd: float | None) -> Iterator[Journal]:
            inputs, fingerprints = draft.inputs(), draft.fingerprints(config)
            new = new_folder(folder, root=settings.output_root, command="analyse")
            with Journal.start(
                new, "analyse", config, inputs=inputs, fingerprints=fingerprints, budget=cap_usd
            ) as journal:
                yield journal

        return await _carry_out(draft, config, start, notify, lab, watch)


async def resume_analysis(
    folder: Source,
    *,
    budget: float | None = None,
    notify: Callable[[str], None] = lambda progress: None,
    lab: Lab | None = None,
    watch: Callable[[Journal], None] | None = None,
) -> Analysis:
    """Finish an analysis, replaying the replies already paid for. A complete one is left as is."""
    run = Run.open(Path(folder))
    async with _drafted(_Request.resumed(run, budget)) as draft:
        fingerprints = draft.fingerprints(run.config)
        if run.status != "complete":

            def resume(cap_usd: float | None) -> AbstractContextManager[Journal]:
                return Journal.resume(run.folder, fingerprints=fingerprints, budget=cap_usd)

            return await _carry_out(draft, run.config, resume, notify, lab, watch)
    if fingerprints["data"] != run.started.fingerprints["data"]:
        raise UserError(
            f"{run.folder} is complete, and its data has changed since.",
            hint=f"Read its {REPORT}, or run `agentlab analyse` again.",
        )
    return _analysis(run, Edition(draft.report), was_complete=True)


async def preview_analysis(
    source: Source | Sequence[Source],
    *,
    question: str | None = None,
    reading: ReadOptions = _AS_FOUND,
    targets: Source | None = None,
    settings: Settings | None = None,
) -> Brief:
    """What `analyse` would send to a model and its sandbox. Nothing is sent or written."""
    request = _Request.of(source, reading, targets, question, settings)
    config = run_config(request.settings, ["analyst"])
    async with _drafted(request) as draft:
        return (await asyncio.to_thread(draft.consultation, config)).brief


@asynccontextmanager
async def _drafted(request: _Request) -> AsyncIterator[_Draft]:
    def draft(stack: ExitStack) -> _Draft:
        opening = open_dataset(request.sources, request.reading, need_revenue=True)
        dataset = stack.enter_context(opening)
        targets = None
        if request.targets:
            from agentlab.data.targets import read_targets

            targets = read_targets(request.targets, dataset)
        report = build_report(dataset, request.settings.lang, request.reading, targets)
        return _Draft(request, dataset, targets, report)

    # matplotlib is slow to import, and DuckDB leaves the interpreter free while it scans.
    Thread(target=import_module, args=["agentlab.render.charts"]).start()
    with ExitStack() as stack:
        yield await in_thread(lambda: draft(stack))


async def _carry_out(
    draft: _Draft,
    config: RunConfig,
    open_journal: _OpenJournal,
    notify: Callable[[str], None],
    shared_lab: Lab | None,
    watch: Callable[[Journal], None] | None,
) -> Analysis:
    def begin(journal: Journal) -> None:
        save_reading(draft.dataset, journal.run.folder)
        if watch:
            watch(journal)

    if not config.models:
        with open_journal(None) as journal:
            begin(journal)
            return _finish(journal, draft, None, "complete")

    from agentlab.model.lab import Lab, cap_for  # It imports the SDK.

    settings = draft.request.settings
    cap_usd = cap_for(config, settings.budget)
    async with AsyncExitStack() as stack:
        lab = shared_lab or await stack.enter_async_context(Lab(settings, cap_usd=cap_usd))
        lab.connect(config)
        consultation = await asyncio.to_thread(draft.consultation, config)
        await consultation.prepare()
        journal = stack.enter_context(open_journal(cap_usd))
        begin(journal)
        if shared_lab is None:
            lab.budget.count(journal.run)
        notify(_announcement(lab, config, consultation, journal.run.folder))
        runner = lab.registry.orchestrator(config.impl, settings)
        try:
            contribution = await consultation.contribute(runner, lab.gateway(journal))
        except Stopped as stop:
            return _finish(journal, draft, consultation.failed(journal.run, str(stop)), "stopped")
        is_unanswered = draft.request.question and (
            contribution.cautions or not contribution.answer
        )
        status: Status = "partial" if contribution.failure or is_unanswered else "complete"
        return _finish(journal, draft, contribution, status)


def _announcement(lab: Lab, config: RunConfig, consultation: Consultation, folder: Path) -> str:
    from agentlab.analyst.agent import sharing_notice
    from agentlab.model.budget import describe_cap

    choice, cap_usd = config.models["analyst"], lab.budget.cap_usd
    sentences = [
        f"Asking {choice.provider}:{choice.model}.",
        cap_usd and describe_cap(cap_usd, lab.settings.token_budget, lab.prices, [choice.tariff]),
        sharing_notice(consultation.brief.shared, "en"),
        f"Folder: {folder}",
    ]
    return " ".join(str(sentence) for sentence in sentences if sentence)


def _finish(
    journal: Journal, draft: _Draft, contribution: Contribution | None, status: Status
) -> Analysis:
    from agentlab.render.report_files import documents, draw_charts

    edition = Edition(draft.report, draft.request.question, contribution)
    charts = draw_charts(edition)
    for name, content in (charts | documents(edition, charts)).items():
        write_atomic(journal.run.folder / name, content)

    counts = asdict(contribution.checks) if contribution else {"verified": 0}
    counts["verified"] += draft.report.figure_count
    failure = contribution.failure if contribution else None
    written_by = contribution.model if contribution and not failure else "code"
    outcome = Outcome(checks=Checks(**counts), written_by=written_by, charts=tuple(charts))
    journal.write(
        Ended(at_s=journal.now(), status=status, reason=failure, results=outcome.model_dump())
    )
    return _analysis(journal.run, edition)


def _analysis(run: Run, edition: Edition, *, was_complete: bool = False) -> Analysis:
    assert run.ended is not None
    return Analysis(
        folder=run.folder,
        edition=edition,
        markdown=(run.folder / REPORT).read_text(encoding="utf-8"),
        outcome=Outcome.model_validate(run.ended.results),
        status=run.status,
        reason=run.ended.reason,
        simulated=run.simulated,
        calls=len(run.calls),
        cost_usd=_cost_usd(run) if run.calls else 0,
        changed=tuple(run.resumes[-1].changed) if run.resumes else (),
        was_complete=was_complete,
    )


def _cost_usd(run: Run) -> float | None:
    from agentlab.cost.measures import measure
    from agentlab.cost.prices import Prices

    return measure(run, Prices.from_environment()).cost_usd
