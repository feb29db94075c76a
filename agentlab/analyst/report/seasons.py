"""Months that stand out every year, once growth is set aside."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import StatisticsError, correlation, linear_regression

from agentlab.analyst.report.periods import months_between
from agentlab.analyst.sales import Totals

_MOST_YEARS = 4
_STANDS_OUT = 0.1
# Twelve unrelated pairs correlate this much about one time in twenty.
_LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class Seasons:
    """The latest occurrence of each such month. Both are empty where the years are not alike."""

    high: tuple[str, ...] = ()
    low: tuple[str, ...] = ()


def seasons_of(whole_months: Mapping[str, Totals]) -> Seasons | None:
    """None under two years, when a high month may be growth as well as season."""
    if len(whole_months) < 24:
        return None
    span = months_between(min(whole_months), max(whole_months))
    months = span[-12 * min(len(span) // 12, _MOST_YEARS) :]
    amounts = [float(whole_months[m].amount) if m in whole_months else 0 for m in months]
    slope, start = linear_regression(range(len(amounts)), amounts)
    trend = [start + slope * index for index in range(len(amounts))]
    if min(trend) <= 0:
        return Seasons()
    excess = [amount / expected - 1 for amount, expected in zip(amounts, trend, strict=True)]
    years = [excess[index : index + 12] for index in range(0, len(excess), 12)]
    try:
        if min(correlation(*pair) for pair in pairwise(years)) < _LEAST_LIKENESS:
            return Seasons()
    except StatisticsError:  # A year exactly on the trend.
        return Seasons()
    by_month = dict(zip(months[-12:], zip(*years, strict=True), strict=True))
    return Seasons(
        high=tuple(month for month, each in by_month.items() if min(each) > _STANDS_OUT),
        low=tuple(month for month, each in by_month.items() if max(each) < -_STANDS_OUT),
    )
