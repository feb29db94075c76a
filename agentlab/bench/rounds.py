"""Which trials to run next. It follows from the finished trials alone, so a resume needs no state.

With a number of passes there is one round. With `--passes auto`, each round is followed by a look
at the results, and the bench ends when no further trial can change the answer.
"""

import math
import random
from collections.abc import Mapping, Sequence
from itertools import islice

from agentlab.bench.choice import Claim
from agentlab.bench.comparison import Comparison, compare_pairs, metrics_of
from agentlab.bench.decision import decide, deciding_metrics, tolerances_for
from agentlab.bench.inference import FEWEST_CASES, can_show, least_pass_reach, pass_mark
from agentlab.bench.manifest import Manifest, Slot
from agentlab.bench.pairs import neighbours
from agentlab.bench.samples import Sample

FIRST_PASSES = 2
"""Of a choice: the fewest that tell the spread of the runs."""
FIRST_CASES = 10
"""Where the case is the unit, no question is looked at on fewer, if there are so many."""
FEWEST_IDENTICAL = 10


def next_round(manifest: Manifest, samples: Sequence[Sample]) -> list[Slot]:
    """`samples` are in the order of the manifest's configurations."""
    done = [{(t.case, t.number) for t in s.trials if t.status != "stopped"} for s in samples]
    counts = {sample: len(places) for sample, places in zip(samples, done, strict=True)}
    if not manifest.auto:
        wanted = dict.fromkeys(samples, manifest.most_runs)
    elif manifest.question.choose:
        wanted = _runs_to_choose(manifest, counts)
    else:
        wanted = dict.fromkeys(samples, _runs_to_compare(manifest, counts))

    sequence = manifest.sequence()
    queues = []
    for configuration, sample, finished in zip(manifest.configurations, samples, done, strict=True):
        left = ((case, n) for case, n in sequence if (case.name, n) not in finished)
        more = max(wanted.get(sample, 0) - counts[sample], 0)
        queues.append([manifest.slot(configuration, *place) for place in islice(left, more)])
    return _interleaved(queues, seed=f"{manifest.seed}/{sum(counts.values())}")


def looks(manifest: Manifest) -> list[int]:
    """After how many runs of each configuration a plain comparison may stop.

    Each look makes every verdict harder to reach, so they are few: the runs double between them.
    """
    most, cases = manifest.most_runs, len(manifest.cases)
    if not manifest.auto:
        return [most]
    pairs = max(pair_count(manifest), 1)
    for first in range(min(cases, FIRST_CASES), most):
        if first > cases and first % cases:
            continue
        stops = [first]
        while 3 * stops[-1] <= most:
            stops.append(2 * stops[-1])
        passes = math.ceil(first / cases)
        if can_show(((passes, passes),) * min(first, cases), pairs * (len(stops) + 1)):
            return [*stops, most]
    return [most]


def pair_count(manifest: Manifest) -> int:
    planned = [Sample(each.name, [], each.variables) for each in manifest.configurations]
    return len(list(neighbours(planned)))


def _interleaved(queues: Sequence[Sequence[Slot]], seed: str) -> list[Slot]:
    """One of each configuration in turn, shuffled, so that a drifting service takes no side.

    The queues end together: one that is behind, as after a resume, catches up first.
    """
    shuffler = random.Random(seed)
    slots = []
    for left in range(max(map(len, queues)), 0, -1):
        turn = [queue[-left] for queue in queues if len(queue) >= left]
        slots += shuffler.sample(turn, len(turn))
    return slots


def _runs_to_compare(manifest: Manifest, counts: Mapping[Sample, int]) -> int:
    """All go on together until every pair is settled, so that all meet the same drift."""
    stops = looks(manifest)
    fewest, most = min(counts.values()), max(counts.values())
    target = next((stop for stop in stops if stop >= most), stops[-1])
    if fewest < target:
        return target
    samples = list(counts)
    simulated = manifest.simulated or any(sample.simulated for sample in samples)
    metrics = metrics_of(samples)
    comparisons = compare_pairs(
        list(neighbours(samples)),
        deciding_metrics(manifest.question, metrics, simulated=simulated),
        simulated=simulated,
        tolerances=tolerances_for(manifest.question, samples, metrics, with_defaults=True),
        looks=len(stops),
    )
    if all(c.verdict != "not_shown" or _cannot_be_settled(c, stops) for c in comparisons):
        return target
    return next((stop for stop in stops if stop > target), target)


def _cannot_be_settled(comparison: Comparison, stops: Sequence[int]) -> bool:
    """Both pass and fail exactly alike, and the last look would still be too early to say so."""
    a, b = (side.by_case(comparison.metric) for side in (comparison.pair.a, comparison.pair.b))
    mark = pass_mark(a, b)
    if not mark or sum(map(len, a.values())) < FEWEST_IDENTICAL:
        return False
    identical = all(len({*a[case], *b.get(case, ())}) == 1 for case in a)
    reach = least_pass_reach(mark, [stops[-1], stops[-1]], len(stops))
    return identical and reach > (comparison.tolerance or 0)


def _runs_to_choose(manifest: Manifest, counts: Mapping[Sample, int]) -> dict[Sample, int]:
    """The two sides of the claim most in doubt run again; of more claims, to fill `--jobs`."""
    most, cases = manifest.most_runs, len(manifest.cases)
    if cases < FEWEST_CASES:
        first, step = FIRST_PASSES * cases, cases
    else:
        first, step = min(cases, FIRST_CASES), 2
    if min(counts.values()) < min(first, most):
        return dict.fromkeys(counts, min(first, most))
    choice = decide(manifest.question, list(counts), looked_early=True)
    wanted: dict[Sample, int] = {}
    for claim in sorted(choice.open_claims if choice else [], key=lambda claim: -claim.doubt):
        wanted |= {
            side: min(counts[side] + step, most) for side in _worth_running(claim, counts, most)
        }
        if step * len(wanted) >= manifest.jobs:
            break
    return wanted


def _worth_running(claim: Claim, counts: Mapping[Sample, int], most: int) -> list[Sample]:
    if claim.kind == "unmeasured":
        return []
    return [side for side in (claim.subject, claim.other) if counts[side] < most]
