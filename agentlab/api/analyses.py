"""A sales report, from an export to its folder."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from agentlab.analyst.agent.brief import PROMPTS, Brief
from agentlab.analyst.agent.consultation import Consultation, choose_executor
from agentlab.analyst.executor import prepare
from agentlab.analyst.reading import ReadOptions, read_sales, source_fingerprint, without_password
from agentlab.analyst.reading.parsing.vocabulary import AMOUNT, REVENUE
from agentlab.analyst.reading.script import recompute_script
from agentlab.analyst.report.document import Draft, for_display
from agentlab.analyst.result import REPORT, Analysis, Findings
from agentlab.analyst.writeup import Contribution, write_up
from agentlab.config import Settings, load_settings
from agentlab.cost.measures import measure
from agentlab.cost.prices import Prices
from agentlab.errors import Stopped, UserError
from agentlab.model.choice import has_analyst, run_config
from agentlab.registry import Registry
from agentlab.render.charts import draw_chart
from agentlab.render.pages import render_page
from agentlab.resources import prompt
from agentlab.runs.events import Ended, RunConfig, Status
from agentlab.runs.folders import check_unused, fingerprint, new_folder, write_atomic
from agentlab.runs.journal import Journal
from agentlab.runs.run import Run

_AS_FOUND = ReadOptions()


@dataclass(frozen=True)
class _Request:
    source: str
    reading: ReadOptions
    question: str | None
    settings: Settings

    async def draft(self) -> Draft:
        sales = await asyncio.to_thread(read_sales, self.source, self.reading)
        # Left to itself the reader adds up revenue; `--measure` may name anything.
        measure = sales.reading.measure
        is_revenue = not self.reading.measure or measure in REVENUE or measure in AMOUNT
        return Draft.of(sales, self.settings.lang, self.question, None if is_revenue else measure)

    def inputs(self) -> dict[str, Any]:
        """What `resume` needs. A database goes by the address that has no password."""
        is_file = Path(self.source).is_file()
        return {
            "source": str(Path(self.source).resolve())
            if is_file
            else without_password(self.source),
            "reading": asdict(self.reading),
            "question": self.question,
            "settings": {"lang": self.settings.lang, "executor": self.settings.executor},
        }

    def fingerprints(self, config: RunConfig) -> dict[str, str]:
        prompts = {"prompts": fingerprint(*map(prompt, PROMPTS))} if config.models else {}
        return {"data": source_fingerprint(self.source), **prompts}


async def analyse(
    source: str | Path,
    *,
    question: str | None = None,
    reading: ReadOptions = _AS_FOUND,
    settings: Settings | None = None,
    out: Path | str | None = None,
    notify: Callable[[str], None] = lambda progress: None,
) -> Analysis:
    """Write the report on a file or a database table. With no model, code writes all of it."""
    settings = settings or load_settings()
    request = _Request(str(source), reading, (question or "").strip() or None, settings)
    target = None if out is None else Path(out)
    check_unused(target)
    has_model = has_analyst(settings)
    if request.question and not has_model:
        raise UserError(
            "--question needs a model, and none is set.",
            hint="Set GEMINI_API_KEY or pass --model analyst=PROVIDER:NAME, or drop --question.",
        )
    config = run_config(settings, ["analyst"] if has_model else [])
    registry = Registry()
    registry.find("orchestrator", settings.impl)
    registry.find("executor", settings.executor or "builtin")
    draft = await request.draft()

    def start(cap_usd: float | None) -> AbstractContextManager[Journal]:
        inputs, fingerprints = request.inputs(), request.fingerprints(config)
        folder = new_folder(target, root=settings.output_root, command="analyse")
        return Journal.start(
            folder, "analyse", config, inputs=inputs, fingerprints=fingerprints, budget=cap_usd
        )

    return await _carry_out(request, draft, config, start, notify)


async def resume_analysis(
    folder: Path | str,
    *,
    budget: float | None = None,
    notify: Callable[[str], None] = lambda progress: None,
) -> Analysis:
    """Finish an analysis, replaying the replies already paid for. A complete one is left as is."""
    run = Run.open(Path(folder))
    inputs, config = run.started.inputs, run.started.config
    settings = load_settings(**inputs["settings"], budget=budget or run.budget)
    request = _Request(
        inputs["source"], ReadOptions(**inputs["reading"]), inputs["question"], settings
    )
    draft = await request.draft()
    fingerprints = request.fingerprints(config)
    if run.status != "complete":
        return await _carry_out(
            request,
            draft,
            config,
            lambda cap_usd: Journal.resume(run.folder, fingerprints=fingerprints, budget=cap_usd),
            notify,
        )
    if fingerprints["data"] != run.started.fingerprints["data"]:
        raise UserError(
            f"{run.folder} is complete, and its data has changed since.",
            hint=f"Read its {REPORT}, or run `agentlab analyse` again.",
        )
    return _analysis(run, draft)


async def preview_analysis(
    source: str | Path,
    *,
    question: str | None = None,
    reading: ReadOptions = _AS_FOUND,
    settings: Settings | None = None,
) -> Brief:
    """What `analyse` would send to a model and its sandbox. Nothing is sent or written."""
    settings = settings or load_settings()
    choice = run_config(settings, ["analyst"]).models["analyst"]
    executor = choose_executor(settings, choice, Registry())
    draft = await _Request(str(source), reading, question, settings).draft()
    return Consultation.about(draft, *executor).brief


async def _carry_out(
    request: _Request,
    draft: Draft,
    config: RunConfig,
    open_journal: Callable[[float | None], AbstractContextManager[Journal]],
    notify: Callable[[str], None],
) -> Analysis:
    if not config.models:
        with open_journal(None) as journal:
            return _finish(journal, request, draft, None, "complete")

    from agentlab.model.lab import Lab, cap_for  # It imports the SDK.

    settings, choice = request.settings, config.models["analyst"]
    cap_usd = cap_for(config, settings.budget)
    async with Lab(settings, cap_usd=cap_usd) as lab:
        lab.connect(config)
        consultation = Consultation.about(draft, *choose_executor(settings, choice, lab.registry))
        await prepare(consultation.executor)
        with open_journal(cap_usd) as journal:
            lab.budget.count(journal.run)
            cap = f", with a cap of ${cap_usd:g}" if cap_usd else ""
            notify(f"Asking {choice.provider}:{choice.model}{cap}. Folder: {journal.run.folder}")
            runner = lab.registry.orchestrator(config.impl, settings)
            try:
                contribution = await consultation.hold(runner, lab.gateway(journal))
            except Stopped as stop:
                contribution = consultation.failed(journal.run, str(stop))
                return _finish(journal, request, draft, contribution, "stopped")
            unanswered = draft.question and not contribution.commentary.answer
            status: Status = "partial" if contribution.failure or unanswered else "complete"
            return _finish(journal, request, draft, contribution, status)


def _finish(
    journal: Journal,
    request: _Request,
    draft: Draft,
    contribution: Contribution | None,
    status: Status,
) -> Analysis:
    markdown, checks = write_up(draft, contribution)
    charts = {chart.file: draw_chart(chart) for chart in draft.charts}
    charts |= contribution.charts if contribution else {}
    title, lang = draft.words.plain("title"), draft.words.lang
    script = recompute_script(request.source, request.reading, draft.sales)
    if journal.run.simulated:
        script += (
            "\n# The report's commentary is SIMULATED. The figures recomputed here are real.\n"
        )
    files: dict[str, str | bytes] = {
        **charts,
        "analyse.py": script,
        "rapport.html": render_page(
            "rapport.html", report=for_display(markdown), images=charts, title=title, lang=lang
        ),
        REPORT: markdown,
    }
    for name, content in files.items():
        write_atomic(journal.run.folder / name, content)
    failure = contribution.failure if contribution else None
    written_by = contribution.model if contribution and not failure else "code"
    findings = Findings(checks=checks, written_by=written_by, charts=tuple(charts))
    journal.write(
        Ended(at_s=journal.now(), status=status, reason=failure, results=findings.model_dump())
    )
    return _analysis(journal.run, draft)


def _analysis(run: Run, draft: Draft) -> Analysis:
    assert run.ended is not None
    return Analysis(
        folder=run.folder,
        draft=draft,
        markdown=(run.folder / REPORT).read_text(encoding="utf-8"),
        findings=Findings.model_validate(run.ended.results),
        status=run.status,
        reason=run.ended.reason,
        simulated=run.simulated,
        calls=len(run.calls),
        cost_usd=measure(run, Prices.from_environment()).cost_usd if run.calls else 0,
        changed=tuple(run.resumes[-1].changed) if run.resumes else (),
    )
