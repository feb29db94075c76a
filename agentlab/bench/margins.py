"""How far apart two configurations are, with the spread learnt from all of them.

A choice is made on few runs of many configurations. The spread of two or three runs is too unsure
to use alone, so each is drawn towards that of the whole bench (Smyth, 2004, "Linear models and
empirical Bayes methods").
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import stdtr, stdtrit

from agentlab.bench.inference import FEWEST_CASES, ByCase, least_error, pass_mark

POOLED_WEIGHT = 6
"""The bench's spread counts for this many runs in that of each configuration."""
FEWEST_IDENTICAL = 5
"""A rubric has few levels, so fewer runs that all score alike do not show that they always will."""
_NO_ERROR = 1e-9


@dataclass(frozen=True)
class Margin:
    """One mean minus another. `error` is infinite while the runs cannot tell their spread."""

    difference: float
    error: float
    freedom: float
    across_cases: bool = False

    def doubt_above(self, limit: float) -> float:
        """The one-sided p-value of the claim that the true difference is above `limit`."""
        if math.isinf(self.error):
            return 0.5
        if not self.error:
            return float(self.difference <= limit)
        return float(stdtr(self.freedom, (limit - self.difference) / self.error))

    def doubt_within(self, limit: float) -> float:
        return 1 - self.doubt_above(limit)

    def interval(self, doubt: float) -> tuple[float, float] | None:
        """Each end is passed with this chance."""
        if math.isinf(self.error):
            return None
        reach = float(stdtrit(self.freedom, 1 - doubt)) * self.error
        return self.difference - reach, self.difference + reach


class _Summary:
    def __init__(self, by_case: ByCase) -> None:
        self.means = {case: fmean(values) for case, values in by_case.items()}
        self.counts = {case: len(values) for case, values in by_case.items()}
        self.freedom = sum(self.counts.values()) - len(self.counts)
        self.squares = sum(
            (value - self.means[case]) ** 2 for case, values in by_case.items() for value in values
        )


class Margins:
    """The margins between configurations on one metric.

    Without `pooled`, each keeps its own spread: that of a cost or a time grows with its size.
    """

    def __init__(self, values: Mapping[str, ByCase], *, pooled: bool) -> None:
        self._summaries = {name: _Summary(by_case) for name, by_case in values.items()}
        self._pooled = pooled
        self._known: dict[tuple[str, str], Margin] = {}
        self._freedom = sum(summary.freedom for summary in self._summaries.values())
        squares = sum(summary.squares for summary in self._summaries.values())
        self._variance = squares / self._freedom if self._freedom else 0.0
        self._pass_mark = pass_mark(*values.values()) if pooled else None

    def between(self, first: str, second: str) -> Margin:
        """`first` minus `second`, on the cases that both ran, each case counting alike."""
        if (first, second) not in self._known:
            margin = self._margin(self._summaries[first], self._summaries[second])
            self._known[first, second] = margin
        return self._known[first, second]

    def _margin(self, a: _Summary, b: _Summary) -> Margin:
        cases = [case for case in a.means if case in b.means]
        if not cases:
            return Margin(0, math.inf, 0)
        gaps = [a.means[case] - b.means[case] for case in cases]
        difference = fmean(gaps)
        if len(cases) >= FEWEST_CASES:
            freedom = len(cases) - 1
            variance = sum((gap - difference) ** 2 for gap in gaps) / freedom / len(cases)
        else:
            freedom = self._freedom_of(a, b)
            if not freedom:
                return Margin(difference, math.inf, 0)
            variance = self._variance_of_mean(a, cases) + self._variance_of_mean(b, cases)
        error = math.sqrt(variance)
        runs = [sum(side.counts[case] for case in cases) for side in (a, b)]
        if self._pass_mark:
            error = max(error, least_error(self._pass_mark, runs))
        elif self._pooled and error < _NO_ERROR and min(runs) < FEWEST_IDENTICAL:
            error = math.inf
        return Margin(difference, error, freedom, across_cases=len(cases) >= FEWEST_CASES)

    def _freedom_of(self, a: _Summary, b: _Summary) -> int:
        if self._pooled:
            return min(self._freedom, a.freedom + b.freedom + 2 * POOLED_WEIGHT)
        return min(a.freedom, b.freedom)

    def _variance_of_mean(self, summary: _Summary, cases: Sequence[str]) -> float:
        weight = POOLED_WEIGHT if self._pooled else 0
        of_one_run = (summary.squares + weight * self._variance) / (summary.freedom + weight)
        return of_one_run * sum(1 / summary.counts[case] for case in cases) / len(cases) ** 2
