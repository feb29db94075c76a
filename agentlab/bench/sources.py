"""Read what `compare` is given: benches, folders of dossiers, and CSV files."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from agentlab.bench.manifest import Manifest, recorded
from agentlab.bench.metrics import COST, INCOMPLETE, QUALITY, TIME, VOLUMES
from agentlab.bench.samples import Sample, Source, Trial, variables_of
from agentlab.bench.table import read_table
from agentlab.cost.measures import Measures, measure
from agentlab.cost.prices import Prices, today
from agentlab.errors import UserError
from agentlab.runs.finding import BENCH, owner, runs_under
from agentlab.runs.run import JOURNAL

COMPARISON = "comparatif.json"
PAGE = "comparatif.html"


def read_sources(paths: Sequence[Path]) -> tuple[list[Source], date]:
    """Every cost is at the prices of one day: the last on which one of the benches began."""
    _check(paths)
    paths = [owner(path) if path.suffix in (".json", ".html", ".md") else path for path in paths]
    manifests = {path: Manifest.read(path) for path in paths if (path / BENCH).is_file()}
    day = max((manifest.started_at.date() for manifest in manifests.values()), default=today())
    prices = Prices.from_environment()
    sources, single_runs = [], []
    for path in paths:
        if path in manifests:
            sources.append(_bench(path, manifests[path], prices, day))
        elif path.suffix == ".jsonl" or (path / JOURNAL).is_file():
            single_runs.append(path)
        else:
            sources.append(_dossiers([path], prices, day) if path.is_dir() else read_table(path))
    if single_runs:  # Each is one pass of its configuration, and not a bench of its own.
        sources.append(_dossiers(single_runs, prices, day))
    return sources, day


def _check(paths: Sequence[Path]) -> None:
    seen: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder.", hint="Name a bench or a CSV file.")
        if path.resolve() in seen:
            raise UserError(f"{path} is named twice.", hint="Name each bench or file once.")
        seen.add(path.resolve())


def _bench(folder: Path, manifest: Manifest, prices: Prices, day: date) -> Source:
    samples = []
    for configuration in manifest.configurations:
        trials = [
            _trial(measure(run, prices, day), number, case.name)
            for case in manifest.cases
            for number, path in _passes(folder / manifest.level(configuration, case))
            if (run := recorded(path))
        ]
        samples.append(Sample(configuration.name, trials, variables_of(configuration.config)))
    simulated = manifest.simulated or any(
        trial.measures and trial.measures.simulated for sample in samples for trial in sample.trials
    )
    conditions = {"--jobs": str(manifest.jobs)}
    if manifest.simulated:
        conditions["the simulator's speed"] = f"{manifest.settings['sim_speed']:g}"
    return Source(folder, simulated, samples, conditions, manifest.trials)


def _passes(level: Path) -> list[tuple[int, Path]]:
    found = level.iterdir() if level.is_dir() else ()
    return sorted((int(path.name), path) for path in found if path.name.isdecimal())


def _dossiers(folders: Sequence[Path], prices: Prices, day: date) -> Source:
    """Dossiers made outside a bench, grouped by configuration; a request stands for a case."""
    groups: dict[str, list[Measures]] = {}
    label = folders[0]
    for run, _ in (found for folder in folders for found in runs_under(folder)):
        if isinstance(run, UserError):
            raise run
        if run.started.command == "dossier":
            key = run.started.config.model_dump_json()
            groups.setdefault(key, []).append(measure(run, prices, day))
    if not groups:
        raise UserError(
            f"{label} holds no bench and no dossier.",
            hint="Name a folder that `bench` or `dossier` wrote, or a CSV file.",
        )
    kinds = {each.simulated for group in groups.values() for each in group if each.answered_by}
    if len(kinds) > 1:
        raise UserError(
            "Some of these dossiers are simulated and some are real: they cannot be compared.",
            hint="Name the folders of one kind only.",
        )
    settings = [variables_of(group[0].config) for group in groups.values()]
    samples = []
    for group, variables in zip(groups.values(), settings, strict=True):
        telling = [
            value if name == "impl" else f"{name}={value}"
            for name, value in variables.items()
            if name == "impl" or any(other.get(name) != value for other in settings)
        ]
        trials = [
            _trial(each, number, each.fingerprints.get("request", ""))
            for number, each in enumerate(group, start=1)
        ]
        samples.append(Sample(" ".join(telling), trials, variables))
    simulated = any(each.simulated for group in groups.values() for each in group)
    return Source(label, simulated, samples)


def _trial(measures: Measures, number: int, case: str) -> Trial:
    values = {
        TIME: measures.duration_s,
        **{f"{phase}_s": seconds for phase, seconds in measures.phases.items()},
        **{name: getattr(measures, name) for name in (*VOLUMES, COST, QUALITY)},
        INCOMPLETE: float(measures.status != "complete"),
    }
    # The quotes are most of its size, and stay in the trial's own mesures.json.
    light = measures.model_copy(update={"citations": []})
    return Trial(number, case, measures.status, values, light)
