"""`compare OLD NEW --gate`: fail on a regression that is shown to exceed its tolerance.

A gate that could not have failed, for want of runs or of scores, does not pass either.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from agentlab.bench.cautions import some
from agentlab.bench.comparison import Comparison
from agentlab.bench.metrics import (
    COST,
    INCOMPLETE,
    PHASES,
    QUALITY,
    TIME,
    VOLUMES,
    Better,
    better,
    is_timing,
)
from agentlab.bench.pairs import SOURCE, Pair
from agentlab.bench.samples import Sample, Source
from agentlab.bench.tolerances import Tolerance
from agentlab.errors import UserError

MOST_LOST = 0.1
"""Of a metric's values. Those that went missing may be the worst."""


@dataclass(frozen=True)
class Gate:
    watched: Mapping[str, Better]
    tolerances: Mapping[str, Tolerance]
    regressions: list[Comparison]
    obstacles: list[str]
    """Why the gate cannot vouch for NEW, whether or not it found a regression."""
    cautions: list[str]

    @property
    def passed(self) -> bool:
        return not (self.regressions or self.obstacles)


def gated_pairs(
    sources: Sequence[Source], samples: Sequence[Sample], pairs: Sequence[Pair]
) -> list[Pair]:
    """Each configuration of OLD, as `a`, against the same one in NEW."""
    if len(sources) != 2:
        raise UserError(
            f"--gate compares two benches or files, not {len(sources)}.",
            hint="Run `agentlab compare OLD NEW --gate`.",
        )
    if len(samples) == 2:
        return [Pair(samples[0], samples[1], SOURCE)]
    if twins := [pair for pair in pairs if pair.variable == SOURCE]:
        return twins
    raise UserError(
        f"{sources[0].path} and {sources[1].path} have no configuration in common.",
        hint="Run the same configurations on both sides, under the same names.",
    )


def gate(
    samples: Sequence[Sample],
    pairs: Sequence[Pair],
    comparisons: Sequence[Comparison],
    directions: Mapping[str, Better],
    tolerances: Mapping[str, Tolerance],
    *,
    asked: Collection[str],
    simulated: bool,
) -> Gate:
    """`directions` says which way is better for a metric, whatever its name suggests.

    `tolerances` has every metric that has a value. Those `asked` for are watched in any case.
    """
    in_old = [name for name in tolerances if any(pair.a.by_case(name) for pair in pairs)]
    if unknown := [name for name in directions if name not in in_old]:
        raise UserError(
            f"No metric named {unknown[0]!r} is on both sides.",
            hint=f"The metrics are {some(in_old)}." if in_old else "Check the two paths.",
        )
    spared = _spared(in_old, simulated) - {*asked, *directions}
    ways = {name: directions.get(name) or better(name) for name in in_old if name not in spared}
    if simulated:
        ways.pop(QUALITY, None)
    watched = {name: way for name, way in ways.items() if way}
    if not watched:
        raise UserError(
            "The two sides share no metric of which it is known which way is better.",
            hint="Name one with --lower METRIC or --higher METRIC.",
        )
    tests = [c for c in comparisons if c.metric in watched]
    cautions = []
    if unsure := [name for name in ways if name not in watched]:
        cautions.append(f"Not gated, for want of --lower or --higher: {some(unsure)}.")
    if simulated and TIME in spared:
        cautions.append("Not gated: time, which on the simulator is mostly this machine's own.")
    if only_new := [name for name in tolerances if name not in in_old]:
        cautions.append(f"Not gated, since the old side has no value: {some(only_new)}.")
    paired = {sample for pair in pairs for sample in (pair.a, pair.b)}
    if alone := [sample.name for sample in samples if sample not in paired]:
        cautions.append(f"Not gated, since the other side has no run of it: {some(alone)}.")
    return Gate(
        watched,
        {name: tolerances[name] for name in watched},
        regressions=[c for c in tests if _is_regression(c, watched[c.metric])],
        obstacles=[*_lost_values(pairs, watched), *_too_few_runs(tests)],
        cautions=cautions,
    )


def _spared(metrics: Sequence[str], simulated: bool) -> set[str]:
    """A phase or a token count may grow while its total shrinks: that is no regression."""
    spared: set[str] = set()
    if TIME in metrics:
        spared.update(PHASES)
    if COST in metrics:
        spared.update(VOLUMES)
    if simulated:
        spared.update(filter(is_timing, metrics))
    return spared


def _is_regression(comparison: Comparison, way: Better) -> bool:
    """The differences are OLD minus NEW."""
    if not (comparison.shown and comparison.ci):
        return False
    low, high = comparison.ci
    least_worsening = -high if way == "lower" else low
    return least_worsening > (comparison.tolerance or 0)


def _too_few_runs(tests: Sequence[Comparison]) -> Iterator[str]:
    if blind := [c for c in tests if c.hopeless]:
        yield (
            f"the runs are too few to show even the clearest regression in "
            f"{some(c.metric for c in blind)}; it takes {max(c.fewest_passes for c in blind)} "
            "passes on each side"
        )


def _lost_values(pairs: Sequence[Pair], metrics: Collection[str]) -> Iterator[str]:
    for pair in pairs:
        for metric in metrics:
            old, new = pair.a.by_case(metric), pair.b.by_case(metric)
            if metric == INCOMPLETE or not old:
                continue
            blank = _blank_runs(pair.b, metric)
            lost_cases = len(old.keys() - new.keys())
            blank_before = _blank_runs(pair.a, metric) / len(pair.a.trials)
            if blank and blank / len(pair.b.trials) - blank_before > MOST_LOST:
                where = f"{blank} of the {len(pair.b.trials)} runs"
            elif lost_cases / len(old) > MOST_LOST:
                where = f"{lost_cases} of the {len(old)} cases" if len(old) > 1 else "every run"
            else:
                continue
            yield f"{metric} went missing in {where} of {pair.b.name}"


def _blank_runs(sample: Sample, metric: str) -> int:
    return sum(t.status == "stopped" or t.values.get(metric) is None for t in sample.trials)
