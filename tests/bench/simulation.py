"""`--passes auto` on drawn results: the real rounds and statistics, with no trial really run."""

from datetime import UTC, datetime

from agentlab.bench.comparison import compare_pairs
from agentlab.bench.decision import decide, tolerances_for
from agentlab.bench.manifest import Configuration, Manifest, Question
from agentlab.bench.pairs import neighbours
from agentlab.bench.rounds import looks, next_round
from agentlab.bench.samples import Sample, Trial
from agentlab.bench.workload import Case, Profile

SPREAD = 6
TOLERANCE = 5
CHOOSE = Question(choose="cost_usd", tolerances={"quality": str(TOLERANCE)})
COMPARE = Question(tolerances={"quality": str(TOLERANCE)})


def auto_bench(configurations, question, *, passes, cases=1, seed=0, jobs=1):
    """Configuration `n` is named after its number."""
    return Manifest(
        started_at=datetime(2027, 1, 1, tzinfo=UTC),
        workload="drawn",
        simulated=False,
        passes=passes,
        auto=True,
        question=question,
        jobs=jobs,
        seed=seed,
        budget=None,
        configurations=[
            Configuration(name=str(n), profile=Profile(config={}), variables={"n": str(n)})
            for n in range(configurations)
        ],
        cases=[Case(name=str(n)) for n in range(cases)],
        fingerprints={},
        settings={},
        prompts={},
    )


def play(manifest, quality, rng):
    """`quality(configuration, case, trials_so_far)` draws a score. Costs rise with the number."""
    trials = {each.name: [] for each in manifest.configurations}
    clock = 0
    while True:
        samples = [
            Sample(c.name, list(trials[c.name]), c.variables) for c in manifest.configurations
        ]
        if not (slots := next_round(manifest, samples)):
            return samples
        for slot in slots:
            number = int(slot.configuration.name)
            values = {
                "quality": float(quality(number, int(slot.case.name), clock)),
                "cost_usd": 0.01 * 1.5**number * rng.normal(1, 0.05),
            }
            trials[str(number)].append(Trial(slot.number, slot.case.name, "complete", values))
            clock += 1


def choose_among(means, rng, *, passes=50, drift=0):
    """`drift` is in points per trial, and bears on all alike."""
    manifest = auto_bench(len(means), CHOOSE, passes=passes, seed=int(rng.integers(10**6)))
    samples = play(manifest, lambda n, _, clock: rng.normal(means[n] + drift * clock, SPREAD), rng)
    return decide(CHOOSE, samples, looked_early=True)


def right_choice(means):
    return next(n for n, mean in enumerate(means) if mean >= max(means) - TOLERANCE)


def compare_until_settled(quality, rng, *, configurations=2, passes=80, cases=1):
    """The comparisons on quality when the bench stops, and the runs of each configuration."""
    seed = int(rng.integers(10**6))
    manifest = auto_bench(configurations, COMPARE, passes=passes, cases=cases, seed=seed)
    samples = play(manifest, quality, rng)
    comparisons = compare_pairs(
        list(neighbours(samples)),
        ["quality"],
        simulated=False,
        tolerances=tolerances_for(COMPARE, samples, ["quality"], with_defaults=True),
        looks=len(looks(manifest)),
    )
    return comparisons, len(samples[0].trials)
