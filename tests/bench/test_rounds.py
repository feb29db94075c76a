"""`--passes auto`, on drawn results. tests/benchmarks/choosing.py measures it closely."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from agentlab.bench.rounds import looks, next_round
from agentlab.bench.samples import Sample
from tests.bench.simulation import (
    CHOOSE,
    COMPARE,
    auto_bench,
    choose_among,
    compare_until_settled,
    play,
    right_choice,
)

PLATEAU = [60, 68, 75, 82.5, 90, 89, 88, 90]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_the_choice_is_right_with_far_fewer_trials_than_a_grid(rng):
    choices = [choose_among(PLATEAU, rng) for _ in range(40)]
    wrong = sum(int(choice.kept.name) != right_choice(PLATEAU) for choice in choices)
    assert wrong <= stats.binom.ppf(0.99, 40, 0.05)
    assert np.mean([choice.trials for choice in choices]) < 75


def test_trials_go_only_where_they_can_change_the_choice(rng):
    means = [40, 87, 90]
    samples = play(auto_bench(3, CHOOSE, passes=50), lambda n, *_: rng.normal(means[n], 6), rng)
    hopeless, *contenders = (len(sample.trials) for sample in samples)
    assert hopeless == 2 < min(contenders)


def test_looking_early_seldom_settles_on_a_loss_just_past_the_tolerance(rng):
    choices = [choose_among([84.99, 90], rng, passes=15) for _ in range(100)]
    wrong = sum(choice.settled and choice.kept.name == "0" for choice in choices)
    assert wrong <= stats.binom.ppf(0.99, 100, 0.05)


def test_looking_early_does_not_inflate_false_verdicts(rng):
    ends = [compare_until_settled(lambda *_: rng.normal(80, 6), rng, passes=20) for _ in range(300)]
    assert sum(found[0].shown for found, _ in ends) <= stats.binom.ppf(0.99, 300, 0.05)


@pytest.mark.parametrize(("gap", "verdict"), [(30, "b_higher"), (0, "equivalent")])
def test_a_clear_gap_or_a_clear_tie_stops_at_the_first_look(rng, gap, verdict):
    (found,), runs = compare_until_settled(lambda n, *_: rng.normal(60 + gap * n, 1), rng)
    assert (found.verdict, runs) == (verdict, 5)


def test_a_clear_gap_needs_only_a_sample_of_many_cases(rng):
    (found,), runs = compare_until_settled(
        lambda n, case, _: rng.normal(case / 10 + 30 * n, 5), rng, cases=400, passes=1
    )
    assert (found.verdict, found.across_cases, runs) == ("b_higher", True, 10)


@pytest.mark.parametrize(
    ("passes", "verdict", "runs"), [(20, "not_shown", 10), (80, "equivalent", 80)]
)
def test_straight_passes_go_on_only_if_they_can_be_shown_the_same(rng, passes, verdict, runs):
    (found,), count = compare_until_settled(lambda *_: 100, rng, passes=passes)
    assert (found.verdict, count) == (verdict, runs)


@pytest.mark.parametrize("cases", [1, 3, 7, 25])
@pytest.mark.parametrize("passes", [1, 4, 30])
def test_the_looks_rise_to_the_last_run(cases, passes):
    stops = looks(auto_bench(3, COMPARE, passes=passes, cases=cases))
    assert stops == sorted(set(stops))
    assert stops[-1] == cases * passes


def test_the_order_of_a_round_is_drawn_at_random():
    def first_to_run(seed):
        manifest = auto_bench(3, CHOOSE, passes=9, seed=seed)
        samples = [Sample(each.name, []) for each in manifest.configurations]
        return next_round(manifest, samples)[0].configuration.name

    assert min(Counter(map(first_to_run, range(90)))[name] for name in "012") > 15
