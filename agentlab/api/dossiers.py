"""Write a dossier, or finish one that was stopped."""

import asyncio
from pathlib import Path

from agentlab.config import Settings, load_settings
from agentlab.cost.measures import Measures, measure
from agentlab.cost.prices import Prices
from agentlab.dossier.case import Progress, open_case, refuse_path
from agentlab.dossier.job import Approver
from agentlab.dossier.outages import has_work_left
from agentlab.dossier.runner import (
    Conductor,
    Watcher,
    check_affordable,
    continue_dossier,
    roles_of,
    start_dossier,
)
from agentlab.dossier.schemas import Decision, Plan
from agentlab.errors import Stopped
from agentlab.model.choice import run_config
from agentlab.model.lab import Lab, cap_for
from agentlab.runs.folders import check_unused, new_folder
from agentlab.runs.run import Run


async def run_dossier(
    question: str | None = None,
    *,
    corpus: Path | str | None = None,
    case: Path | str | None = None,
    out: Path | str | None = None,
    settings: Settings | None = None,
    approver: Approver | None = None,
    progress: Progress | None = None,
    watch: Watcher | None = None,
    conduct: Conductor | None = None,
) -> Measures:
    """One dossier, in the folder `measures.folder`. With no argument, on the bundled case."""
    settings = settings or load_settings()
    target = None if out is None else Path(out)
    check_unused(target)
    if question is not None:
        refuse_path(question)
    opened = await asyncio.to_thread(
        open_case, question, corpus, case, progress=progress, judge=settings.judge
    )
    config = run_config(settings, roles_of(opened))
    async with Lab(settings, cap_usd=cap_for(config, settings.budget)) as lab:
        lab.connect(config)
        check_affordable(lab, config, opened)
        folder = new_folder(target, root=settings.output_root, command="dossier")
        return await start_dossier(
            lab, config, opened, folder, approver=approver, watch=watch, conduct=conduct
        )


async def resume_dossier(
    folder: Path | str,
    *,
    budget: float | None = None,
    approver: Approver | None = None,
    progress: Progress | None = None,
    watch: Watcher | None = None,
    conduct: Conductor | None = None,
) -> Measures:
    """Finish a dossier that stopped, or that an outage left partial; any other is only read.

    `budget` replaces the run's cap.
    """
    run = Run.open(Path(folder))
    if not has_work_left(run):
        return measure(run, Prices.from_environment())
    settings = load_settings(budget=budget)
    inputs = run.started.inputs
    origin = (inputs["question"], inputs["corpus"], inputs["case"])
    opened = await asyncio.to_thread(open_case, *origin, progress=progress)
    async with Lab(settings, cap_usd=budget or run.budget) as lab:
        lab.connect(run.config)
        lab.budget.count(run)
        approver = (approver or leave_waiting) if inputs["approve"] else None
        return await continue_dossier(
            lab, opened, run.folder, approver=approver, watch=watch, conduct=conduct
        )


async def leave_waiting(plan: Plan, expected_usd: float | None) -> Decision:
    """The approver of a run whose answer will come later, through `resume_dossier`."""
    raise Stopped("The plan awaits approval.", hint="Resume the run with an approver.")
