"""Read what `compare` is given: benches, folders of runs, CSV files and other tools' logs."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from agentlab.bench.logs import SUFFIXES, logs_in, read_logs
from agentlab.bench.manifest import Manifest
from agentlab.bench.rounds import next_round
from agentlab.bench.samples import Sample, Source, trial_of, variables_of
from agentlab.bench.table import read_table
from agentlab.bench.trial_folders import recorded
from agentlab.cost.measures import Measures, measure
from agentlab.cost.prices import Prices, today
from agentlab.errors import UserError
from agentlab.runs.events import PROGRAM_COMMAND
from agentlab.runs.finding import BENCH, owner, runs_under
from agentlab.runs.run import JOURNAL

COMPARISON = "comparatif.json"
PAGE = "comparatif.html"
SIMULATOR_SPEED = "the simulator's speed"
_COMPARED_COMMANDS = ("dossier", PROGRAM_COMMAND)


def read_sources(paths: Sequence[Path]) -> tuple[list[Source], date]:
    """Every cost is at the prices of one day: the last on which one of the benches began."""
    _check(paths)
    paths = [owner(path) if path.suffix in (".json", ".html", ".md") else path for path in paths]
    manifests = {path: Manifest.read(path) for path in paths if (path / BENCH).is_file()}
    day = max((manifest.started_at.date() for manifest in manifests.values()), default=today())
    prices = Prices.from_environment()
    sources, single_runs, single_logs = [], [], []
    for path in paths:
        if path in manifests:
            sources.append(_bench(path, manifests[path], prices, day))
        elif (path / JOURNAL).is_file() or _is_journal(path):
            single_runs.append(path)
        elif path.is_dir():
            logs = logs_in(path)
            sources.append(read_logs(path, logs) if logs else _runs([path], prices, day))
        elif path.suffix not in SUFFIXES:
            sources.append(read_table(path))
        elif len(paths) > 2:  # As in logs/*.eval, where one model has a log for each task.
            single_logs.append(path)
        else:
            sources.append(read_logs(path, [path]))
    if single_logs:
        sources.append(read_logs(single_logs[0], single_logs))
    if single_runs:  # Each is one pass of its configuration, and not a bench of its own.
        sources.append(_runs(single_runs, prices, day))
    return sources, day


def _check(paths: Sequence[Path]) -> None:
    seen: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder.", hint="Name a bench or a CSV file.")
        if path.resolve() in seen:
            raise UserError(f"{path} is named twice.", hint="Name each bench or file once.")
        seen.add(path.resolve())


def _is_journal(path: Path) -> bool:
    if path.suffix != ".jsonl" or not path.is_file():
        return False
    with path.open("rb") as file:
        return path.name == JOURNAL or file.read(7) == b'{"nom":'


def _bench(folder: Path, manifest: Manifest, prices: Prices, day: date) -> Source:
    samples = []
    for configuration in manifest.configurations:
        trials = [
            trial_of(measure(run, prices, day), number, case.name)
            for case in manifest.cases
            for number, path in _passes(folder / manifest.level(configuration, case), manifest)
            if (run := recorded(path))
        ]
        samples.append(
            Sample(configuration.name, trials, configuration.variables, configuration.paste)
        )
    conditions = {"--jobs": str(manifest.jobs)}
    simulated = manifest.simulated or any(sample.simulated for sample in samples)
    if simulated:
        conditions[SIMULATOR_SPEED] = f"{manifest.settings['sim_speed']:g}"
    return Source(
        folder,
        simulated,
        samples,
        conditions,
        notes=tuple(filter(None, [manifest.unread_prompts()])),
        left=len(next_round(manifest, samples)),
        manifest=manifest,
    )


def _passes(level: Path, manifest: Manifest) -> list[tuple[int, Path]]:
    if manifest.batch:
        return [(1, level)]
    found = level.iterdir() if level.is_dir() else ()
    return sorted((int(path.name), path) for path in found if path.name.isdecimal())


def _runs(folders: Sequence[Path], prices: Prices, day: date) -> Source:
    """Runs made outside a bench, grouped by configuration; a request stands for a case."""
    groups: dict[tuple[tuple[str, str], ...], list[Measures]] = {}
    label = folders[0]
    for run, _ in (found for folder in folders for found in runs_under(folder)):
        if isinstance(run, UserError):
            raise run
        if run.started.command in _COMPARED_COMMANDS:
            config = run.started.config
            variables = (variables_of(config) if config else {}) | run.started.variables
            groups.setdefault(tuple(variables.items()), []).append(measure(run, prices, day))
    if not groups:
        raise UserError(
            f"{label} holds no bench and no dossier, recording or log.",
            hint="Name a folder that `bench`, `dossier`, `record` or Inspect wrote, or a CSV file.",
        )
    kinds = {each.simulated for group in groups.values() for each in group if each.answered_by}
    if len(kinds) > 1:
        raise UserError(
            "Some of these runs are simulated and some are real: they cannot be compared.",
            hint="Name the folders of one kind only.",
        )
    samples = []
    for settings, group in groups.items():
        telling = [
            value if name in ("impl", "command") else f"{name}={value}"
            for name, value in settings
            if name in ("impl", "command") or not all((name, value) in other for other in groups)
        ]
        trials = [
            trial_of(each, number, each.fingerprints.get("request", ""))
            for number, each in enumerate(group, start=1)
        ]
        samples.append(Sample(" ".join(telling), trials, dict(settings)))
    return Source(label, any(sample.simulated for sample in samples), samples)
