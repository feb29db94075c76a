import numpy as np
import pytest
from scipy import stats

from agentlab.analyst.findings import noise


@pytest.mark.parametrize("seed", range(5))
def test_a_step_scores_as_students_test_does(seed):
    series = np.random.default_rng(seed).normal(size=18) + 2 * (np.arange(18) >= 12)
    chance = stats.ttest_ind(series[:12], series[12:]).pvalue
    assert noise.step_z(series, 12) == pytest.approx(stats.norm.isf(chance / 2), rel=0.01)


def test_counts_score_as_the_likelihood_ratio_does():
    deviance = stats.power_divergence([30, 170], [50, 150], lambda_="log-likelihood").statistic
    assert noise.count_z(30, 200, 0.25) == pytest.approx(deviance**0.5)


def test_one_order_proves_no_more_for_being_large():
    scores = [noise.amount_z(amount, amount, amount**2, 0.1) for amount in (10, 1e9)]
    assert scores[0] == pytest.approx(scores[1])
    assert scores[0] < noise.threshold(1)


def test_separate_sales_are_told_from_a_grid_of_totals():
    steps = np.ones(24)
    assert noise.is_grid(np.full((4, 24), 3.0), steps)
    assert not noise.is_grid(np.random.default_rng(0).poisson(30, (4, 24)).astype(float), steps)
