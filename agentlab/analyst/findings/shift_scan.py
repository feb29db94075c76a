"""Looks through the members of one column for a lasting change in their share of the sales."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from agentlab.analyst.findings import noise
from agentlab.analyst.findings.finding import Search
from agentlab.analyst.sums import Breakdown, Floats, Panel, Series
from agentlab.analyst.timeline import Timeline
from agentlab.data.query import Filter, Period, TimeUnit

_MOST_STEPS = 36
LEAST_STEPS_BEFORE = 3
_OLDEST_START = 24
_LEAST_STEPS_AFTER = {TimeUnit.DAY: 5, TimeUnit.WEEK: 2}
STEPS_AT_STAKE = 12
# Against the rest of the sales, and against the member's own past.
_LEAST_RATIO = 1.3
_LEAST_OWN_RATIO = 1.15
LEAST_SHARE_AT_STAKE = 0.005
# Good news has to be larger, as a share of a year's sales, to be worth a reader's time.
_LEAST_GAIN = 0.005
_TIMES_FOR_A_CUSTOMER = 4
# Splits that are close give nearly the same test, so a long file counts as no more than this.
_DISTINCT_SPLITS = 8
_SILENCE_FALSE_ALARMS = 0.01
_LONGEST_SILENCE = 18
_REGULAR_BUYER = 0.6


@dataclass(frozen=True)
class Shift:
    breakdown: Breakdown
    label: str
    kind: str
    start: int
    """The first step of the new level, among the timeline's."""
    strength: float
    """Greatest for the member where the change is most concentrated: the likeliest cause."""
    is_all_or_nothing: bool
    """Whether the member sold nothing on one side of the start."""


@dataclass(frozen=True)
class _Move:
    """A member's average step on both sides of a change, and that of all the other sales."""

    was: float
    now: float
    rest_was: float
    rest_now: float

    @property
    def is_a_rise(self) -> bool:
        if self.now <= 0 or min(self.rest_was, self.rest_now) <= 0:
            return False
        beats_the_rest = self.now / self.rest_now > _LEAST_RATIO * self.was / self.rest_was
        return beats_the_rest and self.now > _LEAST_OWN_RATIO * self.was

    def reversed(self) -> "_Move":
        return _Move(self.now, self.was, self.rest_now, self.rest_was)


class ShiftScan:
    """The members of one column, each as a share of the sales of every complete step."""

    def __init__(
        self, search: Search, timeline: Timeline, breakdown: Breakdown, without: Sequence[Filter]
    ) -> None:
        self.search, self.timeline, self.breakdown = search, timeline, breakdown
        self.panel: Panel = search.survey.panel(breakdown, without)
        whole = np.arange(len(timeline.steps))[timeline.whole]
        self.steps = whole[self.panel.everything.revenue[whole] > 0][-_MOST_STEPS:]
        self.everything = self.panel.everything[self.steps]
        self.members = self.panel.members[:, self.steps]
        shares = self.members.revenue / self.everything.revenue
        # On this scale, a small share is as noisy as a large one.
        self.levels: Floats = np.arcsin(np.sqrt(shares.clip(0, 1)))
        self.is_grid = noise.is_grid(self.members.rows[:10], self.everything.rows)
        self.is_customer = breakdown is search.with_role("customer")

    def shifts(self) -> Iterator[Shift]:
        last_split = len(self.steps) - _LEAST_STEPS_AFTER.get(self.timeline.unit, 1)
        first_split = max(LEAST_STEPS_BEFORE, len(self.steps) - _OLDEST_START)
        splits = np.arange(LEAST_STEPS_BEFORE, last_split + 1)
        if not len(splits):
            return
        for line, label in enumerate(self.panel.labels):
            if self.members.revenue[line].sum() <= 0:
                continue
            silent_from = self._silent_from(line) if self.is_customer else None
            if silent_from is not None and silent_from in splits and self._left(line, silent_from):
                yield self._shift(line, label, "lost_customer", silent_from)
                continue
            split = self._likeliest_split(line, splits)
            kind = self._kind(line, split)
            if (
                kind
                and split >= first_split
                and self._is_filled_alike(split)
                and self._stands_out(line, split)
            ):
                yield self._shift(line, label, kind, split)

    def _shift(self, line: int, label: str, kind: str, split: int) -> Shift:
        revenue = self.members.revenue[line]
        due = _share_after(self.everything.revenue - revenue, split)
        # Against the others alone, the member that moved ties with the one that did not.
        own_move = noise.surprise(revenue[split:].sum(), revenue.sum(), 1 - split / len(revenue))
        strength = min(noise.surprise(revenue[split:].sum(), revenue.sum(), due), 2 * own_move)
        is_absent = not revenue[:split].any() or not revenue[split:].any()
        return Shift(self.breakdown, label, kind, int(self.steps[split]), strength, is_absent)

    def _likeliest_split(self, line: int, splits: np.ndarray) -> int:
        level = self.levels[line]
        drift = np.cumsum(level - level.mean())[splits - 1]
        return int(splits[np.argmax(drift**2 / (splits * (len(level) - splits)))])

    def _kind(self, line: int, split: int) -> str | None:
        """None unless the change is large, still holds, and is not the member's own season."""
        if not self._still_holds(line, split):
            return None
        moves = self._moves(line, split)
        at_stake = abs(moves[-1].now - moves[-1].was)
        if at_stake < LEAST_SHARE_AT_STAKE * self.everything.revenue[split:].mean():
            return None
        if all(move.is_a_rise for move in moves):
            return "takeoff" if self._is_a_real_gain(at_stake, split) else None
        if all(move.reversed().is_a_rise for move in moves):
            is_gone = self.is_customer and self._silent_from(line) == split
            return "lost_customer" if is_gone else "collapse"
        return None

    def _still_holds(self, line: int, split: int) -> bool:
        level = self.levels[line]
        latest = level[max(split, len(level) - 3) :].mean()
        return bool(abs(latest - level[split:].mean()) <= abs(latest - level[:split].mean()))

    def _moves(self, line: int, split: int) -> list[_Move]:
        """On the steps before the split, then on the year before if the data has it."""
        own = self.panel.members.revenue[line]
        rest = self.panel.everything.revenue - own
        sides: list[tuple[Any, Any]] = [(self.steps[:split], self.steps[split:])]
        if comparison := self.timeline.year_before(self._since(split)):
            within = self.timeline.within
            sides.append((within(comparison.base), within(comparison.period)))
        return [
            _Move(own[was].mean(), own[now].mean(), rest[was].mean(), rest[now].mean())
            for was, now in sides
        ]

    def _is_a_real_gain(self, gain_a_step: float, split: int) -> bool:
        """One good step is a large order, and not yet a new level."""
        steps = len(self.steps) - split
        least = _LEAST_GAIN * self.everything.revenue[-STEPS_AT_STAKE:].sum()
        if self.is_customer:
            least *= _TIMES_FOR_A_CUSTOMER
        return steps > 1 and bool(gain_a_step * min(steps, STEPS_AT_STAKE) > least)

    def _is_filled_alike(self, split: int) -> bool:
        """A column that people began to fill, or stopped filling, makes every member move."""
        before, after = _shares(self.panel.unlabelled.rows[self.steps], self.everything.rows, split)
        return max(1 - before, 1 - after) < _LEAST_RATIO * min(1 - before, 1 - after)

    def _stands_out(self, line: int, split: int) -> bool:
        own = self.members[line]
        share = max(_shares(own.revenue, self.everything.revenue, split))
        splits = min(len(self.steps), _DISTINCT_SPLITS)
        # Large members get most of the allowance for false alarms: they are the ones that matter.
        least = noise.threshold(len(self.search.breakdowns) * splits / min(share, 1))

        filled = self.levels[self.members.rows.all(axis=1)]
        peers_spread = float(np.median(noise.step_spread(filled, split))) if len(filled) else 0
        steadiness = noise.step_z(self.levels[line], split, peers_spread, len(filled) - 1)
        if self.is_grid:
            return steadiness > least
        if steadiness > least and self._amount_z(own, split) > least:
            return True
        # Where a few sales dwarf the others, their number tells more than their amount.
        counts = np.arcsin(np.sqrt(self.members.rows / self.everything.rows))
        counts_spread = float(np.median(noise.step_spread(counts[:10], split)))
        steadiness = noise.step_z(counts[line], split, counts_spread, min(len(counts), 10) - 1)
        return steadiness > least and self._count_z(own, split) > least

    def _amount_z(self, own: Series, split: int) -> float:
        squares = own.squares.sum() * self.search.rows_a_sale(self.breakdown) ** 0.5
        due = _share_after(self.everything.revenue - own.revenue, split)
        return noise.amount_z(own.revenue[split:].sum(), own.revenue.sum(), squares, due)

    def _count_z(self, own: Series, split: int) -> float:
        sales = own.rows / self.search.rows_a_sale(self.breakdown)
        due = _share_after(self.everything.rows, split)
        return noise.count_z(sales[split:].sum(), sales.sum(), due)

    def _silent_from(self, line: int) -> int | None:
        """The step after the last purchase, even counting an incomplete step at the end."""
        bought = np.flatnonzero(self.panel.members.revenue[line] > 0)
        split = int(np.searchsorted(self.steps, bought[-1], side="right"))
        return split if 0 < len(self.steps) - split <= _LONGEST_SILENCE else None

    def _left(self, line: int, split: int) -> bool:
        """Whether a regular buyer has been silent for longer than their own rhythm explains."""
        own = self.members[line]
        bought = np.flatnonzero(own.revenue > 0)
        share, _ = _shares(own.revenue, self.everything.revenue, split)
        if share < LEAST_SHARE_AT_STAKE or len(bought) < LEAST_STEPS_BEFORE:
            return False
        first, silent = int(bought[0]), len(self.steps) - split
        chance = noise.silence_chance(len(bought), len(self.steps) - first, silent)
        if len(bought) >= _REGULAR_BUYER * (split - first):
            rows = own.rows[first:split]
            # Rows that come in bursts are fewer separate chances than their number says.
            burst = max(self.search.rows_a_sale(self.breakdown), rows.var(ddof=1) / rows.mean())
            due = _share_after(self.everything.rows[first:], split - first)
            chance = min(chance, (1 - due) ** (rows.sum() / burst))
        sizes = self.members.revenue[:, :split].sum(axis=1).clip(0) ** 2
        unseen = max(self.breakdown.count / len(sizes), 1) ** 0.5
        return bool(chance < _SILENCE_FALSE_ALARMS * sizes[line] / sizes.sum() / unseen)

    def _since(self, split: int) -> Period:
        return Period(self.timeline.steps[self.steps[split]].first, self.timeline.last(1).last)


def _share_after(values: Floats, split: int) -> float:
    return float(values[split:].sum() / values.sum()) if values.sum() > 0 else 0


def _shares(own: Floats, everything: Floats, split: int) -> tuple[float, float]:
    """Before the split, and from it on."""
    return own[:split].sum() / everything[:split].sum(), own[split:].sum() / everything[
        split:
    ].sum()
