"""Three recommendations: one for each kind of top finding, or else what to watch."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.report.parts import Point
from agentlab.analyst.report.trends import high_season
from agentlab.analyst.wording import Value
from agentlab.data.query import CUSTOMERS, DISCOUNTS, ORDERS, REFUNDS, WIN_RATE

COUNT = 3
_UNLABELLED_SHARE = 0.1
_STEPS_FOR_A_RANGE = 6
_LEADING_SHARE = 0.15
_NOTABLE_SHARES = {DISCOUNTS: 0.05, REFUNDS: 0.025}
_LEAST_CUSTOMERS = 50
_FEW_ORDERS_EACH = 1.25


def recommendations(
    search: Search, findings: Sequence[Finding], *, has_targets: bool
) -> list[Point]:
    advice = chain(_from_findings(search, findings), _to_watch(search, findings, has_targets))
    return list(islice(advice, COUNT))


def _from_findings(search: Search, findings: Sequence[Finding]) -> Iterator[Point]:
    """Nothing that loses money is to be pushed, however fast it grows."""
    in_trouble = {member for f in findings if f.tone == "bad" for member in f.members.items()}
    loses_overall = any(finding.kind == "overall_loss" for finding in findings)
    by_kind: dict[str, list[Finding]] = {}
    for finding in findings:
        is_troubled = loses_overall or bool(in_trouble & set(finding.members.items()))
        if finding.tone == "bad" or not is_troubled:
            by_kind.setdefault(finding.advice or finding.kind, []).append(finding)
    words = search.words
    for kind, alike in by_kind.items():
        members = [member for finding in alike for member in finding.members.items()]
        names = [words.member(*member) for member in members]
        if len(members) > 1 and all(any(map(str.isalpha, label)) for _, label in members):
            names = [label for _, label in members]
        values = {"members": words.enumeration(names), **alike[0].advice_values}
        yield _advice(search, kind, **values)


def _to_watch(search: Search, findings: Sequence[Finding], has_targets: bool) -> Iterator[Point]:
    """What these sales call for first, then what any sales do."""
    words, timeline = search.words, search.survey.timeline
    if search.survey.total.revenue < 0:
        yield _advice(search, "returns")
    if months := high_season(search):
        yield _advice(search, "season", months=words.enumeration(map(words.month_name, months)))
    yield from _leaks(search, findings)
    yield from _blank_column(search)
    yield from _leader(search, findings)
    if not findings:
        yield from _alert_level(search)
    is_advised = any(finding.advice.endswith("_or_season") for finding in findings)
    if not is_advised and (timeline is None or not timeline.has_a_year_before):
        yield _advice(search, "history")
    if not has_targets:
        yield _advice(search, "targets")
    yield from (_advice(search, name) for name in ("reconcile", "repeat", "field"))


def _leaks(search: Search, findings: Sequence[Finding]) -> Iterator[Point]:
    """Where money gets away, even at a steady rate."""
    words, overall = search.words, search.survey.overall
    revenue, kinds = float(search.survey.total.revenue), {finding.kind for finding in findings}
    for measure, notable in _NOTABLE_SHARES.items():
        amount = float(overall.get(measure) or 0)
        if amount > notable * revenue > 0 and (
            measure != DISCOUNTS or "discount_loss" not in kinds
        ):
            yield _advice(search, measure.name, amount=words.money(amount))
    if win_rate := overall.get(WIN_RATE):
        yield _advice(search, "win_rate", rate=words.percent(win_rate / 100))
    orders, customers = (float(overall.get(each) or 0) for each in (ORDERS, CUSTOMERS))
    if _LEAST_CUSTOMERS <= customers <= orders < _FEW_ORDERS_EACH * customers:
        yield _advice(search, "second_order")


def _blank_column(search: Search) -> Iterator[Point]:
    for breakdown in search.breakdowns[:3]:
        blank = breakdown.unlabelled.revenue if breakdown.unlabelled else 0
        if float(blank) > _UNLABELLED_SHARE * float(search.survey.total.revenue) > 0:
            yield _advice(search, "unlabelled", column=breakdown.name)
            return


def _leader(search: Search, findings: Sequence[Finding]) -> Iterator[Point]:
    words, total = search.words, search.survey.total.revenue
    named = {member for finding in findings for member in finding.members.items()}
    for breakdown in search.breakdowns:
        label, totals = next(iter(breakdown.members.items()))
        share = totals.revenue / total if total > 0 else 0
        if (breakdown.name, label) not in named and _LEADING_SHARE <= share <= 1:
            member = words.member(breakdown.name, label)
            yield _advice(search, "leader", member=member, share=words.percent(share))
            return


def _alert_level(search: Search) -> Iterator[Point]:
    timeline = search.survey.timeline
    if timeline is None or len(timeline.whole_steps) < _STEPS_FOR_A_RANGE:
        return
    revenue = search.survey.series.revenue[timeline.whole][-12:]
    # Far below the usual level, the low is an accident and would never ring.
    if revenue.min() > np.median(revenue) / 2 > 0:
        lowest = timeline.whole_steps[-12:][int(np.argmin(revenue))]
        amount, during = search.words.money(revenue.min()), search.words.during(lowest)
        yield _advice(search, "alert", amount=amount, during=during)


def _advice(search: Search, name: str, **values: Value) -> Point:
    words = search.words
    return Point(words(f"advice.{name}", **values), [words(f"advice.{name}_how", **values)])
