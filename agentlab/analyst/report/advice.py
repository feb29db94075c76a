"""Three recommendations: one for each kind of top finding, or else what to watch."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.report.parts import Point
from agentlab.analyst.report.trends import high_season
from agentlab.analyst.wording import Value

COUNT = 3
_UNLABELLED_SHARE = 0.1
_LEAST_STEPS_FOR_A_RANGE = 6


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
    survey, words, total = search.survey, search.words, search.survey.total
    if total.revenue < 0:
        yield _advice(search, "returns")
    if months := high_season(search):
        yield _advice(search, "season", months=words.enumeration(map(words.month_name, months)))
    for breakdown in search.breakdowns[:3]:
        blank = breakdown.unlabelled.revenue if breakdown.unlabelled else 0
        if float(blank) > _UNLABELLED_SHARE * float(total.revenue) > 0:
            yield _advice(search, "unlabelled", column=breakdown.name)
            break

    named = {member for finding in findings for member in finding.members.items()}
    for breakdown in search.breakdowns:
        label, totals = next(iter(breakdown.members.items()))
        if (breakdown.name, label) not in named and 0 < totals.revenue <= total.revenue:
            member = words.member(breakdown.name, label)
            share = words.percent(totals.revenue / total.revenue)
            yield _advice(search, "leader", member=member, share=share)
            break

    timeline = survey.timeline
    if timeline and len(timeline.whole_steps) >= _LEAST_STEPS_FOR_A_RANGE:
        revenue = survey.series.revenue[timeline.whole][-12:]
        lowest = timeline.whole_steps[-12:][int(np.argmin(revenue))]
        if revenue.min() > 0 and not findings:
            amount, during = words.money(revenue.min()), words.during(lowest)
            yield _advice(search, "alert", amount=amount, during=during)
    headline = timeline.headline() if timeline else None
    is_advised = any(finding.advice.endswith("_or_season") for finding in findings)
    if not is_advised and (headline is None or not headline.is_year_on_year):
        yield _advice(search, "history")
    if not has_targets:
        yield _advice(search, "targets")
    yield from (_advice(search, name) for name in ("reconcile", "repeat", "field"))


def _advice(search: Search, name: str, **values: Value) -> Point:
    words = search.words
    return Point(words(f"advice.{name}", **values), [words(f"advice.{name}_how", **values)])
