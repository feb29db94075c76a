"""Which configurations are set against which."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path
from typing import TypeVar

from agentlab.bench.samples import Sample, Source
from agentlab.errors import UserError

MOST_CONFIGURATIONS = 100
"""In one source: their pairs grow as its square."""
SOURCE = "bench"
"""What varies between two sources that ran the same configuration."""

KeyT = TypeVar("KeyT")


@dataclass(frozen=True)
class Pair:
    a: Sample
    b: Sample
    variable: str | None
    """The one thing in which they differ, if it is known."""


def pair_up(sources: Sequence[Source]) -> tuple[list[Sample], list[Pair]]:
    """Every configuration, under a name of its own, and the pairs to test.

    A configuration that an earlier source also has is set against that one only. The others are
    paired when they differ in one variable, or in any case when their variables are not known.
    """
    firsts: list[Sample] = []
    by_source: list[list[Sample]] = []
    twins: list[Pair] = []
    known: dict[object, Sample] = {}
    for source, samples in zip(sources, _distinct(sources), strict=True):
        keys = [(tuple(each.variables.items()) or None, each.name) for each in source.samples]
        for sample, (settings, name) in zip(samples, keys, strict=True):
            if twin := known.get(settings) or known.get(name):
                twins.append(Pair(twin, sample, SOURCE))
            else:
                firsts.append(sample)
        for sample, both in zip(samples, keys, strict=True):
            known = dict.fromkeys(filter(None, both), sample) | known
        by_source.append(samples)
    if len(firsts) > MOST_CONFIGURATIONS:
        raise UserError(
            f"There are {len(firsts):,} configurations; {MOST_CONFIGURATIONS} can be compared.",
            hint="A configuration's passes must share one name in the `config` column.",
        )
    repeated = {pair.a for pair in twins}
    pairs = twins + [pair for pair in neighbours(firsts) if not {pair.a, pair.b} <= repeated]
    if not any(pair.b not in by_source[0] and pair.a in by_source[0] for pair in pairs):
        later = [sample for samples in by_source[1:] for sample in samples]
        pairs += [Pair(a, b, None) for a, b in product(by_source[0], later)]
    return [sample for samples in by_source for sample in samples], pairs


def differing(a: Mapping[KeyT, object], b: Mapping[KeyT, object]) -> list[KeyT]:
    return [name for name in a if name in b and a[name] != b[name]]


def neighbours(samples: Sequence[Sample]) -> Iterable[Pair]:
    variables = _variables(samples)
    for a, b in combinations(samples, 2):
        if not a.variables.keys() & b.variables.keys():
            yield Pair(a, b, None)
        elif len(found := {variables[name] for name in differing(a.variables, b.variables)}) == 1:
            yield Pair(a, b, found.pop())


def _variables(samples: Sequence[Sample]) -> dict[str, str]:
    """The variable behind each setting, named after the first setting that it moves.

    `--model all=a,b` moves several settings as one, and a model may bring its own thinking level.
    So a model or thinking setting that follows wholly from an earlier one is the same variable.
    """
    known = [sample.variables for sample in samples if sample.variables]
    variables: dict[str, str] = {}
    for name in sorted({name for settings in known for name in settings}):
        by_role = (other for other in variables if " " in other and " " in name)
        leader = next((other for other in by_role if _follows(name, other, known)), None)
        variables[name] = variables[leader] if leader else name
    return variables


def _follows(name: str, leader: str, known: Sequence[Mapping[str, str]]) -> bool:
    levels = {settings.get(leader) for settings in known}
    together = {(settings.get(leader), settings.get(name)) for settings in known}
    return len(together) == len(levels) and len({value for _, value in together}) > 1


def _distinct(sources: Sequence[Source]) -> list[list[Sample]]:
    """The samples of each source, prefixed with its name if theirs are not enough."""
    if len(sources) == 1:
        return [sources[0].samples]
    names = [sample.name for source in sources for sample in source.samples]
    clash = len(set(names)) < len(names)
    one_case_each = all(len({trial.case for trial in each.trials}) <= 1 for each in sources)
    return [
        [
            replace(
                sample,
                name=f"{label}/{sample.name}" if clash else sample.name,
                # Two benches of one case each are compared whatever that case was called.
                trials=[replace(t, case="") for t in sample.trials]
                if one_case_each
                else sample.trials,
            )
            for sample in source.samples
        ]
        for source, label in zip(sources, labels(sources), strict=True)
    ]


def labels(sources: Sequence[Source]) -> list[str]:
    """The shortest kind of name that tells the sources apart."""
    paths = [source.path.resolve() for source in sources]
    kinds = (
        [path.stem if path.is_file() else path.name for path in paths],
        [path.name for path in paths],
        [Path(*path.parts[-2:]).as_posix() for path in paths],
    )
    return next((k for k in kinds if len(set(k)) == len(k)), [str(path) for path in paths])
