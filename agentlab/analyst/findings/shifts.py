"""A member that collapsed or took off, or a large customer who stopped buying, and since when."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from agentlab.analyst.chart_builders import over_time
from agentlab.analyst.charts import Tone
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.findings.shift_scan import (
    LEAST_SHARE_AT_STAKE,
    LEAST_STEPS_BEFORE,
    STEPS_AT_STAKE,
    Shift,
    ShiftScan,
)
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.sums import Breakdown, Floats
from agentlab.analyst.timeline import Comparison, Timeline, span_of
from agentlab.analyst.wording import Wording
from agentlab.data.query import REVENUE, Filter, Period, Query

_MOST_FINDINGS = 4
_RENEWED_RANGE = 5


def find_shifts(search: Search, explained: Sequence[Filter]) -> Iterator[Finding]:
    """One at a time, each with the rows of the earlier ones left out.

    Otherwise one lost customer would come back as their region, their product and their
    salesperson, and as a rise in everyone else's share.
    """
    timeline = search.survey.timeline
    if timeline is None or len(timeline.whole_steps) <= LEAST_STEPS_BEFORE:
        return
    without = list(explained)
    suspects = [each for each in search.breakdowns if _has_a_large_member(search, each)]
    for _ in range(_MOST_FINDINGS):
        shifts = [
            shift
            for breakdown in suspects
            for shift in _without_renewals(ShiftScan(search, timeline, breakdown, without).shifts())
        ]
        if not shifts:
            return
        strongest = max(shifts, key=lambda shift: shift.strength)
        yield _finding(search, timeline, strongest)
        without.append(Filter(strongest.breakdown.name, (strongest.label,), "!="))
        names = {shift.breakdown.name for shift in shifts if shift is not strongest}
        suspects = [each for each in suspects if each.name in names]


def _without_renewals(shifts: Iterable[Shift]) -> list[Shift]:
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
    return float(largest.revenue) > LEAST_SHARE_AT_STAKE / 4 * float(search.survey.total.revenue)


def _finding(search: Search, timeline: Timeline, shift: Shift) -> Finding:
    words, column = search.words, shift.breakdown.name
    revenue = search.survey.panel(shift.breakdown).of(shift.label).revenue
    member = words.member(column, shift.label)
    since = words.since(timeline.steps[shift.start])
    period = Period(timeline.steps[shift.start].first, timeline.last(1).last)
    base = span_of(timeline.steps[timeline.whole.start : shift.start][-STEPS_AT_STAKE:])
    if shift.kind == "lost_customer":
        amount = max(float(revenue[timeline.within(base)].sum()), 0)
        detail = words(
            "finding.lost_customer_detail",
            member=member,
            amount=words.money(amount),
            during=words.during(base),
            share=words.percent(amount / max(search.survey.revenue_in(base), amount, 1e-9)),
        )
    else:
        comparison = timeline.year_before(period) or Comparison(period, base)
        base = comparison.base
        amount, detail = _change(words, timeline, member, revenue, comparison)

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


def _change(
    words: Wording, timeline: Timeline, member: str, revenue: Floats, comparison: Comparison
) -> tuple[float, Sentence]:
    """The money at stake, and the sentence that shows it."""
    after, before = (
        revenue[timeline.within(each)] for each in (comparison.period, comparison.base)
    )
    amount = abs(float(after.mean() - before.mean())) * min(len(after), STEPS_AT_STAKE)
    is_like_for_like = len(after) == len(before)
    # An average over months that are mostly empty describes none of them.
    is_averaged = not is_like_for_like and after.all() and before.all()
    now, was = (each.mean() if is_averaged else each.sum() for each in (after, before))
    return amount, words(
        "finding.shift_on_average" if is_averaged else "finding.shift_in_total",
        member=member,
        now=words.money(now),
        was=words.money(was),
        during=words.during(comparison.period),
        during_base=words.during(comparison.base),
        growth=words.growth_aside(now, was) if is_averaged or is_like_for_like else "",
        unit=words.unit(timeline.unit),
    )
