"""Every pair on every metric: the statistics of `bench` and `compare`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from agentlab.bench import inference
from agentlab.bench.metrics import HEADLINE, INCOMPLETE, KNOWN, QUALITY, better
from agentlab.bench.pairs import Pair
from agentlab.bench.samples import Sample
from agentlab.bench.tolerances import Tolerance
from agentlab.errors import UserError

MOST_TESTS = 50_000

Verdict = Literal["a_higher", "b_higher", "equivalent", "not_shown"]


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    metric: str
    difference: float
    """`a` minus `b`, within case."""
    ci: tuple[float, float] | None
    p_adjusted: float
    verdict: Verdict
    tolerance: float | None
    """In the metric's unit."""
    cases: int
    across_cases: bool
    """Whether the case is the unit, so that the verdict is about other cases like these too."""
    passes: int
    """Per case, on the side that has fewer."""
    passes_needed: int | None
    cases_needed: int | None
    fewest_passes: int
    hopeless: bool
    """The runs are so few that no gap at all could have been shown."""

    @property
    def shown(self) -> bool:
        return self.verdict in ("a_higher", "b_higher")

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
    pairs: Sequence[Pair],
    metrics: Sequence[str],
    *,
    simulated: bool,
    tolerances: Mapping[str, Tolerance],
    looks: int = 1,
) -> list[Comparison]:
    """`looks` is the number of times that the bench could have stopped on what it saw."""
    if len(pairs) * len(metrics) > MOST_TESTS:
        raise UserError(
            f"{len(pairs):,} pairs on {len(metrics):,} metrics make over {MOST_TESTS:,} tests.",
            hint="Compare fewer configurations or metrics at a time.",
        )
    comparisons: list[Comparison] = []
    for metric in metrics:
        judged = not (simulated and metric == QUALITY)
        comparisons += _family(pairs, metric, tolerances.get(metric), looks, judged=judged)
    return comparisons


def equal_everywhere(samples: Sequence[Sample], metric: str) -> bool:
    """Whether every run of a case has one value, whatever its configuration."""
    if len(samples) < 2 or not all(sample.by_case(metric) for sample in samples):
        return False
    first = samples[0].by_case(metric)
    for sample in samples:
        by_case = sample.by_case(metric)
        if by_case.keys() != first.keys():
            return False
        for case, values in by_case.items():
            if not all(math.isclose(value, first[case][0]) for value in values):
                return False
    return True


def _family(
    pairs: Sequence[Pair], metric: str, tolerance: Tolerance | None, looks: int, *, judged: bool
) -> Iterator[Comparison]:
    """The tests of one metric, corrected together."""
    tested = [p for p in pairs if p.a.by_case(metric).keys() & p.b.by_case(metric).keys()]
    gaps = [
        (pair, gap)
        for pair in tested
        if (
            gap := inference.gap(
                pair.a.by_case(metric), pair.b.by_case(metric), tests=len(tested), looks=looks
            )
        )
    ]
    tests = len(gaps) * looks
    adjusted = inference.holm([gap.p if judged else 1.0 for _, gap in gaps])
    for (pair, gap), p in zip(gaps, adjusted, strict=True):
        limit = tolerance.around(pair.a.mean(metric)) if tolerance else None
        hopeless = p > inference.ALPHA and not inference.can_show(gap.layout, tests)
        verdict = _verdict(gap, p, limit) if judged and not hopeless else "not_shown"
        passes = min(map(min, gap.layout))
        passes_needed = inference.passes_needed(gap, tests) if judged else None
        cases_needed = inference.cases_needed(gap, tests) if judged else None
        if verdict == "not_shown":
            passes_needed = passes_needed and max(passes_needed, passes + 1)
            cases_needed = cases_needed and max(cases_needed, len(gap.layout) + 1)
        yield Comparison(
            pair,
            metric,
            gap.difference,
            gap.interval,
            p_adjusted=p,
            verdict=verdict,
            tolerance=limit,
            cases=len(gap.layout),
            across_cases=gap.across_cases,
            passes=passes,
            passes_needed=passes_needed,
            cases_needed=cases_needed,
            fewest_passes=inference.fewest_passes(len(gap.layout), tests),
            hopeless=hopeless,
        )


def _verdict(gap: inference.Gap, p: float, limit: float | None) -> Verdict:
    """A gap may be real and yet too small to matter: the user's tolerance has the last word."""
    if limit is not None and gap.interval and max(map(abs, gap.interval)) <= limit:
        return "equivalent"
    if p > inference.ALPHA:
        return "not_shown"
    return "a_higher" if gap.difference > 0 else "b_higher"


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
