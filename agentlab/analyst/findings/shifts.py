"""A member that collapsed or took off, or a large customer who stopped buying, and since when."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from agentlab.analyst.chart_builders import over_time
from agentlab.analyst.charts import Tone
from agentlab.analyst.findings import noise
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.survey import Breakdown, Floats, Panel, Series
from agentlab.analyst.timeline import Timeline, span_of
from agentlab.data.query import REVENUE, Filter, Period, Query, TimeUnit

_MOST_FINDINGS = 4
_MOST_STEPS = 36
_LEAST_STEPS_BEFORE = 3
_OLDEST_START = 24
_RENEWED_RANGE = 5
_LEAST_STEPS_AFTER = {TimeUnit.DAY: 5, TimeUnit.WEEK: 2}
_STEPS_AT_STAKE = 12
# Against the rest of the sales, and against the member's own past.
_LEAST_RATIO = 1.3
_LEAST_OWN_RATIO = 1.15
_LEAST_SHARE_AT_STAKE = 0.005
# Good news has to be larger, as a share of a year's sales, to be worth a reader's time.
_LEAST_GAIN = 0.005
_TIMES_FOR_A_CUSTOMER = 4
# Splits that are close give nearly the same test, so a long file counts as no more than this.
_DISTINCT_SPLITS = 8
_SILENCE_FALSE_ALARMS = 0.01
_LONGEST_SILENCE = 18
_REGULAR_BUYER = 0.6


@dataclass(frozen=True)
class _Shift:
    breakdown: Breakdown
    label: str
    kind: str
    start: int
    """The first step of the new level, among the timeline's."""
    strength: float
    """Greatest for the member where the change is most concentrated: the likeliest cause."""
    is_all_or_nothing: bool
    """Whether the member sold nothing on one side of the start."""


def find_shifts(search: Search, explained: Sequence[Filter]) -> Iterator[Finding]:
    """One at a time, each with the rows of the earlier ones left out.

    Otherwise one lost customer would come back as their region, their product and their
    salesperson, and as a rise in everyone else's share.
    """
    timeline = search.survey.timeline
    if timeline is None or len(timeline.whole_steps) <= _LEAST_STEPS_BEFORE:
        return
    without = list(explained)
    suspects = [each for each in search.breakdowns if _has_a_large_member(search, each)]
    for _ in range(_MOST_FINDINGS):
        shifts = [
            shift
            for breakdown in suspects
            for shift in _without_renewals(_Scan(search, timeline, breakdown, without).shifts())
        ]
        if not shifts:
            return
        strongest = max(shifts, key=lambda shift: shift.strength)
        yield _finding(search, timeline, strongest)
        without.append(Filter(strongest.breakdown.name, (strongest.label,), "!="))
        names = {shift.breakdown.name for shift in shifts if shift is not strongest}
        suspects = [each for each in suspects if each.name in names]


def _without_renewals(shifts: Iterable[_Shift]) -> list[_Shift]:
    """Many members that appear or vanish in the same step are a new range, or new codes."""
    found = list(shifts)
    together = Counter((shift.kind, shift.start) for shift in found if shift.is_all_or_nothing)
    return [
        shift
        for shift in found
        if shift.kind == "lost_customer" or together[shift.kind, shift.start] < _RENEWED_RANGE
    ]


def _has_a_large_member(search: Search, breakdown: Breakdown) -> bool:
    largest = next(iter(breakdown.members.values()))
    return float(largest.revenue) > _LEAST_SHARE_AT_STAKE / 4 * float(search.survey.total.revenue)


class _Scan:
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

    def shifts(self) -> Iterator[_Shift]:
        last_split = len(self.steps) - _LEAST_STEPS_AFTER.get(self.timeline.unit, 1)
        first_split = max(_LEAST_STEPS_BEFORE, len(self.steps) - _OLDEST_START)
        splits = np.arange(_LEAST_STEPS_BEFORE, last_split + 1)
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

    def _shift(self, line: int, label: str, kind: str, split: int) -> _Shift:
        revenue = self.members.revenue[line]
        due = _share_after(self.everything.revenue - revenue, split)
        # Against the others alone, the member that moved ties with the one that did not.
        own_move = noise.surprise(revenue[split:].sum(), revenue.sum(), 1 - split / len(revenue))
        strength = min(noise.surprise(revenue[split:].sum(), revenue.sum(), due), 2 * own_move)
        is_absent = not revenue[:split].any() or not revenue[split:].any()
        return _Shift(self.breakdown, label, kind, int(self.steps[split]), strength, is_absent)

    def _likeliest_split(self, line: int, splits: np.ndarray) -> int:
        level = self.levels[line]
        drift = np.cumsum(level - level.mean())[splits - 1]
        return int(splits[np.argmax(drift**2 / (splits * (len(level) - splits)))])

    def _kind(self, line: int, split: int) -> str | None:
        """None unless the change is large, still holds, and is not the member's own season."""
        own, rest = self.members.revenue[line], self.everything.revenue - self.members.revenue[line]
        level = self.levels[line]
        before, after = level[:split].mean(), level[split:].mean()
        latest = level[max(split, len(level) - 3) :].mean()
        if abs(latest - after) > abs(latest - before):
            return None
        sides = [(own[:split].mean(), own[split:].mean(), rest[:split].mean(), rest[split:].mean())]
        period = self._since(split)
        if comparison := self.timeline.year_before(period):
            member = self.panel.members.revenue[line]
            others = self.panel.everything.revenue - member
            base, now = self.timeline.within(comparison.base), self.timeline.within(period)
            sides.append(
                (member[base].mean(), member[now].mean(), others[base].mean(), others[now].mean())
            )
        at_stake = abs(sides[-1][1] - sides[-1][0])
        if at_stake < _LEAST_SHARE_AT_STAKE * self.everything.revenue[split:].mean():
            return None
        if all(_rose(now, was, rest_now, rest_was) for was, now, rest_was, rest_now in sides):
            # One good step is a large order, not yet a new level.
            gain = at_stake * min(len(level) - split, _STEPS_AT_STAKE)
            least = _LEAST_GAIN * self.everything.revenue[-_STEPS_AT_STAKE:].sum()
            is_enough = gain > (_TIMES_FOR_A_CUSTOMER if self.is_customer else 1) * least
            return "takeoff" if len(level) - split > 1 and is_enough else None
        if all(_rose(was, now, rest_was, rest_now) for was, now, rest_was, rest_now in sides):
            is_gone = self.is_customer and self._silent_from(line) == split
            return "lost_customer" if is_gone else "collapse"
        return None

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
        if share < _LEAST_SHARE_AT_STAKE or len(bought) < _LEAST_STEPS_BEFORE:
            return False
        first, silent = int(bought[0]), len(self.steps) - split
        chance = noise.silence_chance(len(bought), len(self.steps) - first, silent)
        if len(bought) >= _REGULAR_BUYER * (split - first):
            sales = own.rows.sum() / self.search.rows_a_sale(self.breakdown)
            due = _share_after(self.everything.rows[first:], split - first)
            # Orders come in bursts, so only every other one is taken for a separate chance.
            chance = min(chance, (1 - due) ** (sales / 2))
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


def _rose(high: float, low: float, rest_high: float, rest_low: float) -> bool:
    """Whether `high` is well above `low`, by itself and next to what the rest did."""
    if high <= 0 or min(rest_high, rest_low) <= 0:
        return False
    return high > _LEAST_OWN_RATIO * low and high / rest_high > _LEAST_RATIO * low / rest_low


def _finding(search: Search, timeline: Timeline, shift: _Shift) -> Finding:
    words, column = search.words, shift.breakdown.name
    revenue = search.survey.panel(shift.breakdown).of(shift.label).revenue
    member = words.member(column, shift.label)
    since = words.since(timeline.steps[shift.start])
    period = Period(timeline.steps[shift.start].first, timeline.last(1).last)
    earlier = timeline.steps[timeline.whole.start : shift.start]
    base = span_of(earlier[-_STEPS_AT_STAKE:])
    after, before = revenue[timeline.within(period)], revenue[timeline.within(base)]

    detail: Sentence
    if shift.kind == "lost_customer":
        amount = float(before.sum())
        detail = words(
            "finding.lost_customer_detail",
            member=member,
            amount=words.money(amount),
            during=words.during(base),
            share=words.percent(amount / max(search.survey.revenue_in(base), amount, 1e-9)),
        )
    else:
        if comparison := timeline.year_before(period):
            base, phrase = comparison.base, "finding.shift_on_year"
            now, was = float(after.sum()), float(revenue[timeline.within(base)].sum())
            amount = abs(now - was)
        else:
            phrase, now, was = "finding.shift_on_average", float(after.mean()), float(before.mean())
            amount = abs(now - was) * min(len(after), _STEPS_AT_STAKE)
        detail = words(
            phrase,
            member=member,
            now=words.money(now),
            was=words.money(was),
            during=words.during(period),
            during_base=words.during(base),
            growth=words.growth_aside(now, was),
            unit=words.unit(timeline.unit),
        )

    headline = shift.kind
    if shift.kind == "collapse" and not revenue[shift.start :].any():
        headline = "stopped"
    elif shift.kind == "takeoff" and not revenue[: shift.start].any():
        headline = "newcomer"
    is_customer = shift.breakdown is search.with_role("customer")
    tone: Tone = "good" if shift.kind == "takeoff" else "bad"
    title = words.plain("chart.member_over_time", label=shift.label, unit=words.unit(timeline.unit))
    only = [Filter(column, (shift.label,))]
    return Finding(
        kind=shift.kind,
        amount=amount,
        tone=tone,
        headline=words(f"finding.{headline}", member=member, since=since),
        detail=detail,
        chart=over_time(words, timeline, title, revenue, period, tone),
        queries=[
            Query([REVENUE], filters=only, period=period, against=base),
            Query([REVENUE], [timeline.unit], only, Period(base.first, period.last)),
        ],
        members={column: shift.label},
        advice=f"customer_{shift.kind}" if is_customer and shift.kind != "lost_customer" else "",
    )
