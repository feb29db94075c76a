"""A bench or a batch from its request to its conclusion, and the same after a stop."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from agentlab.bench.design import Request, design, reopen
from agentlab.bench.manifest import Manifest
from agentlab.bench.schedule import Observer, Schedule, is_unfinished
from agentlab.bench.sources import COMPARISON, read_sources
from agentlab.bench.trial_folders import recorded
from agentlab.bench.workload import Progress
from agentlab.config import Settings
from agentlab.errors import Stopped
from agentlab.model.lab import Lab
from agentlab.runs.folders import exclusive, new_folder
from agentlab.runs.run import Run

ResultT = TypeVar("ResultT")
Conclude = Callable[[Path, Stopped | None], ResultT]
"""Given the folder, and why the trials stopped early if they did."""


async def start(
    request: Request,
    settings: Settings,
    out: Path | None,
    observer: Observer | None,
    *,
    conclude: Conclude[ResultT],
) -> ResultT:
    experiment = await design(request, settings, _progress(observer))
    async with Lab(settings, cap_usd=experiment.manifest.budget) as lab:
        schedule = Schedule(experiment, lab, observer)
        schedule.check_affordable()
        command = "batch" if request.batch else "bench"
        folder = new_folder(out, root=settings.output_root, command=command)
        with exclusive(folder):
            experiment.manifest.write(folder)
            return await asyncio.to_thread(conclude, folder, await schedule.run(folder))


async def finish(
    folder: Path,
    budget: float | None,
    observer: Observer | None,
    *,
    conclude: Conclude[ResultT],
    has_work_left: Callable[[Run], bool] = is_unfinished,
) -> ResultT:
    manifest = Manifest.read(folder)
    with exclusive(folder):
        # What is finished opens without its cases, which may be gone.
        if _is_finished(folder, manifest, has_work_left):
            return await asyncio.to_thread(conclude, folder, None)
        experiment = await reopen(manifest, budget, _progress(observer))
        async with Lab(experiment.settings, cap_usd=experiment.manifest.budget) as lab:
            schedule = Schedule(experiment, lab, observer, has_work_left)
            await schedule.take_up(folder)
            experiment.manifest.write(folder)
            (folder / COMPARISON).unlink(missing_ok=True)  # It is about to be out of date.
            return await asyncio.to_thread(conclude, folder, await schedule.run(folder))


def _is_finished(folder: Path, manifest: Manifest, has_work_left: Callable[[Run], bool]) -> bool:
    (source,), _ = read_sources([folder])
    if source.left:
        return False
    scored = {case.name for case in manifest.cases if manifest.score or case.expect or case.rubric}
    for trial in source.trials:
        run = recorded(Path(trial.measures.folder)) if trial.measures else None
        if run and has_work_left(run):
            return False
        if run and trial.case in scored and (run.scored is None or run.scored.quality is None):
            return False
    return True


def _progress(observer: Observer | None) -> Progress:
    return observer.indexing if observer else lambda done, total: None
