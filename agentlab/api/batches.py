"""Write a dossier for each row of a file, under one cap, or finish a batch that was stopped."""

from pathlib import Path

from agentlab.bench.batch import Batch, write_index
from agentlab.bench.cases import gather_cases
from agentlab.bench.design import Request
from agentlab.bench.running import finish, start
from agentlab.bench.schedule import Observer
from agentlab.config import Settings, load_settings
from agentlab.dossier.outages import has_work_left
from agentlab.dossier.runner import DOSSIER
from agentlab.errors import Stopped
from agentlab.runs.folders import check_unused

DEFAULT_JOBS = 4


async def run_batch(
    cases_file: Path | str,
    *,
    corpus: Path | str | None = None,
    case: Path | str | None = None,
    jobs: int = DEFAULT_JOBS,
    out: Path | str | None = None,
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> Batch:
    """A batch that meets its budget or a quota returns what it has, and `batch.stop` says why."""
    target = None if out is None else Path(out)
    check_unused(target)
    cases = gather_cases(
        Path(cases_file),
        [] if case is None else [Path(case)],
        None if corpus is None else Path(corpus),
    )
    request = Request("dossier", [], cases, passes=1, jobs=jobs, batch=True)
    return await start(request, settings or load_settings(), target, observer, conclude=_conclude)


async def resume_batch(
    folder: Path | str, *, budget: float | None = None, observer: Observer | None = None
) -> Batch:
    """Write the dossiers that a batch lacks, and mend those that an outage left partial."""
    return await finish(
        Path(folder), budget, observer, conclude=_conclude, has_work_left=has_work_left
    )


def _conclude(folder: Path, stop: Stopped | None) -> Batch:
    batch = Batch.read(folder, DOSSIER, stop)
    write_index(batch)
    return batch
