"""`compare OLD NEW --gate`: fail on a regression that is shown, and on nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agentlab.bench.cautions import some
from agentlab.bench.comparison import Comparison
from agentlab.bench.metrics import COST, PHASES, QUALITY, TIME, VOLUMES, Better, better
from agentlab.bench.pairs import SOURCE, Pair
from agentlab.bench.samples import Sample, Source
from agentlab.errors import UserError


@dataclass(frozen=True)
class Gate:
    watched: Mapping[str, Better]
    regressions: list[Comparison]
    cautions: list[str]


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
    metrics: Sequence[str],
    comparisons: Sequence[Comparison],
    directions: Mapping[str, Better],
    *,
    simulated: bool,
) -> Gate:
    """`directions` says which way is better for a metric, whatever its name suggests."""
    tested = list(dict.fromkeys(c.metric for c in comparisons))
    if unknown := [name for name in directions if name not in tested]:
        raise UserError(
            f"No metric named {unknown[0]!r} is on both sides.",
            hint=f"The metrics are {some(tested)}." if tested else "Check the two paths.",
        )
    # A phase or a token count may grow while its total shrinks: that is no regression.
    spared = {*(PHASES if TIME in tested else ()), *(VOLUMES if COST in tested else ())}
    ways = {name: better(name) for name in tested if name not in spared} | dict(directions)
    if simulated:
        ways.pop(QUALITY, None)
    watched = {name: way for name, way in ways.items() if way}
    if not watched:
        raise UserError(
            "The two sides share no metric of which it is known which way is better.",
            hint="Name one with --lower METRIC or --higher METRIC.",
        )
    tests = [c for c in comparisons if c.metric in watched]
    worse = {"lower": "b_higher", "higher": "a_higher"}
    regressions = [c for c in tests if c.verdict == worse[watched[c.metric]]]

    cautions = []
    if unsure := [name for name in ways if name not in watched]:
        cautions.append(f"Not gated, for want of --lower or --higher: {some(unsure)}.")
    if one_sided := [name for name in metrics if name not in tested]:
        cautions.append(f"Not gated, since one side has no value: {some(one_sided)}.")
    paired = {sample for c in comparisons for sample in (c.pair.a, c.pair.b)}
    if alone := [sample.name for sample in samples if sample not in paired]:
        cautions.append(f"Not gated, since the other side has no run of it: {some(alone)}.")
    if blind := [c for c in tests if c.hopeless]:
        cautions.append(
            f"With under {max(c.fewest_passes for c in blind)} passes on each side, the gate may "
            f"miss even the clearest regression in {some(c.metric for c in blind)}."
        )
    return Gate(watched, regressions, cautions)
