"""Which recorded tokens a projection stands on."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from agentlab.cost.measures import uncounted
from agentlab.cost.samples import Profile, Sample
from agentlab.errors import UserError
from agentlab.resources import bundled
from agentlab.runs.events import Status
from agentlab.runs.finding import is_one_run, owner, runs_under

REFERENCE = "reference-tokens.json"
_WHOLEST_FIRST: tuple[Status, ...] = ("complete", "partial", "stopped")
_CALLED = {"complete": "complete", "partial": "partial", "stopped": "unfinished"}


@dataclass(frozen=True)
class Group:
    """The runs of one configuration, all of one status."""

    name: str
    samples: Sequence[Sample]

    @property
    def lower_bound(self) -> bool:
        return self.samples[0].status != "complete"

    @property
    def unit(self) -> str:
        return "dossier" if self.samples[0].command == "dossier" else "run"


@dataclass(frozen=True)
class Basis:
    source: str
    groups: Sequence[Group]
    notes: Sequence[str] = field(default_factory=list)
    from_runs: bool = True

    def choose(self, name: str | None, preferred: Mapping[str, str]) -> Group:
        """The group of that name; by default, the one nearest to the `preferred` variables."""
        if name is None:
            return max(self.groups, key=lambda group: _nearness(group, preferred))
        for group in self.groups:
            if group.name.lower() == name.strip().lower():
                return group
        names = ", ".join(group.name for group in self.groups if group.name)
        raise UserError(
            f"No configuration is named {name!r} in {self.source}.",
            hint=f"Pass --config one of: {names}."
            if names
            else "There is only one: drop --config.",
        )

    def describe(self, group: Group) -> str:
        if not self.from_runs:
            return self.source
        first, corpora = group.samples[0], {sample.corpus for sample in group.samples}
        words = [
            _count(len(group.samples), first.status, "simulated" if first.simulated else "real"),
            *([f"of {group.name}"] if group.name else []),
            *([f"on {len(corpora)} corpora"] if len(corpora) > 1 else []),
            f"in {first.path if len(group.samples) == 1 else self.source}",
        ]
        floor = (
            f": a lower bound, not the cost of a whole {group.unit}" if group.lower_bound else ""
        )
        return " ".join(words) + floor


def latest_basis(root: Path, commands: Collection[str]) -> Basis:
    """The latest real run of these commands and the runs like it; failing that, the reference."""
    samples, errors = _read(root)
    wanted = [sample for sample in samples if sample.command in commands]
    real = [sample for sample in wanted if not sample.simulated]
    notes = _unreadable(errors)
    usable = _wholest([sample for sample in real if sample.status != "stopped"])
    if not usable:
        reference = _profile(bundled("samples") / REFERENCE, "the reference token profile")
        if wanted:
            notes.append(
                f"{root} has no finished real run; --from counts a simulated or unfinished one."
            )
        return replace(reference, notes=[*notes, *reference.notes])
    latest = max(usable, key=lambda sample: sample.timestamp)
    alike = [sample for sample in real if _same_experiment(sample, latest)]
    if others := len(real) - len(alike):
        notes.append(
            f"Not counted: {_count(others, None, 'real')} of another bench, configuration or "
            f"corpus; `--from {root}` shows them."
        )
    return _grouped(latest.bench or root, alike, notes)


def named_basis(path: Path, commands: Collection[str]) -> Basis:
    """A run, a bench, a folder of them, or a token profile. Runs of `commands` come first."""
    hint = "Pass --from a folder that `record`, `dossier` or `bench` wrote."
    if not path.exists():
        raise UserError(f"{path} does not exist.", hint=hint)
    path = owner(path)
    if path.is_file() and path.suffix.lower() == ".json":
        return _profile(path, f"the token profile {path}")
    samples, errors = _read(path)
    if not samples:
        raise errors[0] if errors else UserError(f"{path} holds no run.", hint=hint)
    notes = _unreadable(errors)
    samples = [sample for sample in samples if sample.command in commands] or samples
    real = [sample for sample in samples if not sample.simulated]
    if real and len(real) < len(samples):
        notes.append(f"Not counted: {_count(len(samples) - len(real), None, 'simulated')}.")
    return _grouped(path, real or samples, notes)


def _read(root: Path) -> tuple[list[Sample], list[UserError]]:
    samples, errors = [], []
    for run, bench in runs_under(root) if root.is_dir() or is_one_run(root) else ():
        if isinstance(run, UserError):
            errors.append(run)
        elif uncounted(run):
            cause = (
                f"The cost of {run.folder} is unknown: the tokens of some calls were not counted."
            )
            errors.append(UserError(cause, hint=f"`agentlab show {run.folder}` says more."))
        elif run.is_program and not run.calls:
            cause = f"The cost of {run.folder} is unknown: no call went through the recorder."
            errors.append(UserError(cause, hint=f"`agentlab show {run.folder}` says more."))
        else:
            samples.append(Sample.of(run, bench))
    return samples, errors


def _profile(path: Path, name: str) -> Basis:
    profile = Profile.read(path)
    source = f"{name} ({profile.description})" if profile.description else name
    notes = [profile.note] if profile.note else []
    return Basis(source, [Group("", [profile.sample(path)])], notes, from_runs=False)


def _same_experiment(sample: Sample, latest: Sample) -> bool:
    if latest.bench or sample.bench:
        return sample.bench == latest.bench
    return (sample.variables, sample.corpus) == (latest.variables, latest.corpus)


def _grouped(source: Path, samples: Sequence[Sample], notes: Sequence[str]) -> Basis:
    alike: dict[frozenset[tuple[str, str]], list[Sample]] = {}
    for sample in samples:
        alike.setdefault(frozenset(sample.variables.items()), []).append(sample)
    kept = [_wholest(group) for group in alike.values()]
    left_out = Counter(sample.status for sample in samples)
    left_out -= Counter(sample.status for group in kept for sample in group)
    if left_out:
        counts = " and ".join(_count(n, status) for status, n in left_out.items())
        notes = [*notes, f"Not counted: {counts}, which would understate a whole run."]
    names = _names([group[0] for group in kept])
    return Basis(str(source), list(map(Group, names, kept)), notes)


def _wholest(samples: Sequence[Sample]) -> list[Sample]:
    best = min((sample.status for sample in samples), key=_WHOLEST_FIRST.index, default=None)
    return [sample for sample in samples if sample.status == best]


def _names(firsts: Sequence[Sample]) -> list[str]:
    """As their bench names them; failing that, by what differs between them."""
    benches = [s.path.relative_to(s.bench).parts[0] for s in firsts if s.bench]
    if len(set(benches)) == len(firsts):
        return benches
    shared = set.intersection(*(set(sample.variables.items()) for sample in firsts))
    return [
        ",".join(
            f"{name}={value}" for name, value in s.variables.items() if (name, value) not in shared
        )
        for s in firsts
    ]


def _nearness(group: Group, preferred: Mapping[str, str]) -> tuple[bool, int]:
    return not group.lower_bound, len(group.samples[0].variables.items() & preferred.items())


def _unreadable(errors: Sequence[UserError]) -> list[str]:
    return (
        [f"Not counted: {_count(len(errors), None, 'unreadable')}. {errors[0]}"] if errors else []
    )


def _count(number: int, status: Status | None, kind: str = "") -> str:
    words = [str(number), _CALLED[status] if status else "", kind, "runs" if number > 1 else "run"]
    return " ".join(filter(None, words))
