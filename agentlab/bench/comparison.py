"""Every pair on every metric: the statistics of `bench` and `compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from agentlab.bench import inference
from agentlab.bench.metrics import HEADLINE, INCOMPLETE, KNOWN, QUALITY, better
from agentlab.bench.pairs import Pair
from agentlab.bench.samples import Sample
from agentlab.errors import UserError

MOST_TESTS = 50_000

Verdict = Literal["a_higher", "b_higher", "not_shown"]


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    metric: str
    difference: float
    """`a` minus `b`, within case."""
    ci: tuple[float, float] | None
    p_adjusted: float
    verdict: Verdict
    passes: int
    """Per case, on the side that has fewer."""
    passes_needed: int | None
    fewest_passes: int
    hopeless: bool
    """The runs are so few that no gap at all could have been shown."""

    @property
    def shown(self) -> bool:
        return self.verdict != "not_shown"

    @property
    def higher_and_lower(self) -> tuple[Sample, Sample]:
        a, b = self.pair.a, self.pair.b
        return (a, b) if self.difference > 0 else (b, a)


def metrics_of(samples: Sequence[Sample]) -> list[str]:
    """Those that have a value somewhere. Failures are a metric once there is one."""
    names = dict.fromkeys(name for s in samples for t in s.trials[:1] for name in t.values)
    ordered = [*(name for name in KNOWN if name in names), *(n for n in names if n not in KNOWN)]
    return [
        name
        for name in ordered
        if any(any(s.values(name)) if name == INCOMPLETE else s.by_case(name) for s in samples)
    ]


def compare_pairs(
    pairs: Sequence[Pair], metrics: Sequence[str], *, simulated: bool
) -> list[Comparison]:
    if len(pairs) * len(metrics) > MOST_TESTS:
        raise UserError(
            f"{len(pairs):,} pairs on {len(metrics):,} metrics make over {MOST_TESTS:,} tests.",
            hint="Compare fewer configurations or metrics at a time.",
        )
    return [
        comparison
        for metric in metrics
        for comparison in _family(pairs, metric, judged=not (simulated and metric == QUALITY))
    ]


def _family(pairs: Sequence[Pair], metric: str, *, judged: bool) -> Iterator[Comparison]:
    """The tests of one metric, corrected together."""
    gaps = [
        (pair, gap)
        for pair in pairs
        if (gap := inference.gap(pair.a.by_case(metric), pair.b.by_case(metric)))
    ]
    adjusted = inference.holm([gap.p if judged else 1.0 for _, gap in gaps])
    for (pair, gap), p in zip(gaps, adjusted, strict=True):
        shown, passes = p <= inference.ALPHA, min(map(min, gap.layout))
        needed = inference.passes_needed(gap, len(gaps)) if judged else None
        yield Comparison(
            pair,
            metric,
            gap.difference,
            gap.interval,
            p_adjusted=p,
            verdict=("a_higher" if gap.difference > 0 else "b_higher") if shown else "not_shown",
            passes=passes,
            passes_needed=needed if shown or needed is None else max(needed, passes + 1),
            fewest_passes=inference.fewest_passes(len(gap.layout), len(gaps)),
            hopeless=not shown and not inference.can_show(gap.layout, len(gaps)),
        )


def criteria(samples: Sequence[Sample], *, simulated: bool) -> list[str]:
    """Of time, cost, quality and failures, those on which every measured configuration ranks."""
    measured = [s for s in samples if any(map(s.by_case, HEADLINE))]
    return [
        metric
        for metric in metrics_of(measured)
        if metric in (*HEADLINE, INCOMPLETE) and all(s.by_case(metric) for s in measured)
        if not (simulated and metric == QUALITY)
    ]


def unbeaten(samples: Sequence[Sample], metrics: Sequence[str]) -> list[Sample]:
    """Those whose means no other matches on all these metrics while bettering one.

    The cases that all of them ran weigh alike, so that none wins by having had the easy ones.
    """
    ranked = [sample for sample in samples if metrics and all(map(sample.by_case, metrics))]
    burdens: dict[Sample, list[float]] = {sample: [] for sample in ranked}
    for metric in metrics if ranked else ():
        cases = set.intersection(*(set(sample.by_case(metric)) for sample in ranked))
        if not cases:
            return []
        for sample, burden in burdens.items():
            mean = fmean(fmean(sample.by_case(metric)[case]) for case in cases)
            burden.append(float(f"{mean:.9g}") * (1 if better(metric) == "lower" else -1))
    return [
        sample
        for sample, own in burdens.items()
        if not any(
            other != own and all(theirs <= mine for theirs, mine in zip(other, own, strict=True))
            for other in burdens.values()
        )
    ]
