import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agentlab.bench.inference import ALPHA, fewest_passes, gap, holm, passes_needed

values = st.lists(st.integers(-40, 40).map(lambda n: n / 10), min_size=2, max_size=6)
SHAPES = {
    "normal": lambda rng, n: rng.normal(50, 5, n),
    "skewed": lambda rng, n: rng.lognormal(0, 1.5, n),
    "tied": lambda rng, n: rng.choice([70.0, 85.0, 100.0], n),
}


def between(a, b):
    return gap({"": list(a)}, {"": list(b)})


@pytest.mark.parametrize("seed", range(5))
def test_the_p_value_is_that_of_scipys_exact_test(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 6, 6) + seed / 2, rng.integers(0, 6, 6)
    exact = stats.permutation_test((a, b), lambda x, y, axis: x.mean(axis) - y.mean(axis))
    assert between(a, b).p == pytest.approx(exact.pvalue)


@given(values, values)
def test_swapping_the_sides_mirrors_the_result(a, b):
    forth, back = between(a, b), between(b, a)
    assert forth.p == pytest.approx(back.p)
    assert forth.difference == pytest.approx(-back.difference)
    assert forth.interval == pytest.approx((-back.interval[1], -back.interval[0]), abs=1e-9)


@given(values, values, st.sampled_from([0, 2, 5]))
def test_the_interval_holds_the_difference_and_agrees_with_a_verdict(a, b, shift):
    found = between([value + shift for value in a], b)
    low, high = found.interval
    assert low <= found.difference <= high
    assert found.p > ALPHA or not low <= 0 <= high


@given(values, values, st.sampled_from([1e-7, 1e9]))
def test_the_unit_does_not_matter(a, b, unit):
    assert between(np.array(a) * unit, np.array(b) * unit).p == pytest.approx(between(a, b).p)


@pytest.mark.parametrize("passes", [2, 5, 12, 200])
def test_equal_constants_show_nothing_despite_rounding(passes):
    found = between([0.1 + 0.2] * passes, [0.3] * passes)
    assert (found.difference, found.interval, found.p) == (0, (0, 0), 1)


@pytest.mark.parametrize(("passes", "p"), [(1, 1), (2, 2 / 6), (3, 2 / 20), (5, 2 / 252)])
def test_different_constants_are_only_as_sure_as_their_number_allows(passes, p):
    assert between([1] * passes, [2] * passes).p == pytest.approx(p)


def test_cases_are_never_mixed():
    """`a` is 1 higher in each case, but ran the low case more often."""
    a = {"low": [11, 11.1, 10.9, 11, 11.2, 10.8], "high": [101, 101.1, 100.9]}
    b = {"low": [10, 10.1, 9.9], "high": [100, 100.1, 99.9, 100, 100.2, 99.8], "alone": [7]}
    found = gap(a, b)
    assert found.difference == pytest.approx(1)
    assert found.p < 0.001


def test_one_pass_on_many_cases_is_a_paired_test():
    a = {str(case): [case * 10 + 1 + case / 10] for case in range(7)}
    assert gap(a, {str(case): [case * 10] for case in range(7)}).p == pytest.approx(2 / 2**7)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("passes", [(5, 5), (4, 9), (10, 10), (60, 60)])
def test_false_verdicts_are_rare(shape, passes):
    rng, draw = np.random.default_rng(7), SHAPES[shape]
    wrong = sum(between(*(draw(rng, n) for n in passes)).p <= ALPHA for _ in range(600))
    assert wrong <= stats.binom.ppf(0.99, 600, ALPHA)


def test_a_noisy_small_sample_is_not_taken_for_a_gap():
    rng = np.random.default_rng(7)
    wrong = sum(between(rng.normal(0, 3, 5), rng.normal(0, 1, 20)).p <= ALPHA for _ in range(600))
    assert wrong <= stats.binom.ppf(0.99, 600, ALPHA)


def test_ten_passes_find_a_gap_of_one_and_a_half_deviations():
    rng = np.random.default_rng(7)
    found = [between(rng.normal(1.5, 1, 10), rng.normal(0, 1, 10)).p <= ALPHA for _ in range(400)]
    assert np.mean(found) >= 0.8


def test_passes_needed_match_the_textbook():
    """Cohen's tables: 17 runs a side for a gap of one deviation, 64 for half of one."""
    unit = stats.zscore([1, 2, 3, 4, 5], ddof=1)
    assert [passes_needed(between(unit + d, unit), 1) for d in (1, 0.5, 0)] == [17, 64, None]
    assert passes_needed(between(unit + 50, unit), 1) == 4
    assert [fewest_passes(1, 4), fewest_passes(1, 7), fewest_passes(6, 1)] == [5, 6, 1]


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("cases", [6, 12, 40])
@pytest.mark.parametrize("shape", ["normal", "skewed", "tied"])
def test_cases_that_favour_either_side_give_few_false_verdicts(shape, cases):
    """Each side has its own level on each case, and repeats it ten times."""
    rng = np.random.default_rng(7)

    def side():
        return {str(case): [level] * 10 for case, level in enumerate(SHAPES[shape](rng, cases))}

    wrong = sum(gap(side(), side()).p <= ALPHA for _ in range(200))
    assert wrong <= stats.binom.ppf(0.99, 200, ALPHA)


@pytest.mark.parametrize("passes", [3, 10, 40])
def test_straight_passes_leave_room_for_failures(passes):
    """By the rule of three, a failure rate up to about 3/n could have gone unseen."""
    low, high = between([100] * passes, [100] * passes).interval
    assert -low == high == pytest.approx(min(100, 300 / passes), rel=0.1)
