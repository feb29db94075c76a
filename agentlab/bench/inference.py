"""Is a gap between two samples more than chance? A permutation test within case, and its interval.

Swap some values of `a` with as many of `b`, each within its case. If `a` is `b` shifted by some
gap, the mean of what left `a` minus the mean of what came in is as likely above that gap as below.
So the spread of these swap gaps is the interval, and their share beyond zero is the p-value
(Tritchler, 1984, "On inverting permutation tests").

That speaks of the cases that were run. With enough of them the question is about cases like these,
and the case is the unit: each gives one difference, however often it was run (Miller, 2024,
"Adding error bars to evals").
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, count, product
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

ALPHA = 0.05
POWER = 0.8
DRAWS = 9_999
FEWEST_CASES = 6
"""Five cases that all agree do so by chance more than 1 time in 20."""
MOST_PERMUTED = 100
"""With more values than this in a pair, Student's t gives the same answer at once."""

Floats = NDArray[np.float64]
Layout = tuple[tuple[int, int], ...]
"""For each case, how many values `a` and `b` have."""
ByCase = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Gap:
    difference: float
    interval: tuple[float, float] | None
    p: float
    deviation: float | None
    """Of one run around the mean of its configuration and case; across cases, of a case's gap."""
    layout: Layout
    across_cases: bool = False


def gap(a: ByCase, b: ByCase, *, tests: int = 1, looks: int = 1) -> Gap | None:
    """`a` minus `b` over the cases that both have; None if there is none.

    It is one of so many `tests`. If the runs could have stopped at several `looks`, the p-value
    and the interval allow for all of them (Bonferroni).
    """
    cases = [case for case in a if case in b]
    if not cases:
        return None
    alpha = ALPHA / looks
    if can_show(((1, 1),) * len(cases), tests * looks):
        found = _across_cases(a, b, cases, alpha)
    else:
        found = _within_cases(a, b, cases, alpha)
    interval = found.interval
    if interval and (mark := pass_mark(a, b)):
        runs = [sum(side) for side in zip(*found.layout, strict=True)]
        reach = least_pass_reach(mark, runs, looks)
        interval = (
            max(min(interval[0], found.difference - reach), -mark),
            min(max(interval[1], found.difference + reach), mark),
        )
    return replace(found, interval=interval, p=min(1.0, looks * found.p))


def pass_mark(*sides: ByCase) -> float | None:
    """What a pass is worth, if every value is a pass or a fail: 1 or 100."""
    values = {value for side in sides for case in side.values() for value in case}
    return next((mark for mark in (1, 100) if values <= {0, mark}), None)


def least_error(mark: float, runs: Sequence[int]) -> float:
    """The standard error of a gap in pass rates, had one run on each side gone the other way.

    Ten passes in ten have no spread, and yet fit a failure rate of one in four (Agresti and Caffo,
    2000, "Simple and effective confidence intervals for proportions").
    """
    return mark * math.hypot(*(1 / count for count in runs))


def least_pass_reach(mark: float, runs: Sequence[int], looks: int) -> float:
    """Half the narrowest interval that so many passes and fails can give."""
    return float(ndtri(1 - ALPHA / looks / 2)) * least_error(mark, runs)


def _across_cases(a: ByCase, b: ByCase, cases: Sequence[str], alpha: float) -> Gap:
    """Student's paired t on the means of the cases. For a verdict, flipping signs must agree."""
    layout = tuple((len(a[case]), len(b[case])) for case in cases)
    means = np.array([(fmean(a[case]), fmean(b[case])) for case in cases])
    noise = _noise(means)
    gaps = means[:, 0] - means[:, 1]
    gaps = np.where(np.abs(gaps) > noise, gaps, 0.0)
    difference = float(gaps.mean()) if abs(gaps.mean()) > noise else 0.0
    deviation = float(gaps.std(ddof=1))
    error = deviation / math.sqrt(len(cases))
    p, interval = _student(difference, error, len(cases) - 1, noise, alpha)
    differing = gaps[gaps != 0]
    if p <= alpha and len(differing) <= MOST_PERMUTED:
        pairs = np.column_stack([differing, np.zeros_like(differing)]).ravel()
        paired = ((1, 1),) * len(differing)
        flipped_p, _ = _permuted(pairs, paired, difference, noise, alpha, tail_p=p)
        p = max(p, flipped_p, 2 / _arrangements(paired))
    return Gap(difference, interval, p, deviation, layout, across_cases=True)


def _within_cases(a: ByCase, b: ByCase, cases: Sequence[str], alpha: float) -> Gap:
    layout = tuple((len(a[case]), len(b[case])) for case in cases)
    values = np.array([value for case in cases for value in (*a[case], *b[case])], dtype=float)
    noise = _noise(values)
    design = _design(layout)
    values = design.centred(values)
    difference = float(design.contrast @ values / design.weight)
    difference = 0.0 if abs(difference) <= noise else difference
    if design.fewest < 2:
        return Gap(difference, None, 1.0, None, layout)

    deviation, error = design.spread(values - difference * design.contrast)
    p, interval = _student(difference, error, design.fewest - 1, noise, alpha)
    if len(values) <= MOST_PERMUTED:
        permuted_p, ends = _permuted(values, layout, difference, noise, alpha, tail_p=p)
        if 2 * design.fewest == len(values):
            p, interval = permuted_p, ends or interval
        else:  # A wider spread on the smaller side would pass for a gap, so t must agree.
            both = (*interval, *(ends or ()))
            p, interval = max(p, permuted_p), (min(both), max(both))
    p = max(p, 2 / _arrangements(layout))
    return Gap(difference, interval, p, deviation if deviation > noise else 0.0, layout)


def _noise(values: Floats) -> float:
    """Sums of equal values may differ in their last bits, which must not break a tie."""
    return 1e-12 * float(np.abs(values).max())


def _student(
    difference: float, error: float, freedom: int, noise: float, alpha: float
) -> tuple[float, tuple[float, float]]:
    reach = float(stdtrit(freedom, 1 - alpha / 2)) * error if error > noise else 0.0
    t = abs(difference) / max(error, noise) if difference else 0.0
    return 2 * float(stdtr(freedom, -t)), (difference - reach, difference + reach)


def mean_interval(values: Sequence[float]) -> tuple[float, float] | None:
    if len(values) < 2:
        return None
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    mean, margin = float(np.mean(values)), float(stdtrit(len(values) - 1, 1 - ALPHA / 2)) * error
    return mean - margin, mean + margin


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false verdict among them stays under ALPHA."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[at] = min(1.0, max(highest, (len(p_values) - rank) * p_values[at]))
    return adjusted


def can_show(layout: Layout, tests: int) -> bool:
    """Whether samples that do not overlap at all would get a verdict, as one of so many tests."""
    return _design(layout).fewest > 1 and 2 * tests / _arrangements(layout) <= ALPHA


@lru_cache
def fewest_passes(cases: int, tests: int) -> int:
    return next(n for n in count(1) if can_show(((n, n),) * cases, tests))


def passes_needed(found: Gap, tests: int) -> int | None:
    """Passes that would show a gap of this size 8 times in 10, as one of so many tests."""
    if not found.difference or found.deviation is None or found.across_cases:
        return None
    z, cases = float(ndtri(1 - ALPHA / tests / 2)), len(found.layout)
    runs = 2 * _squared_ratio(z, found.deviation, found.difference) + z**2 / 4
    return max(math.ceil(runs / cases), fewest_passes(cases, tests))


def cases_needed(found: Gap, tests: int) -> int | None:
    """The same in cases, where the case is the unit."""
    if not found.difference or found.deviation is None or not found.across_cases:
        return None
    z = float(ndtri(1 - ALPHA / tests / 2))
    return math.ceil(_squared_ratio(z, found.deviation, found.difference) + z**2 / 2)


def _squared_ratio(z: float, deviation: float, difference: float) -> float:
    """The main term in Guenther, 1981, "Sample size formulas for normal theory t tests"."""
    return ((z + float(ndtri(POWER))) * deviation / difference) ** 2


class _Design:
    """The least-squares fit of one mean per case and one gap common to all cases."""

    def __init__(self, layout: Layout) -> None:
        self.sizes = np.array([a + b for a, b in layout])
        self.case = np.repeat(np.arange(len(layout)), self.sizes)
        self.in_a = np.repeat(np.tile([1.0, 0.0], len(layout)), np.ravel(layout))
        self.contrast = self.centred(self.in_a)
        self.weight = float(self.contrast @ self.contrast)
        self.fewest: int = min(map(sum, zip(*layout, strict=True)))

    def centred(self, values: Floats) -> Floats:
        means: Floats = np.bincount(self.case, values) / self.sizes
        return values - means[self.case]

    def spread(self, residuals: Floats) -> tuple[float, float]:
        """The deviation of a run, and the larger of the gap's pooled and Welch standard errors."""
        variance = float(residuals @ residuals) / (len(residuals) - len(self.sizes) - 1)
        leverage = 1 / self.sizes[self.case] + self.contrast**2 / self.weight
        welch = float(np.sum((self.contrast * residuals) ** 2 / (1 - leverage))) / self.weight**2
        return math.sqrt(variance), math.sqrt(max(variance / self.weight, welch))


_design = lru_cache(maxsize=256)(_Design)


def _permuted(
    values: Floats, layout: Layout, difference: float, noise: float, alpha: float, *, tail_p: float
) -> tuple[float, tuple[float, float] | None]:
    in_a, (others, swapped, unchanged) = _design(layout).in_a, _rearrangements(layout)
    total = len(others) + unchanged
    gaps = np.sort((in_a @ values - others @ values) / swapped)
    as_extreme = int(np.count_nonzero(math.copysign(1, difference) * gaps <= noise))
    # Where arrangements are drawn, the luck of the draw counts against a verdict.
    doubt = 2 * math.sqrt(as_extreme) if _arrangements(layout) > DRAWS else 0
    p = 2 * (unchanged + as_extreme + doubt) / total if difference else 1.0
    if not as_extreme:  # Further out than the draws can tell.
        p = min(p, tail_p)
    outside = math.floor(alpha / 2 * total) - unchanged
    if outside < 0:
        return p, None
    ends = (min(gaps[outside], difference), max(gaps[-1 - outside], difference))
    low, high = (0.0 if abs(end) <= noise else float(end) for end in ends)
    return p, (low, high)


@lru_cache(maxsize=32)
def _rearrangements(layout: Layout) -> tuple[Floats, Floats, int]:
    """Who is in `a` in each other arrangement, how many it swaps, and how many swap none.

    All of them if they are few, else seeded draws: the same data always gets the same answer.
    """
    in_a = _design(layout).in_a
    if _arrangements(layout) <= DRAWS:
        ways = [
            [np.isin(range(a + b), chosen) for chosen in combinations(range(a + b), a)]
            for a, b in layout
        ]
        rows = np.array([np.concatenate(way) for way in product(*ways)], dtype=float)
    else:
        generator = np.random.default_rng(0)
        blocks = [np.tile(np.arange(a + b) < a, (DRAWS, 1)) for a, b in layout]
        rows = np.vstack([in_a, np.hstack([generator.permuted(b, axis=1) for b in blocks])])
    swapped = rows @ (1 - in_a)
    return rows[swapped > 0], swapped[swapped > 0], int(np.count_nonzero(swapped == 0))


@lru_cache(maxsize=256)
def _arrangements(layout: Layout) -> int:
    """Counted only as far as it can matter to a p-value."""
    total = 1
    for a, b in layout:
        total = min(total * math.comb(a + b, min(a, b, 100)), 10**100)
    return total
