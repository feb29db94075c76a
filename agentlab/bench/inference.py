"""Is a gap between two samples more than chance? A permutation test within case, and its interval.

Swap some values of `a` with as many of `b`, each within its case. If `a` is `b` shifted by some
gap, the mean of what left `a` minus the mean of what came in is as likely above that gap as below.
So the spread of these swap gaps is the interval, and their share beyond zero is the p-value
(Tritchler, 1984, "On inverting permutation tests").
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, count, product

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

ALPHA = 0.05
POWER = 0.8
DRAWS = 9_999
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
    """The standard deviation of one run around the mean of its configuration and case."""
    layout: Layout


def gap(a: ByCase, b: ByCase) -> Gap | None:
    """`a` minus `b` over the cases that both have; None if there is none."""
    cases = [case for case in a if case in b]
    if not cases:
        return None
    layout = tuple((len(a[case]), len(b[case])) for case in cases)
    values = np.array([value for case in cases for value in (*a[case], *b[case])], dtype=float)
    # Sums of equal values may differ in their last bits, which must not break a tie.
    noise = 1e-12 * float(np.abs(values).max())
    design = _design(layout)
    values = design.centred(values)
    difference = float(design.contrast @ values / design.weight)
    difference = 0.0 if abs(difference) <= noise else difference
    if design.fewest < 2:
        return Gap(difference, None, 1.0, None, layout)

    deviation, error = design.spread(values - difference * design.contrast)
    freedom = design.fewest - 1
    margin = float(stdtrit(freedom, 1 - ALPHA / 2)) * error if error > noise else 0.0
    interval = (difference - margin, difference + margin)
    t = abs(difference) / max(error, noise) if difference else 0.0
    p = 2 * float(stdtr(freedom, -t))
    if len(values) <= MOST_PERMUTED:
        permuted_p, ends = _permuted(values, layout, difference, noise, tail_p=p)
        if 2 * design.fewest == len(values):
            p, interval = permuted_p, ends or interval
        else:  # A wider spread on the smaller side would pass for a gap, so t must agree.
            both = (*interval, *(ends or ()))
            p, interval = max(p, permuted_p), (min(both), max(both))
    p = min(1.0, max(p, 2 / _arrangements(layout)))
    return Gap(difference, interval, p, deviation if deviation > noise else 0.0, layout)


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
    if not found.difference or found.deviation is None:
        return None
    # Guenther, 1981, "Sample size formulas for normal theory t tests".
    z, cases = float(ndtri(1 - ALPHA / tests / 2)), len(found.layout)
    runs = 2 * ((z + float(ndtri(POWER))) * found.deviation / found.difference) ** 2 + z**2 / 4
    return max(math.ceil(runs / cases), fewest_passes(cases, tests))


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
    values: Floats, layout: Layout, difference: float, noise: float, *, tail_p: float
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
    outside = math.floor(ALPHA / 2 * total) - unchanged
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
