"""Run a bench, finish one that was stopped, or compare what was recorded."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from agentlab.bench.manifest import Manifest
from agentlab.bench.matrix import Matrix, Values
from agentlab.bench.metrics import Better
from agentlab.bench.report import Report, build_report
from agentlab.bench.review import Review
from agentlab.bench.sources import COMPARISON, PAGE
from agentlab.config import Settings, load_settings
from agentlab.errors import Stopped, UserError
from agentlab.runs.finding import owner
from agentlab.runs.folders import check_unused, exclusive, new_folder, write_atomic, write_json

# `compare` needs no model: what runs trials imports the SDK, and is imported only to run them.
if TYPE_CHECKING:
    from agentlab.bench.schedule import Observer


async def bench(
    *,
    cases: Sequence[Path | str] = (),
    passes: int = 5,
    jobs: int = 1,
    seed: int = 0,
    impl: Values = None,
    parallel: Values = None,
    synthesis: Values = None,
    prefetch: Values = None,
    model: Values = None,
    thinking: Values = None,
    out: Path | str | None = None,
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> Report:
    """Every combination of the variables, on the bundled case unless others are named.

    A bench that meets its budget or a quota returns what it has, and `report.stop` says why.
    """
    settings = settings or load_settings()
    target = None if out is None else Path(out)
    check_unused(target)
    variables = {"impl": impl, "parallel": parallel, "synthesis": synthesis, "prefetch": prefetch}
    matrix = Matrix(settings, variables | {"model": model, "thinking": thinking})

    from agentlab.bench.design import design, open_cases
    from agentlab.bench.schedule import Schedule
    from agentlab.model.lab import Lab

    opened = await asyncio.to_thread(open_cases, cases, observer.indexing if observer else None)
    manifest = design(matrix, opened, settings, passes=passes, jobs=jobs, seed=seed)
    async with Lab(settings, cap_usd=manifest.budget) as lab:
        schedule = Schedule(lab, manifest, opened, observer)
        schedule.check_affordable()
        folder = new_folder(target, root=settings.output_root, command="bench")
        with exclusive(folder):
            manifest.write(folder)
            return await asyncio.to_thread(_conclude, folder, await schedule.run(folder))


async def resume_bench(
    folder: Path | str, *, budget: float | None = None, observer: Observer | None = None
) -> Report:
    """Run what a bench lacks; a finished one is only read. `budget` replaces its whole cap."""
    folder = Path(folder)
    manifest = Manifest.read(folder)
    with exclusive(folder):
        if manifest.is_finished(folder):
            return await asyncio.to_thread(_conclude, folder, None)

        from agentlab.bench.design import reopen_cases, settings_of
        from agentlab.bench.schedule import Schedule
        from agentlab.model.lab import Lab

        settings = settings_of(manifest, budget)
        progress = observer.indexing if observer else None
        opened, changed = await asyncio.to_thread(reopen_cases, manifest, progress)
        manifest = manifest.model_copy(update={"budget": budget or manifest.budget})
        async with Lab(settings, cap_usd=manifest.budget) as lab:
            schedule = Schedule(lab, manifest, opened, observer)
            schedule.take_up(folder)
            manifest.write(folder)
            return await asyncio.to_thread(_conclude, folder, await schedule.run(folder, changed))


def compare(
    *paths: Path | str,
    gate: bool = False,
    better: Mapping[str, Better] | None = None,
    out: Path | str | None = None,
) -> Report:
    """The statistics of benches, dossiers or CSV files. Files are written only to `out`.

    With `gate`, the paths are OLD and NEW, and `better` says which way is up for unusual metrics.
    """
    if not paths or (better and not gate):
        raise UserError(
            "--lower and --higher only concern the gate." if paths else "Nothing to compare.",
            hint="Run `agentlab compare PATH...`, or `agentlab compare OLD NEW --gate`.",
        )
    target = None if out is None else Path(out)
    check_unused(target)
    report = build_report([Path(path) for path in paths], (better or {}) if gate else None)
    if target is None:
        return report
    target.mkdir(parents=True, exist_ok=True)
    return _written(report, target)


@contextmanager
def review(folder: Path | str) -> Iterator[Review]:
    """A blind reading of a bench's dossiers. No other process can write the bench meanwhile."""
    folder = owner(Path(folder))
    Manifest.read(folder)  # Locking would leave a file in a folder that is no bench.
    with exclusive(folder):
        yield Review(folder)


def _conclude(folder: Path, stop: Stopped | None) -> Report:
    return _written(replace(build_report([folder]), stop=stop), folder)


def _written(report: Report, folder: Path) -> Report:
    from agentlab.render.comparison_page import comparison_page

    report = replace(report, folder=folder)
    if not _is_final(folder / COMPARISON):
        write_atomic(folder / PAGE, comparison_page(report))
        write_json(folder / COMPARISON, report.document())
    return report


def _is_final(comparison: Path) -> bool:
    """That of a stopped bench is replaced when the bench goes on; any other is a result to keep."""
    try:
        return bool(json.loads(comparison.read_bytes())["status"] != "stopped")
    except (FileNotFoundError, ValueError):
        return False
