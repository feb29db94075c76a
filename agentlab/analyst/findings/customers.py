"""New customers against returning ones. A customer is new in the period of their first row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sqlglot import exp

from agentlab.analyst.charts import Bar, Columns, Tone
from agentlab.analyst.findings import noise
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.sums import Floats
from agentlab.analyst.survey import Survey
from agentlab.analyst.timeline import Comparison, Timeline, span_of
from agentlab.data.query import CUSTOMERS, REVENUE, Period, Query, formula, key_sql, period_sql
from agentlab.data.query.keys import labeller

_LEAST_CUSTOMERS = 20
_WINDOWS = (2, 3, 4, 5, 6, 8, 9, 12)
_LEAST_RATIO = 1.5
_LEAST_SHARE_AT_STAKE = 0.02
_MOST_COLUMNS = 36


@dataclass(frozen=True)
class Cohorts:
    """Customers by the step of their first purchase."""

    timeline: Timeline
    arrivals: Floats
    spent: dict[Period, Floats]
    """What each cohort bought in a period."""

    def new_revenue(self, period: Period) -> float:
        return float(self.spent[period][self.timeline.within(period)].sum())

    def returning_revenue(self, period: Period) -> float:
        return float(self.spent[period].sum()) - self.new_revenue(period)

    def new_customers(self, period: Period) -> float:
        return float(self.arrivals[self.timeline.within(period)].sum())


def cohorts_of(survey: Survey, periods: list[Period]) -> Cohorts | None:
    timeline, dataset = survey.timeline, survey.dataset
    if timeline is None or (survey.overall.get(CUSTOMERS) or 0) < _LEAST_CUSTOMERS:
        return None
    customer = survey.role_sql("customer")
    sums = [formula(dataset, REVENUE, period_sql(dataset, period)) for period in periods]
    first_step = exp.Min(this=key_sql(dataset, timeline.unit))
    each = survey.select([customer], [first_step, *sums], [customer.is_(exp.null()).not_()])
    spending = [exp.Sum(this=exp.column(f"value_{n + 1}")) for n in range(len(periods))]
    select = exp.select("value_0", exp.Count(this=exp.Star()), *spending)
    rows = dataset.fetch(select.from_(each.subquery("customers")).group_by("value_0"))

    step_of = labeller(dataset, timeline.unit)
    places = {timeline.unit.label_of(step.first): n for n, step in enumerate(timeline.steps)}
    table = np.zeros((len(places), 1 + len(periods)))
    for step, *values in rows:
        if step is not None:
            table[places.get(step_of(step), 0)] += [float(value or 0) for value in values]
    return Cohorts(timeline, table[:, 0], dict(zip(periods, table.T[1:], strict=True)))


def find_customer_changes(search: Search, cohorts: Cohorts | None) -> Iterator[Finding]:
    """Even among the same customers, first purchases thin out as a file goes on, ever more slowly.

    So a rise is always news, and a fall only when it is steeper than the one before it.
    """
    if cohorts is None:
        return
    timeline = cohorts.timeline
    arrivals, rows = cohorts.arrivals[timeline.whole], search.survey.series.rows[timeline.whole]
    scores = {size: _change_z(arrivals, rows, size) for size in _WINDOWS}
    size = max(scores, key=lambda size: abs(scores[size]))
    if abs(scores[size]) < noise.threshold(len(_WINDOWS)):
        return
    steps = timeline.whole_steps
    comparison = Comparison(span_of(steps[-size:]), span_of(steps[-2 * size : -size]))
    compared = cohorts_of(search.survey, [comparison.period, comparison.base])
    assert compared
    if finding := _finding(search, compared, comparison, share_rose=scores[size] > 0):
        yield finding


def _change_z(arrivals: Floats, rows: Floats, size: int) -> float:
    """Signed. Arrivals are counted per row, so that a busy season is not taken for a change."""
    if len(arrivals) < 2 * size:
        return 0
    now, was = arrivals[-size:].sum(), arrivals[-2 * size : -size].sum()
    rows_now, rows_was = rows[-size:].sum(), rows[-2 * size : -size].sum()
    if not rows_now or not rows_was:
        return 0
    if now / rows_now > _LEAST_RATIO * was / rows_was:
        return noise.count_z(now, now + was, rows_now / (rows_now + rows_was))
    # Where the file is too short for a third window, what there is of one shows the decay.
    earlier = slice(max(len(arrivals) - 3 * size, 0), len(arrivals) - 2 * size)
    rows_earlier, count_earlier = rows[earlier].sum(), arrivals[earlier].sum()
    if not rows_earlier or not count_earlier or not was:
        return 0
    lag = (size + earlier.stop - earlier.start) / 2
    decay = min(was / rows_was / (count_earlier / rows_earlier), 1) ** (size / lag)
    if _LEAST_RATIO * now / rows_now > decay * was / rows_was:
        return 0
    due = decay * rows_now / (decay * rows_now + rows_was)
    # The decay is itself estimated, which takes a third off the evidence.
    return -noise.count_z(now / 1.5, (now + was) / 1.5, due)


def _finding(
    search: Search, cohorts: Cohorts, comparison: Comparison, *, share_rose: bool
) -> Finding | None:
    words, period, base = search.words, comparison.period, comparison.base
    new = cohorts.new_revenue(period), cohorts.new_revenue(base)
    returning = cohorts.returning_revenue(period), cohorts.returning_revenue(base)
    if not share_rose:
        kind, amount = "new_customers_down", new[1] - new[0]
    elif returning[1] - returning[0] > (new[0] - new[1]) * 0.75:
        kind, amount = "returning_customers_down", returning[1] - returning[0]
    else:
        kind, amount = "new_customers_up", new[0] - new[1]
    if amount < _LEAST_SHARE_AT_STAKE * search.survey.revenue_in(period):
        return None

    during = {"during": words.during(period), "during_base": words.during(base)}
    sentences = [
        words(f"finding.{group}_detail", now=words.money(now), was=words.money(was), **during)
        for group, (now, was) in (("new", new), ("returning", returning))
    ]
    tone: Tone = "good" if kind == "new_customers_up" else "bad"
    timeline = cohorts.timeline
    since = words.since(timeline.steps[timeline.within(period)][0])
    return Finding(
        kind=kind,
        amount=amount,
        tone=tone,
        headline=words(f"finding.{kind}", since=since),
        detail=Sentence.joined(sentences[::-1] if kind.startswith("returning") else sentences),
        chart=_arrivals_chart(search, cohorts, period, "good" if share_rose else "bad"),
        queries=[Query([CUSTOMERS, REVENUE], period=period, against=base)],
        advice_values={"since": since},
    )


def _arrivals_chart(search: Search, cohorts: Cohorts, marked: Period, tone: Tone) -> Columns:
    """Without the first step, in which everybody is new."""
    words, timeline = search.words, cohorts.timeline
    counts = zip(timeline.whole_steps, cohorts.arrivals[timeline.whole], strict=True)
    bars = [
        Bar(words.tick(step), words.number(count), tone if step.first in marked else "plain")
        for step, count in list(counts)[1:][-_MOST_COLUMNS:]
    ]
    return Columns(words.plain("chart.new_customers", unit=words.unit(timeline.unit)), bars)
