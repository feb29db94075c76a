"""A few customers, or one product, on which the sales depend."""

from collections.abc import Collection, Iterator
from math import sqrt

from agentlab.analyst.chart_builders import ranking
from agentlab.analyst.findings import noise
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.sums import Breakdown
from agentlab.data.query import REVENUE, Measure, Query

# The share from which the largest one, two or three members are a risk.
_RISKY_SHARES = {"customer": (0.2, 0.35, 0.45, 0.5, 0.5), "product": (0.5,)}
_TIMES_AN_EVEN_SHARE = 3
_STEPS_AT_STAKE = 12


def find_concentration(search: Search, named: Collection[tuple[str, str]]) -> Iterator[Finding]:
    """`named` are the members of other findings: a customer who has left is no longer a risk."""
    for role, shares in _RISKY_SHARES.items():
        breakdown = search.with_role(role)
        leaders = _leaders(search, breakdown, shares) if breakdown else []
        if not breakdown or not leaders or (breakdown.name, leaders[0]) in named:
            continue
        # A product may lead on its price alone, which is no news to the one who sells it.
        usual_rows = search.survey.total.rows / breakdown.count
        if role == "customer" or breakdown.members[leaders[0]].rows > 2 * usual_rows:
            yield _finding(search, role, breakdown, leaders)


def _leaders(search: Search, breakdown: Breakdown, risky_shares: tuple[float, ...]) -> list[str]:
    total = float(search.survey.total.revenue)
    even = total / breakdown.count
    held = squares = 0.0
    labels: list[str] = []
    for (label, totals), risky in zip(breakdown.members.items(), risky_shares, strict=False):
        held, squares = held + float(totals.revenue), squares + totals.squares
        labels.append(label)
        due = even * len(labels)
        if 0 < max(risky * total, _TIMES_AN_EVEN_SHARE * due) <= held <= total:
            # One huge order scores about 1 here, however huge.
            z = (held - due) / sqrt(squares * search.rows_a_sale(breakdown) ** 0.5)
            if z > noise.threshold(len(risky_shares), false_alarms=0.02):
                return labels
    return []


def _finding(search: Search, role: str, breakdown: Breakdown, leaders: list[str]) -> Finding:
    survey, words = search.survey, search.words
    held = sum(float(breakdown.members[label].revenue) for label in leaders)
    amount = float(breakdown.members[leaders[0]].revenue)
    if survey.timeline and survey.timeline.steps_a_year:
        revenue = survey.panel(breakdown).of(leaders[0]).revenue
        amount = max(float(revenue[-survey.timeline.steps_a_year :].sum()), 0)
    member = words.member(breakdown.name, leaders[0])
    several = "_several" if len(leaders) > 1 else ""
    values = {
        "member": member if len(leaders) == 1 else words.enumeration(leaders),
        "count": words.plain(f"count.{len(leaders)}"),
    }
    return Finding(
        kind=f"{role}_concentration",
        amount=amount,
        tone="plain",
        headline=words(f"finding.concentration{several}", **values),
        detail=words(
            f"finding.concentration_detail{several}",
            **values,
            amount=words.money(held),
            share=words.percent(held / float(survey.total.revenue)),
        ),
        chart=ranking(words, breakdown, leaders),
        queries=[Query([REVENUE, Measure("revenue", share=True)], [breakdown.name], top=5)],
        members={breakdown.name: leaders[0]},
        advice_values={"members": values["member"]},
    )
