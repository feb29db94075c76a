"""Run a bench, finish one that was stopped, or compare what was recorded."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from agentlab.bench.cases import gather_cases
from agentlab.bench.commands import ScoreCommand, split_command
from agentlab.bench.manifest import Manifest, Question
from agentlab.bench.metrics import Better
from agentlab.bench.report import Report, build_report
from agentlab.bench.review import Review
from agentlab.bench.sources import COMPARISON, PAGE
from agentlab.bench.tolerances import Given
from agentlab.bench.variables import (
    Assignments,
    Values,
    Variable,
    listed,
    open_variables,
    setting_variables,
    swap_variables,
)
from agentlab.config import Settings, load_settings
from agentlab.errors import Stopped, UserError
from agentlab.registry import Registry
from agentlab.runs.finding import owner
from agentlab.runs.folders import check_unused, exclusive, write_atomic, write_json

# `compare` needs no model: what runs trials imports the SDK, and is imported only to run them.
if TYPE_CHECKING:
    from agentlab.bench.schedule import Observer

REFERENCE_FOUR = {"impl": "main,adk", "parallel": "4,1"}
_PROGRAM, _DOSSIER = "program", "dossier"
_BUNDLED_CASES = {_DOSSIER: "vendors", "analyse": "ventes"}


async def bench(
    *,
    run: str | Sequence[str] = (),
    workload: str | None = None,
    cases: Sequence[Path | str] = (),
    cases_file: Path | str | None = None,
    corpus: Path | str | None = None,
    score: str | None = None,
    passes: int | Literal["auto"] = 5,
    max_passes: int | None = None,
    choose: str | None = None,
    tolerance: Given | None = None,
    jobs: int = 1,
    seed: int = 0,
    impl: Values = None,
    parallel: Values = None,
    synthesis: Values = None,
    prefetch: Values = None,
    model: Values = None,
    thinking: Values = None,
    vary: Assignments = None,
    swap: Assignments = None,
    prompts: Values = None,
    out: Path | str | None = None,
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> Report:
    """Every combination of the variables, on the bundled case unless others are named.

    `cases` is `--case`, and `cases_file` is `--cases`. A bench that meets its budget or a quota
    returns what it has, and `report.stop` says why.
    """
    settings = settings or load_settings()
    target = None if out is None else Path(out)
    check_unused(target)
    commands = list(dict.fromkeys([run] if isinstance(run, str) else run))
    flags = {
        "impl": impl,
        "parallel": parallel,
        "synthesis": synthesis,
        "prefetch": prefetch,
        "model": model,
        "thinking": thinking,
    }
    given = {name: values for name, values in flags.items() if values not in (None, [], ())}
    workload = _workload(workload, commands, [*given, *(["case"] if cases else [])], corpus)
    if workload == _DOSSIER and not (given or vary or swap or prompts):
        given = dict(REFERENCE_FOUR)
    variables = [
        *([Variable("run", "run", commands)] if commands else []),
        *(each for name, values in given.items() for each in setting_variables(name, values)),
        *open_variables(vary, for_program=bool(commands)),
        *swap_variables(swap),
        *([Variable("prompts", "prompts", listed("--prompts", prompts))] if prompts else []),
    ]
    gathered = gather_cases(
        None if cases_file is None else Path(cases_file),
        [Path(case) for case in cases],
        None if corpus is None else Path(corpus),
        default_name=_BUNDLED_CASES.get(workload, workload),
    )

    from agentlab.bench.design import Request
    from agentlab.bench.running import start

    request = Request(
        workload,
        variables,
        gathered,
        passes=passes,
        max_passes=max_passes,
        jobs=jobs,
        seed=seed,
        question=_question(choose, tolerance),
        score=None if score is None else _score_command(score),
    )
    return await start(request, settings, target, observer, conclude=_conclude)


async def resume_bench(
    folder: Path | str, *, budget: float | None = None, observer: Observer | None = None
) -> Report:
    """Run what a bench lacks; a finished one is only read. `budget` replaces its whole cap."""
    from agentlab.bench.running import finish

    return await finish(Path(folder), budget, observer, conclude=_conclude)


def compare(
    *paths: Path | str,
    gate: bool = False,
    better: Mapping[str, Better] | None = None,
    choose: str | None = None,
    tolerance: Given | None = None,
    out: Path | str | None = None,
) -> Report:
    """The statistics of benches, runs, logs or CSV files. Files are written only to `out`.

    With `gate`, the paths are OLD and NEW, and `better` says which way is up for unusual metrics.
    """
    if not paths or (better and not gate):
        raise UserError(
            "--lower and --higher only concern the gate." if paths else "Nothing to compare.",
            hint="Run `agentlab compare PATH...`, or `agentlab compare OLD NEW --gate`.",
        )
    target = None if out is None else Path(out)
    check_unused(target)
    report = build_report(
        [Path(path) for path in paths],
        _question(choose, tolerance),
        (better or {}) if gate else None,
    )
    if target is None:
        return report
    target.mkdir(parents=True, exist_ok=True)
    return _written(report, target)


@contextmanager
def review(folder: Path | str) -> Iterator[Review]:
    """A blind reading of a bench's outputs. No other process can write the bench meanwhile."""
    folder = owner(Path(folder))
    manifest = Manifest.read(folder)  # Locking would leave a file in a folder that is no bench.
    with exclusive(folder):
        yield Review(folder, Registry().workload(manifest.workload, load_settings()))


def _workload(
    named: str | None, commands: Sequence[str], own_flags: Sequence[str], corpus: object
) -> str:
    workload = (named or (_PROGRAM if commands else _DOSSIER)).strip().lower()
    if workload == _PROGRAM and not commands:
        raise UserError("No program is named.", hint='Pass --run "python my_agent.py {input}".')
    if commands and workload != _PROGRAM:
        raise UserError(
            f"--run and --workload {workload} name two different agents.", hint="Pass one of them."
        )
    if commands and (own_flags or corpus):
        raise UserError(
            f"--{next(iter(own_flags), 'corpus')} means nothing to a --run program.",
            hint="Give it variables with --vary, models with --swap, and cases with --cases.",
        )
    return workload


def _question(choose: str | None, tolerance: Given | None) -> Question:
    sizes = {metric: str(size) for metric, size in (tolerance or {}).items()}
    return Question(choose=choose, tolerances=sizes)


def _score_command(text: str) -> ScoreCommand:
    return ScoreCommand(words=split_command("--score", text), folder=Path.cwd())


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
