"""How far a difference stands out from the data's own noise.

Every test gives a z-score, and `threshold` says which is too large for chance, given how many
places were searched. Sales are noisy in two ways, and a finding has to beat both: they come in
lumps, so that a few orders can make a month, and they vary from one month to the next for
reasons that the file does not show.
"""

from math import comb, copysign, log, sqrt
from statistics import NormalDist

import numpy as np

from agentlab.analyst.sums import Floats

FALSE_ALARMS = 0.002
"""The chance that one kind of search finds something in data that holds nothing."""
_CERTAIN = 40.0
# From one step to the next, a count of separate sales moves by about 0.95 times its square root.
_GRID_MOVES = 0.2


def threshold(searched: float, false_alarms: float = FALSE_ALARMS) -> float:
    """Bonferroni's bound, on both sides."""
    return z_of_chance(false_alarms / (2 * max(searched, 1)))


def z_of_chance(chance: float) -> float:
    return -NormalDist().inv_cdf(min(max(chance, 1e-300), 0.5))


def z_of_t(difference: float, variance: float, freedom: float) -> float:
    """Student's t as a z-score, by Wallace's approximation (Ann. Math. Statist. 30, 1959)."""
    if freedom < 1 or abs(difference) < 1e-9:
        return 0.0
    if variance <= 0:
        return _CERTAIN
    t_squared = difference**2 / variance
    return (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log(1 + t_squared / freedom))


def mean_z(total: float, squares: float, count: float) -> float:
    """Whether values differ from zero on average, from their sum and their sum of squares."""
    if count < 2:
        return 0.0
    spread = (squares - total**2 / count) / (count - 1)
    return z_of_t(total / count, spread / count, count - 1)


def step_spread(series: Floats, split: int) -> Floats:
    """The variance around two levels, one before `split` and one from it on, for each row."""
    before, after = series[..., :split], series[..., split:]
    squares = before.var(axis=-1) * before.shape[-1] + after.var(axis=-1) * after.shape[-1]
    return np.asarray(squares / max(series.shape[-1] - 2, 1))


def step_z(series: Floats, split: int, peers_spread: float = 0, peers: int = 0) -> float:
    """Whether a series changed level at `split`.

    A short series may look steady by luck. Series of the same kind put a floor under its noise,
    and in return make that noise better known.
    """
    before, after = series[:split], series[split:]
    spread = max(float(step_spread(series, split)), peers_spread)
    freedom = (len(series) - 2) * min(1 + peers / 2, 4)
    variance = spread * (1 / len(before) + 1 / len(after))
    return z_of_t(float(after.mean() - before.mean()), variance, freedom)


def weighted_step_z(means: Floats, counts: Floats, split: int) -> float:
    """As `step_z`, for averages: one over few rows is noisier than the others."""
    sides = [(means[:split], counts[:split]), (means[split:], counts[split:])]
    levels = [np.average(side, weights=weights) for side, weights in sides]
    squares = sum(
        (weights * (side - level) ** 2).sum()
        for (side, weights), level in zip(sides, levels, strict=True)
    )
    freedom = len(means) - 2
    variance = squares / freedom * sum(1 / weights.sum() for _, weights in sides)
    return min(z_of_t(levels[1] - levels[0], variance, freedom), step_z(means, split))


def slope_z(series: Floats) -> float:
    """Whether a series climbs or sinks along a line. Signed."""
    if len(series) < 5:
        return 0
    time = np.arange(len(series)) - (len(series) - 1) / 2
    slope = float(time @ series / (time @ time))
    residuals = series - series.mean() - slope * time
    freedom = len(series) - 2
    return copysign(z_of_t(slope, residuals @ residuals / freedom / (time @ time), freedom), slope)


def surprise(part: float, whole: float, expected_share: float) -> float:
    """The binomial deviance of `part` out of `whole`: a squared z-score, if they are counts."""
    if whole <= 0 or not 0 < expected_share < 1:
        return 0.0
    share = min(max(part / whole, 0), 1)
    sides = ((share, expected_share), (1 - share, 1 - expected_share))
    return max(2 * whole * sum(seen * log(seen / due) for seen, due in sides if seen), 0)


def count_z(part: float, whole: float, expected_share: float) -> float:
    return sqrt(surprise(part, whole, expected_share))


def amount_z(part: float, whole: float, squares: float, expected_share: float) -> float:
    """As `count_z`, for money: uneven amounts weigh as fewer, equal ones (Kish's sample size)."""
    if squares <= 0:
        return 0.0
    return sqrt(surprise(part, whole, expected_share) * max(whole, 0) / squares)


def is_grid(rows: Floats, scale: Floats) -> bool:
    """Whether rows come too regularly to be separate sales, as in a table of monthly totals.

    `rows` has a line for each member, and `scale` says how many each step could hold.
    """
    counted = scale > 0
    if counted.sum() < 3:
        return False
    evened = rows[:, counted] / scale[counted] * scale[counted].mean()
    usual = np.median(evened, axis=1)
    moves = np.median(np.abs(np.diff(evened, axis=1)), axis=1)
    if not usual.any():
        return False
    return bool(np.median(moves[usual > 0] / np.sqrt(usual[usual > 0])) < _GRID_MOVES)


def silence_chance(active: int, steps: int, silent: int) -> float:
    """The chance that `active` steps, drawn among `steps`, all miss the last `silent` ones."""
    return comb(steps - silent, active) / comb(steps, active)
